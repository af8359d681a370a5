name: postgres-access
description: Rules in the pg_hba.conf of a running PostgreSQL, which checks and reloads them
runtime: yaml

config:
  file: { type: string, default: /etc/postgresql/15/main/pg_hba.conf }
  superuser: { type: string, default: "host=/var/run/postgresql user=postgres" } # how psql connects
  office: { type: string, default: 10.0.0.0/16 }
  guests: { type: string, default: 10.0.9.0/24 }

resources:
  rules:
    type: ordered:Collection
    properties:
      target:
        file:
          path: ${file}
          format: pgHba
          # Only the server knows of a missing @file, or of a method that its build
          # lacks. So it is asked first, and if it objects the old file is put back.
          reload:
            - psql
            - --no-psqlrc
            - --dbname=${superuser}
            - --set=ON_ERROR_STOP=1
            - >-
              --command=DO 'DECLARE bad int := (SELECT min(line_number) FROM pg_hba_file_rules WHERE type IS NULL);
              BEGIN IF bad IS NOT NULL THEN RAISE ''line % of pg_hba.conf is not valid'', bad; END IF; END'
            - --command=SELECT pg_reload_conf()
      placement: { position: after, anchor: { name: "# IPv4 local connections:" }, directly: true }
      items:
        - key: guests
          value: { type: host, database: all, user: all, address: "${guests}", method: reject }
        - key: app
          value: { type: host, database: [shop, stock], user: app, address: "${office}", method: scram-sha-256 }
        - key: standby
          value: { type: host, database: replication, user: standby, address: "${office}", method: scram-sha-256 }
