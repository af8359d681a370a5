// Package check judges first-match lists: it finds the windows of a plan and the
// items that can never match. It shares no logic with the planner, so that each
// is a test of the other.
package check

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Fallback stands for the verdict when nothing matches, and None for no item.
const (
	None     = index.None
	Fallback = -2
)

// Replay is a plan to be judged. It speaks of versions: an edited item has two.
type Replay struct {
	Rules    []target.Rule // of each version; nil if it matches nothing
	Fallback string
	Old      []int
	Changes  []Change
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

// Window is a state in which Decider may get a request that the old list gives
// to InOld, and one that the new list gives to InNew, with another verdict.
type Window struct {
	After                 int // the index of the change that leads to the state
	Decider, InOld, InNew int // versions, or Fallback
}

// Windows returns one Window for each state between the first and the last that
// has any. It misses none; where the rules cannot tell, it reports one.
//
// An item is in the clear when everything above it in the old list, or in the
// new one, is above it now, leaving aside what cannot overlap it or gives the
// same verdict. The fallback counts as a last item. One pass a state finds the
// items that are clear by position alone, and only the others cost more.
func Windows(r Replay) []Window {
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
		state = change.apply(state)
		if w, open := c.judge(state); open {
			w.After = i
			windows = append(windows, w)
		}
	}
	return windows
}

// checker numbers the distinct rules; the fallback is rule 0.
type checker struct {
	replay   Replay
	ruleOf   []int // of each version, or None
	rules    []target.Rule
	version  []int // the first of each rule
	verdict  []int // of each rule; 0 is unknown
	verdicts int
	old, new side

	seen     []bool     // the rules above the current point of the state
	covers   [][]int    // for each rule, the written ones that it covers; nil until needed
	disjoint [][]uint64 // for each rule, a bit for each that it is known not to overlap
}

// side is the old or the new list.
type side struct {
	list      []int // rules without repeats, the fallback last
	at        []int // each rule's index; past the fallback if it is absent
	byVerdict [][]int

	first   int     // the index of the first rule not seen
	missing [][]int // byVerdict, less some that were seen; empty until needed
}

func newChecker(r Replay, final []int) *checker {
	c := &checker{replay: r, ruleOf: make([]int, len(r.Rules))}
	keys, verdicts := map[string]int{}, map[string]int{"": 0}
	add := func(rule target.Rule, version int, verdict string) {
		if _, ok := verdicts[verdict]; !ok {
			verdicts[verdict] = len(verdicts)
		}
		c.rules, c.version, c.verdict = append(c.rules, rule), append(c.version, version), append(c.verdict, verdicts[verdict])
	}
	add(nil, Fallback, r.Fallback)
	for version, rule := range r.Rules {
		if c.ruleOf[version] = None; rule == nil {
			continue
		}
		key := rule.Key()
		if _, ok := keys[key]; !ok {
			keys[key] = len(c.rules)
			add(rule, version, rule.Verdict())
		}
		c.ruleOf[version] = keys[key]
	}
	c.verdicts = len(verdicts)
	c.seen, c.disjoint = make([]bool, len(c.rules)), make([][]uint64, len(c.rules))
	c.old, c.new = c.newSide(r.Old), c.newSide(final)
	return c
}

func (c *checker) newSide(versions []int) side {
	absent := len(c.rules)
	s := side{at: slices.Repeat([]int{absent}, len(c.rules)), byVerdict: make([][]int, c.verdicts)}
	add := func(rule int) {
		if rule != None && s.at[rule] == absent {
			s.at[rule] = len(s.list)
			s.list = append(s.list, rule)
			s.byVerdict[c.verdict[rule]] = append(s.byVerdict[c.verdict[rule]], rule)
		}
	}
	for _, version := range versions {
		add(c.ruleOf[version])
	}
	add(0)
	return s
}

func (c *checker) judge(state []int) (Window, bool) {
	clear(c.seen)
	c.old.first, c.old.missing, c.new.first, c.new.missing = 0, nil, 0, nil
	for i := 0; i <= len(state); i++ {
		rule := 0
		if i < len(state) {
			rule = c.ruleOf[state[i]]
		}
		if rule == None || c.seen[rule] {
			continue
		}
		if !c.old.leads(rule, c.seen) && !c.new.leads(rule, c.seen) {
			if c.covers == nil {
				c.findCovers()
				return c.judge(state)
			}
			if w, open := c.exposed(rule); open {
				return w, true
			}
		}
		c.seen[rule] = true
		if c.covers != nil {
			for _, covered := range c.covers[rule] {
				c.seen[covered] = true
			}
		}
	}
	return Window{}, false
}

// leads reports whether rule is the first of the list that is not seen.
func (s *side) leads(rule int, seen []bool) bool {
	for seen[s.list[s.first]] {
		s.first++
	}
	return s.list[s.first] == rule
}

// findCovers notes which rules cover those that the plan writes. A covered rule
// is as good as present, whether it is missing or stands too low.
func (c *checker) findCovers() {
	index := coverIndex{rules: c.rules}
	for i := 1; i < len(c.rules); i++ {
		index.add(i)
	}
	written := make([]bool, len(c.rules))
	for _, change := range c.replay.Changes {
		if change.Order == nil && c.ruleOf[change.Version] != None {
			written[c.ruleOf[change.Version]] = true
		}
	}
	c.covers = make([][]int, len(c.rules))
	for i, rule := range c.rules {
		if absent := len(c.rules); written[i] || c.old.at[i] == absent || c.new.at[i] == absent {
			for cover := range index.covering(rule) {
				c.covers[cover] = append(c.covers[cover], i)
			}
		}
	}
}

func (c *checker) exposed(rule int) (Window, bool) {
	inOld := c.conflict(&c.old, rule)
	if inOld == None {
		return Window{}, false
	}
	inNew := c.conflict(&c.new, rule)
	if inNew == None {
		return Window{}, false
	}
	return Window{Decider: c.version[rule], InOld: c.version[inOld], InNew: c.version[inNew]}, true
}

// conflict returns a rule that is not seen, stands above rule in s, and could
// give one of its requests another verdict; or None.
func (c *checker) conflict(s *side, rule int) int {
	if s.missing == nil {
		for _, list := range s.byVerdict {
			s.missing = append(s.missing, slices.Clone(list))
		}
	}
	found := None
	for verdict, list := range s.missing {
		if verdict != 0 && verdict == c.verdict[rule] {
			continue
		}
		end := 0
		for ; end < len(list) && s.at[list[end]] < s.at[rule]; end++ {
			if other := list[end]; !c.seen[other] && c.overlap(other, rule) {
				if found == None || s.at[other] < s.at[found] {
					found = other
				}
				break
			}
		}
		// Drop the seen ones that were passed, so that no later item pays for them.
		keep := end
		for _, other := range slices.Backward(list[:end]) {
			if !c.seen[other] {
				keep--
				list[keep] = other
			}
		}
		s.missing[verdict] = list[keep:]
	}
	return found
}

func (c *checker) overlap(missing, rule int) bool {
	if missing == 0 || rule == 0 {
		return true
	}
	word, bit := rule/64, uint64(1)<<(rule%64)
	if known := c.disjoint[missing]; known != nil && known[word]&bit != 0 {
		return false
	}
	if c.rules[missing].Overlaps(c.rules[rule]) {
		return true
	}
	if c.disjoint[missing] == nil {
		c.disjoint[missing] = make([]uint64, len(c.rules)/64+1)
	}
	c.disjoint[missing][word] |= bit
	return false
}
