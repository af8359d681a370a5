package claims

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
)

// An expectation speaks of the whole list, so it binds the other resources that write
// there. A CLI may plan the writer before it checks the watcher, or after, and so each
// of the two asks for the breaches between them.

// Breach says that the plan of one resource breaks expectations of another.
type Breach struct {
	Writer, Watcher Claim
	Plan            *engine.Plan // the writer's
	Broken          []engine.Breach
	// Done says that the plan has been carried out.
	Done bool
}

// Exists notes that an owner has a state, or has been planned. Until then its expectations
// bind no one: in a first run, the items that make them hold may be yet to come.
func (r *Registry) Exists(owner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.existing[owner] = true
}

// BreachesBy returns those of an owner's latest plan, against the watchers that are known by now.
func (r *Registry) BreachesBy(owner string, m *match.Model) []Breach {
	return broken(r.writersAndWatchers(m, func(w write, watcher string) bool {
		w.watchers[watcher] = w.watchers[watcher] || w.by.ID == owner
		return w.by.ID == owner
	}))
}

// UnseenBreaches returns those of an owner's expectations by the writers that did not know of them.
func (r *Registry) UnseenBreaches(owner string, m *match.Model) []Breach {
	return broken(r.writersAndWatchers(m, func(w write, watcher string) bool { return watcher == owner && !w.watchers[watcher] }))
}

func (r *Registry) writersAndWatchers(m *match.Model, take func(w write, watcher string) bool) (pairs []Breach) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.list(m)
	for _, w := range l.writes {
		for _, watcher := range l.others(w.by.ID) {
			if len(watcher.Expect) > 0 && r.existing[watcher.ID] && take(w, watcher.ID) {
				pairs = append(pairs, Breach{Writer: w.by, Watcher: watcher.Claim, Plan: w.plan, Done: w.done})
			}
		}
	}
	return pairs
}

// broken keeps the pairs in which the plan does break an expectation. The search may be long, so no lock is held.
func broken(pairs []Breach) (breaches []Breach) {
	for _, b := range pairs {
		b.Broken = b.Plan.Breaks(b.Watcher.Expect)
		if len(b.Broken) > 0 {
			breaches = append(breaches, b)
		}
	}
	return breaches
}

// Breaches returns those of a plan whose owner has no claim, since it is being deleted.
func (o Others) Breaches(p *engine.Plan) []Breach {
	var pairs []Breach
	for _, w := range o.demands {
		pairs = append(pairs, Breach{Watcher: w.Claim, Plan: p})
	}
	return broken(pairs)
}

// HaveItems reports whether one of them declares an item.
func (o Others) HaveItems() bool {
	return slices.ContainsFunc(o.demands, func(w *demand) bool { return len(w.Items) > 0 })
}

// HaveExpectations reports whether one of them sets `expect`.
func (o Others) HaveExpectations() bool {
	return slices.ContainsFunc(o.demands, func(w *demand) bool { return len(w.Expect) > 0 })
}
