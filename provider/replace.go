package provider

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
)

// replacements follows Pulumi's way of replacing a resource. The CLI calls Create for
// the new one and Delete for the old, in either order, and gives Create no state. If
// both are on one list, the new one must go on owning the old one's items.
type replacements struct {
	mu sync.Mutex
	// former has the outputs of each resource that may be replaced in this run.
	former map[resource.URN]formerResource
	// With `--replace`, Pulumi calls Create before any hook has seen the old state. These
	// URNs were created that way, so their Delete must still remove the old items that
	// are no longer declared.
	createdWithoutState map[resource.URN]bool
}

type formerResource struct {
	address string
	outputs property.Map
}

func (r *replacements) remember(urn resource.URN, c *collection.Collection, outputs property.Map) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.former == nil {
		r.former = map[resource.URN]formerResource{}
	}
	r.former[urn] = formerResource{c.Address(), outputs}
}

// create returns the outputs that a new resource starts from: those of the one that
// it replaces on the same list, or none.
func (r *replacements) create(urn resource.URN, c *collection.Collection) property.Map {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f, known := r.former[urn]; known && f.address != "" && f.address == c.Address() {
		return f.outputs
	}
	if r.createdWithoutState == nil {
		r.createdWithoutState = map[resource.URN]bool{}
	}
	r.createdWithoutState[urn] = true
	return property.Map{}
}

// inherits reports whether the replacement of a deleted resource, before or after the
// Delete, works from its records.
func (r *replacements) inherits(urn resource.URN, c *collection.Collection) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.createdWithoutState[urn] && c.Claimed()
}
