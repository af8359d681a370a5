name: haproxy
runtime: yaml
description: Keeps the access rules of one HAProxy frontend in order, on another host.
# Put the two markers into the frontend once, by hand. Then:
#   pulumi config set host lb1.example.com
#   pulumi up
config:
  host: { type: string }
  port: { type: integer, default: 22 }
  path: { type: string, default: /etc/haproxy/haproxy.cfg }
resources:
  access:
    type: ordered:Collection
    properties:
      target:
        file:
          path: ${path}
          between: { begin: "    # BEGIN access", end: "    # END access" }
          validate: [haproxy, -c, -f, "{file}"]
          reload: [systemctl, reload, haproxy]
          ssh:
            host: ${host}
            port: ${port}
            user: deploy
            sudo: true
      items:
        - key: health
          value: { line: "    http-request allow if { path /admin/health }" }
        - key: admin
          value: { line: "    http-request deny if { path_beg /admin }" }
