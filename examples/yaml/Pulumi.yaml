name: pg-hba
description: Keeps three rules, in order, at the top of pg_hba.conf.
runtime: yaml

resources:
  rules:
    type: ordered:Collection
    properties:
      target:
        file: { path: pg_hba.conf, format: pgHba }
      placement: { position: first }
      # PostgreSQL takes the first rule that matches.
      items:
        - { key: guests, value: { type: host, database: all, user: all, address: 10.0.9.0/24, method: reject } }
        - { key: app, value: { type: host, database: shop, user: app, address: 10.0.0.0/16, method: scram-sha-256 } }
        - { key: admins, value: { type: hostssl, database: all, user: +admins, address: 10.0.0.0/8, method: cert } }
      expect:
        - { name: no way in from outside, request: { address: 192.0.2.0/24 }, verdict: deny }

outputs:
  firstRule: ${rules.entries[0].key}
