package provider

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
)

// state returns that of the resource which a new one replaces, on whatever list. It
// is the zero State if Diff has shown none.
func (r *replacements) state(urn resource.URN) collection.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return stateOf(r.former[urn].outputs)
}
