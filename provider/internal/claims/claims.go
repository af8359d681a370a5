// Package claims knows what every resource of one provider instance wants of each list.
//
// It refuses claims that cannot both be met, and lets the others share: one resource
// writes at a time, and none deletes or splits what another has declared. A CLI shows
// a provider one resource at a time, so this is the only place that sees them together.
// Before a plan is made, the claims are resolved against the read into plain data,
// and so the engine never calls back.
package claims

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Registry is the claims of one run. It is safe for concurrent use, and its zero value is ready.
type Registry struct {
	mu     sync.Mutex
	lists  map[string]*list
	latest time.Time // of the last claim
	// stores has the lock of each document that may hold several lists.
	stores map[string]chan struct{}
}

// list is one list, or all partitioned ones, whose items are seen from two sides.
type list struct {
	claims  map[string]Claim   // by owner
	demands map[string]*demand // likewise; made only once another owner needs them
	writing chan struct{}
	changes []change
	// names has the name of each id, as of the latest read; nil before the first.
	names map[string]string
}

func (r *Registry) list(m *match.Model) *list {
	address := m.Endpoint + "\x00" + m.Address
	if m.Partitions != nil {
		address = ""
	}
	if r.lists == nil {
		r.lists = map[string]*list{}
	}
	if r.lists[address] == nil {
		r.lists[address] = &list{claims: map[string]Claim{}, demands: map[string]*demand{}, writing: make(chan struct{}, 1)}
	}
	return r.lists[address]
}

func (l *list) demand(owner string) *demand {
	c, claimed := l.claims[owner]
	if claimed && l.demands[owner] == nil {
		l.demands[owner] = newDemand(c, l.names)
	}
	return l.demands[owner]
}

// others returns the demands of all owners but one, in a steady order.
func (l *list) others(but string) (others []*demand) {
	for _, owner := range slices.Sorted(maps.Keys(l.claims)) {
		if owner != but {
			others = append(others, l.demand(owner))
		}
	}
	return others
}

// Add notes what an owner wants, in place of what it wanted before, and returns
// its conflicts with the others.
func (r *Registry) Add(c Claim) []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range r.lists {
		delete(l.claims, c.ID)
		delete(l.demands, c.ID)
	}
	l := r.list(c.Model)
	l.claims[c.ID], r.latest = c, time.Now()
	return l.conflicts(c.ID)
}

// Has reports whether an owner has claimed a list.
func (r *Registry) Has(owner string, m *match.Model) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, claimed := r.list(m).claims[owner]
	return claimed && c.Model.Address == m.Address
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
func (r *Registry) Saw(owner string, m *match.Model, live []target.Item) error {
	names := map[string]string{}
	for i := range live {
		if item := &live[i]; item.ID != "" && item.Name != "" {
			names[item.ID] = item.Name
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.list(m)
	if l.names == nil || !maps.Equal(l.names, names) {
		l.names = names
		clear(l.demands)
	}
	if _, claimed := l.claims[owner]; !claimed {
		return nil
	}
	return errors.Join(l.conflicts(owner)...)
}

// Others returns what all owners but one want of a list.
func (r *Registry) Others(but string, m *match.Model) Others {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Others{demands: r.list(m).others(but), reader: m}
}

// Survivors is Others for an owner that is being deleted. If it has claimed the list
// anew, that is its replacement, whose refs are items that it gives up.
func (r *Registry) Survivors(owner string, m *match.Model) Others {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Others{demands: r.list(m).others(""), reader: m, replacement: owner}
}

// Lock waits until no other resource writes to a list, or to the document that holds it.
func (r *Registry) Lock(ctx context.Context, m *match.Model) (unlock func(), err error) {
	r.mu.Lock()
	writing := r.list(m).writing
	if m.Store != "" {
		writing = r.storeLock(m.Store)
	}
	r.mu.Unlock()
	select {
	case writing <- struct{}{}:
		return func() { <-writing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *Registry) storeLock(store string) chan struct{} {
	if r.stores == nil {
		r.stores = map[string]chan struct{}{}
	}
	if r.stores[store] == nil {
		r.stores[store] = make(chan struct{}, 1)
	}
	return r.stores[store]
}
