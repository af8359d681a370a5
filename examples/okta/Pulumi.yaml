name: okta-session-rules
description: Rules of an Okta global session policy, above its default rule
runtime: yaml

config:
  origin: { type: string } # such as https://example.okta.com
  policy: { type: string } # the id of a policy of the type OKTA_SIGN_ON
  officeZone: { type: string } # ids of network zones
  blockedZone: { type: string }
  token: { type: string, secret: true }

resources:
  okta:
    type: pulumi:providers:ordered
    properties:
      restHeaders:
        ${origin}:
          Authorization: SSWS ${token}

  rules:
    type: ordered:Collection
    options: { provider: "${okta}" }
    properties:
      target:
        rest:
          url: ${origin}/api/v1/policies/${policy}/rules
          paging: { style: link }
          # App sign-in policies leave gaps in their numbers. For those, use
          # ordering: priority, with priorityRange: { min: 0, max: 98 }.
          ordering: position
          orderField: priority
          firstPosition: 1
          idField: id
          stableIds: true
          nameField: name
          uniqueNames: true
          fixedRows: { when: { system: true } }
          serverFields: [created, lastUpdated, _links]
          setFields: [conditions.network.include]
          # Okta takes a new rule's status from the URL, and an edit cannot change it.
          # So a rule whose status is not as declared is made again.
          create:
            queryWhen: [{ field: status, holds: INACTIVE, query: { activate: "false" } }]
          fieldDefaults: { status: ACTIVE }
          immutableFields: [type, status]
          firstMatch: { verdictField: actions, commentFields: [name] }
      items:
        - value:
            name: Blocked networks
            type: SIGN_ON
            conditions: { network: { connection: ZONE, include: ["${blockedZone}"] } }
            actions: { signon: { access: DENY } }
        - value:
            name: Office
            type: SIGN_ON
            conditions: { network: { connection: ZONE, include: ["${officeZone}"] } }
            actions: { signon: { access: ALLOW, requireFactor: false } }
        - value:
            name: Elsewhere
            type: SIGN_ON
            conditions: { network: { connection: ANYWHERE } }
            actions: { signon: { access: ALLOW, requireFactor: true, factorPromptMode: ALWAYS } }
