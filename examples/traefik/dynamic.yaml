# Traefik's dynamic configuration. Run: traefik --providers.file.filename=dynamic.yaml
http:
  routers:
    site:
      rule: PathPrefix(`/`)
      service: backend
      # A request passes these from the top. Pulumi keeps its own above the last.
      middlewares:
        - compress # stays as it is

  middlewares:
    compress:
      compress: {}
    strip-api:
      stripPrefix: { prefixes: [/api] }
    add-version:
      addPrefix: { prefix: /v2 }

  services:
    backend:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:8080
