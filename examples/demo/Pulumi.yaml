name: demo
description: Keeps two rules in order in a pg_hba.conf that another team writes to as well.
runtime: yaml

resources:
  rules:
    type: ordered:Collection
    properties:
      target:
        file: { path: pg_hba.conf, format: pgHba }
      placement: { position: last }
      items:
        - { key: block-lab, value: { type: host, database: all, user: all, address: 10.0.9.0/24, method: reject } }
        - { key: shop, value: { type: host, database: shop, user: app, address: 10.0.0.0/16, method: scram-sha-256 } }
      expect:
        - { name: lab stays out, request: { address: 10.0.9.0/24 }, verdict: deny }
