// Package claims knows what every resource of one provider instance wants of each
// list. It refuses wishes that cannot both be met, and lets the others share: one
// writes at a time, and none deletes or splits what another has declared.
package claims

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Registry is safe for concurrent use. Its zero value is ready.
type Registry struct {
	mu     sync.Mutex
	realms map[string]*realm
	latest time.Time // of the last claim
}

// realm is one list, or all scoped ones, whose edges are seen from two ends.
type realm struct {
	claims  map[string]*claim // by owner
	writing chan struct{}
	changes []change
	// names has the name of each id, as of the latest read; nil before the first.
	names map[string]string
}

// Owner is a resource.
type Owner struct {
	ID    string // unique in the run
	Label string // for messages
}

func (r *Registry) realm(p *engine.Program) *realm {
	address := p.Model.Address
	if p.Model.Partitions != nil {
		address = ""
	}
	if r.realms[address] == nil {
		if r.realms == nil {
			r.realms = map[string]*realm{}
		}
		r.realms[address] = &realm{claims: map[string]*claim{}, writing: make(chan struct{}, 1)}
	}
	return r.realms[address]
}

// Claim notes what an owner wants, in place of what it wanted before, and returns
// its conflicts with the others.
func (r *Registry) Claim(o Owner, p *engine.Program) []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, realm := range r.realms {
		delete(realm.claims, o.ID)
	}
	realm := r.realm(p)
	realm.claims[o.ID], r.latest = &claim{Owner: o, p: p}, time.Now()
	return realm.conflicts(o.ID)
}

// Has reports whether an owner has claimed the list of p.
func (r *Registry) Has(owner string, p *engine.Program) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.realm(p).claims[owner]
	return c != nil && c.p.Model.Address == p.Model.Address
}

// Await returns after a lull in the claims. Pulumi starts to update one
// resource while it is still checking the next, and tells of no last one.
func (r *Registry) Await(ctx context.Context, lull time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, 10*lull)
	defer cancel()
	for ctx.Err() == nil {
		r.mu.Lock()
		left := lull - time.Since(r.latest)
		r.mu.Unlock()
		if left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
}

// Saw learns from a read which names and ids are the same item, and returns the
// owner's conflicts in that light.
func (r *Registry) Saw(owner string, p *engine.Program, live []target.Item) error {
	names := map[string]string{}
	for i := range live {
		if item := &live[i]; item.ID != "" && item.Name != "" {
			names[item.ID] = item.Name
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	realm := r.realm(p)
	if realm.names == nil || !maps.Equal(realm.names, names) {
		realm.names = names
		for _, c := range realm.claims {
			c.wish = nil
		}
	}
	if realm.claims[owner] == nil {
		return nil
	}
	return errors.Join(realm.conflicts(owner)...)
}

// others returns the claims but that of one owner, in a steady order.
func (r *realm) others(but string) (others []*wish) {
	for _, owner := range slices.Sorted(maps.Keys(r.claims)) {
		if owner != but {
			others = append(others, r.claims[owner].read(r.names))
		}
	}
	return others
}

// Others returns what all owners but one want of the list of p, or nil if there are none.
func (r *Registry) Others(but string, p *engine.Program) engine.Others {
	r.mu.Lock()
	defer r.mu.Unlock()
	if others := r.realm(p).others(but); len(others) > 0 {
		return among(others, p, "")
	}
	return nil
}

// Heirs is Others for an owner that is being deleted. If it has claimed the list
// anew, that is its replacement, whose refs are items that it gives up.
func (r *Registry) Heirs(owner string, p *engine.Program) engine.Others {
	r.mu.Lock()
	defer r.mu.Unlock()
	return among(r.realm(p).others(""), p, owner)
}

// Lock waits until no other resource writes to the list of p.
func (r *Registry) Lock(ctx context.Context, p *engine.Program) (unlock func(), err error) {
	r.mu.Lock()
	writing := r.realm(p).writing
	r.mu.Unlock()
	select {
	case writing <- struct{}{}:
		return func() { <-writing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
