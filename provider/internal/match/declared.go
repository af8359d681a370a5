package match

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Ref names an item that someone else made, by name, by id, or by some fields of its value.
type Ref struct {
	Name  string       `json:"name"`
	ID    string       `json:"id"`
	Match value.Object `json:"match"`
}

// Declared is one item of the program, in one partition.
type Declared struct {
	state.Key
	Name  string
	Value value.Object // normalized; nil for a ref
	Ref   *Ref
	// Unknown lists the top-level fields that a preview does not know in full.
	Unknown []string

	Label     string // what messages call it
	Secret    bool   // some part of it is secret
	SecretKey bool   // its key is secret, or is derived from a secret
}
