package provider

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
)

// replacements follows Pulumi's ways of replacing a resource. The CLI calls Create for
// the new one and Delete for the old, and gives Create no state. If both are on one
// list, exactly one of the two calls must act on the old records:
//
//	the CLI calls                  the old records go to
//	Diff, Create, Delete           Create, since Diff has shown them
//	Delete, Create (delete first)  Create, since Delete has shown them
//	Create, Delete (--replace)     Delete, which leaves what the new one declares
//
// The Delete of a resource that an earlier run has replaced, but failed to delete, is
// like the last: its records are not the ones that Diff has shown.
type replacements struct {
	mu     sync.Mutex
	former map[resource.URN]formerResource
}

// formerResource is the first thing seen of a resource in this run. Its zero value
// says that Create came first.
type formerResource struct {
	address string
	outputs property.Map
	deleted bool
}

// remember notes a resource that may be replaced in this run.
func (r *replacements) remember(urn resource.URN, c *collection.Collection, outputs property.Map) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.set(urn, formerResource{address: c.Address(), outputs: outputs})
}

func (r *replacements) set(urn resource.URN, f formerResource) {
	if r.former == nil {
		r.former = map[resource.URN]formerResource{}
	}
	r.former[urn] = f
}

// create returns the resource that a new one replaces on the same list, if that is known.
func (r *replacements) create(urn resource.URN, c *collection.Collection) formerResource {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f := r.former[urn]; f.address != "" && f.address == c.Address() {
		return f
	}
	r.set(urn, formerResource{})
	return formerResource{}
}

// delete reports whether the replacement of a resource works from its records, before
// or after this call. There is then nothing to delete.
func (r *replacements) delete(urn resource.URN, c *collection.Collection, outputs property.Map) (inherited bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f, seen := r.former[urn]
	if !c.Claimed() || seen && stateOf(f.outputs).Records != stateOf(outputs).Records {
		return false
	}
	r.set(urn, formerResource{address: c.Address(), outputs: outputs, deleted: true})
	return true
}

// state returns that of the resource which a new one replaces, on whatever list. It
// is the zero State if Diff has shown none.
func (r *replacements) state(urn resource.URN) collection.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return stateWithInputs(r.former[urn].outputs)
}
