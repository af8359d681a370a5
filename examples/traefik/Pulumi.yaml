name: traefik-middlewares
description: The order of a router's middlewares, in the YAML file that Traefik watches
runtime: yaml

resources:
  middlewares:
    type: ordered:Collection
    properties:
      target:
        file: { path: dynamic.yaml, format: yaml, pointer: /http/routers/site/middlewares, scalars: true }
      placement: { position: before, anchor: { name: compress } }
      # In this order /api/users becomes /v2/users. In the other it becomes /v2/api/users.
      items:
        - value: { value: strip-api }
        - value: { value: add-version }
