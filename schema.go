// Package ordered holds the Pulumi schema, from which the SDKs and the reference
// are generated.
package ordered

import _ "embed"

// Schema is schema.json.
//
//go:embed schema.json
var Schema []byte
