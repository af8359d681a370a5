name: test
resources:
    copies:
        properties:
            items:
                - value:
                    name: B
                - value:
                    name: A
            target:
                rest:
                    append: {}
                    create:
                        method: PUT
                        url: '{url}/{position}'
                    edit:
                        method: PATCH
                    nameField: name
                    ordering: position
                    pointer: /data
                    serverFields:
                        - created
                    url: http://copies.example/rules
        type: ordered:Collection
    ids:
        properties:
            items:
                - value:
                    name: A
                - value:
                    name: B
            target:
                rest:
                    edit:
                        method: patch
                    idField: id
                    move:
                        url: '{url}/{id}/move?{side}={anchor}'
                    nameField: name
                    ordering: anchor
                    partialEdits: true
                    pointer: /data
                    serverFields:
                        - created
                    url: http://ids.example/rules
        type: ordered:Collection
    refs:
        properties:
            items:
                - ref:
                    name: b
                - ref:
                    name: a
            target:
                rest:
                    append: {}
                    create:
                        method: PUT
                        url: '{url}/{position}'
                    edit:
                        method: PATCH
                    nameField: name
                    ordering: position
                    pointer: /data
                    serverFields:
                        - created
                    url: http://refs.example/rules
        type: ordered:Collection
runtime: yaml
