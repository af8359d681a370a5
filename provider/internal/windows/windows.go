// Package windows finds the states of a plan in which some request gets a verdict
// that neither the old list nor the new one gives it. It misses none, and reports a
// harmless one only where the rules are not understood or the search gives up. It
// shares no logic with the planner, so that each is a test of the other.
//
// An item is in the clear when everything above it in the old list, or in the new
// one, is above it now; the fallback counts as a last item. In most plans all items
// are, which one pass over each state shows. Only otherwise are requests searched.
package windows

import (
	"iter"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
)

// Fallback stands for the verdict when nothing matches, and None for no place.
const (
	None     = -1
	Fallback = -2
)

// Replay is a plan to be judged. It speaks of versions, since an edited item has
// two. A version is the index of a rule in the catalog.
type Replay struct {
	Catalog *impact.Catalog
	Old     []int
	Changes []Change
}

// Change is one write: it takes out the version at From, puts Version in at To,
// or both; or it sets the whole Order.
type Change struct {
	From, To, Version int
	Order             []int
}

func (c Change) apply(list []int) []int {
	if c.Order != nil {
		return append(list[:0], c.Order...)
	}
	if c.From != None {
		list = slices.Delete(list, c.From, c.From+1)
	}
	if c.To != None {
		list = slices.Insert(list, c.To, c.Version)
	}
	return list
}

// Window is a state in which Decider may get a request that the old list gives to
// InOld and the new list to InNew, with another verdict than either.
type Window struct {
	After                 int // the index of the change that leads to the state
	Decider, InOld, InNew int // versions, or Fallback
}

// Find returns one Window for each state between the first and the last that has any.
func Find(r Replay) []Window {
	if len(r.Changes) < 2 {
		return nil
	}
	final := slices.Clone(r.Old)
	for _, change := range r.Changes {
		final = change.apply(final)
	}
	c := newChecker(r, final)
	var windows []Window
	state := slices.Clone(r.Old)
	for i, change := range r.Changes[:len(r.Changes)-1] {
		c.suspect(change, state)
		state = change.apply(state)
		if w, open := c.judge(state); open {
			w.After = i
			windows = append(windows, w)
		}
	}
	return windows
}

// checker deals in the catalog's meanings rather than versions, so that an edit
// which changes no meaning is no change.
type checker struct {
	*impact.Catalog
	version  []int // the first of each meaning
	old, new []int // without repeats, the fallback last
	// suspects are meanings such that every request which now has a wrong verdict
	// is matched by one of them.
	suspects []int
	// changed holds the meanings that the plan writes or removes. covers holds, for
	// each meaning, those of them that it covers; it is nil until it is needed.
	changed []int
	covers  [][]int
}

func newChecker(r Replay, final []int) *checker {
	c := &checker{Catalog: r.Catalog, version: make([]int, r.Catalog.Len())}
	versions := slices.Clone(r.Old)
	for _, change := range r.Changes {
		if change.Order == nil && change.To != None {
			versions = append(versions, change.Version)
			c.changed = append(c.changed, c.Meaning(change.Version))
		}
	}
	for _, version := range slices.Backward(versions) {
		if m := c.Meaning(version); m != impact.Nothing {
			c.version[m] = version
		}
	}
	c.version[impact.Everything] = Fallback
	c.old, _ = c.meanings(r.Old)
	var stays impact.Set
	c.new, stays = c.meanings(final)
	for _, m := range c.old {
		if !stays.Has(m) {
			c.changed = append(c.changed, m)
		}
	}
	return c
}

// meanings returns those of a list in order, and as a set.
func (c *checker) meanings(versions []int) ([]int, impact.Set) {
	list, seen := make([]int, 0, len(versions)+1), c.NewSet()
	for _, version := range versions {
		if m := c.Meaning(version); m != impact.Nothing && !seen.Has(m) {
			seen.Add(m)
			list = append(list, m)
		}
	}
	seen.Add(impact.Everything)
	return append(list, impact.Everything), seen
}

// suspect notes the requests whose verdict a write can change.
func (c *checker) suspect(change Change, state []int) {
	if change.Order != nil {
		c.suspects = append(c.suspects[:0], impact.Everything)
		return
	}
	if change.From != None {
		c.suspects = append(c.suspects, c.Meaning(state[change.From]))
	}
	if change.To != None {
		c.suspects = append(c.suspects, c.Meaning(change.Version))
	}
	c.suspects = slices.Compact(c.suspects)
}

