package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/check"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// scheduleSafely picks the steps with the fewest unsafe states, and under strict
// safety closes those with stand-ins or refuses.
func (b *builder) scheduleSafely(clashes []clash) {
	b.preferCreatesFirst(func() { b.chooseTimings(clashes) })
	if !b.Program.Strict || b.refused() {
		return
	}
	withoutStandIns := OpenWindows{b.Steps, b.joinWindows()}
	standIns := map[index.Item]index.Item{}
	for len(b.windows) > 0 {
		added := b.addStandIns(standIns, b.itemsInWindows())
		if added == 0 {
			added = b.addStandIns(standIns, b.Old)
		}
		if added == 0 {
			b.refuse(withoutStandIns)
			return
		}
		b.Steps = b.steps(clashes, standIns, b.timing)
		if b.refused() {
			return
		}
		b.windows = b.findWindows(b.Steps)
	}
}

func (b *builder) chooseTimings(clashes []clash) {
	for i, timing := range []timings{b.timing, always(plan.Late), always(plan.Early)} {
		steps := b.steps(clashes, nil, timing)
		if b.refused() {
			return
		}
		windows := b.findWindows(steps)
		if i == 0 || len(windows) < len(b.windows) {
			b.Steps, b.windows = steps, windows
		}
		if len(b.windows) == 0 {
			return
		}
	}
}

// timing treats an edit that widens an item like a create, and one that narrows
// it like a delete.
func (b *builder) timing(item index.Item) plan.Timing {
	was, will := b.rulesOf(item)
	widens := was == nil || will != nil && will.Covers(was)
	narrows := will == nil || was != nil && was.Covers(will)
	switch {
	case widens && !narrows:
		return plan.Early
	case narrows && !widens:
		return plan.Late
	default:
		return plan.Natural
	}
}

// versions holds what the items mean. An edited item has two versions, any other one.
type versions struct {
	rules     []target.Rule
	was, will []int // for each item, its index into rules before and after the update
}

// readRules gives each item that lacks them its versions.
func (b *builder) readRules() *versions {
	v := &b.versions
	for i := index.Item(len(v.will)); int(i) < len(b.Items); i++ {
		v.was = append(v.was, len(v.rules))
		if b.IsLive(i) && b.Items[i].Value != nil {
			v.rules = append(v.rules, b.rules.Rule(b.Live[i].Value))
		}
		v.will = append(v.will, len(v.rules))
		v.rules = append(v.rules, b.rules.Rule(b.FinalValue(i)))
	}
	return v
}

func (b *builder) rulesOf(item index.Item) (was, will target.Rule) {
	v := b.readRules()
	return v.rules[v.was[item]], v.rules[v.will[item]]
}

// itemOf returns the item of a version, or None for the default verdict.
func (v *versions) itemOf(version int) index.Item {
	if version == check.Fallback {
		return index.None
	}
	item, _ := slices.BinarySearch(v.will, version)
	return index.Item(item)
}

func (b *builder) findWindows(steps []Step) []check.Window {
	if len(steps) < 2 {
		return nil
	}
	v := b.readRules()
	now := slices.Clone(v.was)
	current := func(list []index.Item) []int {
		out := make([]int, len(list))
		for i, item := range list {
			out[i] = now[item]
		}
		return out
	}
	replay := check.Replay{Rules: v.rules, Fallback: b.rules.Fallback(), Old: current(b.Old)}
	for _, s := range steps {
		if s.Op == target.Reorder {
			replay.Changes = append(replay.Changes, check.Change{Order: current(s.Order)})
			continue
		}
		if s.Op == target.Edit && s.Purpose != FreeName {
			now[s.Item] = v.will[s.Item]
		}
		replay.Changes = append(replay.Changes, check.Change{From: s.From, To: s.To, Version: now[s.Item]})
	}
	return check.Windows(replay)
}

// joinWindows makes one Window of each run of unsafe states.
func (b *builder) joinWindows() (joined []Window) {
	for _, w := range b.windows {
		if last := len(joined) - 1; last >= 0 && joined[last].Until == w.After {
			joined[last].Until++
			continue
		}
		of := b.versions.itemOf
		joined = append(joined, Window{From: w.After, Until: w.After + 1, Decider: of(w.Decider), InOld: of(w.InOld), InNew: of(w.InNew)})
	}
	return joined
}

// itemsInWindows returns the live items that the windows name.
func (b *builder) itemsInWindows() (items []index.Item) {
	for _, w := range b.windows {
		for _, version := range []int{w.InOld, w.InNew, w.Decider} {
			item := b.versions.itemOf(version)
			if !b.IsLive(item) {
				item = b.Items[item].Replaces
			}
			if item != index.None {
				items = append(items, item)
			}
		}
	}
	return items
}

// addStandIns gives a stand-in to each of the live items whose meaning is edited
// or that is replaced, where the target has one. It returns how many it added.
func (b *builder) addStandIns(standIns map[index.Item]index.Item, items []index.Item) (added int) {
	m := b.model
	if m.StandIns == nil {
		return 0
	}
	taken := map[string]bool{}
	for i := range index.Item(len(b.Items)) {
		taken[m.Fold(b.Items[i].Listed.Name)], taken[m.Fold(b.FinalName(i))] = true, true
	}
	for _, i := range items {
		_, covered := standIns[i]
		taker := b.Items[i].Taker
		if covered || taker == index.None || !b.Items[i].Doomed && sameRule(b.rulesOf(i)) {
			continue
		}
		v := m.StandIns.StandIn(b.Live[i], tag(b.Program.Declared[taker].Key.Key), func(name string) bool { return taken[m.Fold(name)] })
		if v == nil {
			continue
		}
		made := b.addItem(&target.Item{Name: m.Name(v), Partition: b.Live[i].Partition})
		item := &b.Items[made]
		item.Value, item.StandsIn, item.Doomed = v, i, true
		standIns[i], taken[m.Fold(m.Name(v))] = made, true
		added++
	}
	return added
}

func sameRule(a, b target.Rule) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return a.Key() == b.Key()
}

// standInSteps puts each stand-in directly below its item, which changes no
// verdict. From then on it is an old item like any other, and doomed.
func (b *builder) standInSteps(standIns map[index.Item]index.Item) (list []index.Item, steps []Step) {
	if len(standIns) == 0 {
		return b.Old, nil
	}
	for _, item := range b.Old {
		list = append(list, item)
		if standIn, covered := standIns[item]; covered {
			list = append(list, standIn)
		}
	}
	p := b.problem(b.Old, list)
	for _, item := range b.Old {
		p.Items[item].Pinned = true
	}
	steps = b.solve(p)
	for i := range steps {
		steps[i].Late = false
	}
	return list, steps
}
