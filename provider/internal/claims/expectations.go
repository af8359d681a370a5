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
}

// Exists notes that an owner has a state, or has been planned. Until then its expectations
// bind no one: in a first run, the items that make them hold may be yet to come.
func (r *Registry) Exists(owner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.existing[owner] = true
}

// Breaches returns those on a list of which an owner is the writer or the watcher.
func (r *Registry) Breaches(owner string, m *match.Model) (breaches []Breach) {
	for _, b := range r.writersAndWatchers(owner, m) {
		b.Broken = b.Plan.Breaks(b.Watcher.Expect)
		if len(b.Broken) > 0 {
			breaches = append(breaches, b)
		}
	}
	return breaches
}

func (r *Registry) writersAndWatchers(owner string, m *match.Model) (pairs []Breach) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.list(m)
	for _, w := range l.writes {
		for _, watcher := range l.others(w.by.ID) {
			if len(watcher.Expect) > 0 && r.existing[watcher.ID] && (owner == w.by.ID || owner == watcher.ID) {
				pairs = append(pairs, Breach{Writer: w.by, Watcher: watcher.Claim, Plan: w.plan})
			}
		}
	}
	return pairs
}

// HaveExpectations reports whether one of them sets `expect`.
func (o Others) HaveExpectations() bool {
	return slices.ContainsFunc(o.demands, func(w *demand) bool { return len(w.Expect) > 0 })
}