func (c *checker) judge(state []int) (Window, bool) {
	if c.allClear(state) {
		c.suspects = c.suspects[:0]
		return Window{}, false
	}
	c.findCovers()
	for ; len(c.suspects) > 0; c.suspects = c.suspects[1:] {
		if c.suspects[0] == impact.Nothing {
			continue
		}
		if w, open := c.judgeWithin(c.suspects[0], state); open {
			return w, true
		}
	}
	return Window{}, false
}

// pass walks down a state, and keeps track of what the two lists have above.
type pass struct {
	*checker
	seen     impact.Set // the meanings above, and what they cover
	old, new []int      // each from its first meaning that may not be seen
}

// clear reports whether m is the first of either list that is not seen.
func (p *pass) clear(m int) bool {
	for p.seen.Has(p.old[0]) {
		p.old = p.old[1:]
	}
	for p.seen.Has(p.new[0]) {
		p.new = p.new[1:]
	}
	return p.old[0] == m || p.new[0] == m
}

func (p *pass) see(m int) {
	p.seen.Add(m)
	if p.covers != nil {
		for _, covered := range p.covers[m] {
			p.seen.Add(covered)
		}
	}
}

func (c *checker) allClear(state []int) bool {
	p := pass{c, c.NewSet(), c.old, c.new}
	for _, version := range state {
		m := c.Meaning(version)
		if m == impact.Nothing || p.seen.Has(m) {
			continue
		}
		if !p.clear(m) {
			return false
		}
		p.see(m)
	}
	return p.clear(impact.Everything)
}

// findCovers spares the search the many plans that widen or narrow rules: a
// covered rule is as good as present, whether it is missing or stands too low.
func (c *checker) findCovers() {
	if c.covers != nil {
		return
	}
	c.covers = make([][]int, c.Len())
	for _, m := range slices.Compact(slices.Sorted(slices.Values(c.changed))) {
		if m == impact.Nothing {
			continue
		}
		for _, cover := range c.Covering(m) {
			c.covers[cover] = append(c.covers[cover], m)
		}
	}
}

// judgeWithin looks for a window among the requests that a suspect matches.
func (c *checker) judgeWithin(suspect int, state []int) (Window, bool) {
	near := c.Near(suspect)
	near.Add(impact.Everything)
	within := func(list []int) (kept []int) {
		for _, m := range list {
			if near.Has(m) {
				kept = append(kept, m)
			}
		}
		return kept
	}
	p := pass{c, c.NewSet(), within(c.old), within(c.new)}
	now, _ := c.meanings(state)
	for _, m := range within(now) {
		if p.seen.Has(m) {
			continue
		}
		if !p.clear(m) {
			if w, open := p.expose(suspect, m); open {
				return w, true
			}
		}
		p.see(m)
	}
	return Window{}, false
}

// expose looks for a request of the suspect that m decides now, and to which both
// lists give another verdict.
func (p *pass) expose(suspect, m int) (Window, bool) {
	rivals := func(list []int) bool {
		i := slices.IndexFunc(list, func(other int) bool { return other == m || !p.seen.Has(other) && p.Differ(other, m) })
		return i >= 0 && list[i] != m
	}
	if !rivals(p.old) || !rivals(p.new) || !p.MayMeet(p.seen, suspect, m) {
		return Window{}, false
	}
	for inOld, passed := range p.deciders(p.old, p.seen, m, suspect) {
		for inNew := range p.deciders(p.new, passed, m, suspect, inOld) {
			return Window{Decider: p.version[m], InOld: p.version[inOld], InNew: p.version[inNew]}, true
		}
	}
	return Window{}, false
}

// deciders yields the meanings of a list that give another verdict than m to some
// request which m and all of also match, and nothing in unmatched does. With each it
// yields all that such a request does not match.
func (p *pass) deciders(list []int, unmatched impact.Set, m int, also ...int) iter.Seq2[int, impact.Set] {
	return func(yield func(int, impact.Set) bool) {
		passed, near := slices.Clone(unmatched), p.Near(m)
		for _, other := range list {
			if other == m {
				return
			}
			rival := near.Has(other) && !passed.Has(other) && p.Differ(other, m)
			if rival && p.MayMeet(passed, append([]int{m, other}, also...)...) && !yield(other, passed) {
				return
			}
			passed.Add(other)
		}
	}
}
