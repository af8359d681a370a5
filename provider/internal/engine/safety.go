package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/check"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// planSafely picks the plan with the fewest unsafe states, and under strict
// safety closes those with stand-ins or refuses.
func (d *Decision) planSafely(clashes []clash) error {
	always := func(t plan.Timing) func(int) plan.Timing { return func(int) plan.Timing { return t } }
	for i, timing := range []func(int) plan.Timing{d.timing, always(plan.Late), always(plan.Early)} {
		steps, err := d.plan(clashes, nil, timing)
		if err != nil {
			return err
		}
		if windows := d.findWindows(steps); i == 0 || len(windows) < len(d.windows) {
			d.Steps, d.windows = steps, windows
		}
		if len(d.windows) == 0 {
			return nil
		}
	}
	if !d.p.Strict {
		return nil
	}
	refusal := fmt.Errorf("safety is strict, and this change has a window that no stand-in can close:\n  %s\n"+
		"make the change in two runs that are each safe, or set safety to warn", strings.Join(d.windowWords(), "\n  "))
	standIns := map[int]int{}
	for len(d.windows) > 0 {
		if !d.addStandIns(standIns, d.culprits()) && !d.addStandIns(standIns, d.old) {
			return refusal
		}
		var err error
		if d.Steps, err = d.plan(clashes, standIns, d.timing); err != nil {
			return err
		}
		d.windows = d.findWindows(d.Steps)
	}
	return nil
}

// timing treats an edit that widens an item like a create, and one that narrows
// it like a delete.
func (d *Decision) timing(h int) plan.Timing {
	d.readRules()
	was, will := d.rules[d.nodes[h].was], d.rules[d.nodes[h].will]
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

// readRules gives each node that lacks them its versions.
func (d *Decision) readRules() {
	if len(d.nodes) == 0 || d.nodes[len(d.nodes)-1].will != none {
		return
	}
	for h := range d.nodes {
		n := &d.nodes[h]
		if n.will != none {
			continue
		}
		if n.was = len(d.rules); d.isLive(h) && n.value != nil {
			d.rules = append(d.rules, d.s.Rules.Rule(n.item.Value))
		}
		n.will = len(d.rules)
		d.rules = append(d.rules, d.s.Rules.Rule(d.final(h)))
	}
}

// nodeOfVersion relies on versions being numbered in the order of their nodes.
func (d *Decision) nodeOfVersion(version int) int {
	h, _ := slices.BinarySearchFunc(d.nodes, version, func(n node, v int) int { return n.will - v })
	return h
}

func (d *Decision) findWindows(steps []Step) []check.Window {
	if len(steps) < 2 {
		return nil
	}
	d.readRules()
	now := make([]int, len(d.nodes))
	for h := range now {
		now[h] = d.nodes[h].was
	}
	versions := func(list []int) []int {
		out := make([]int, len(list))
		for i, h := range list {
			out[i] = now[h]
		}
		return out
	}
	replay := check.Replay{Rules: d.rules, Fallback: d.s.Rules.Fallback(), Old: versions(d.old)}
	for _, s := range steps {
		if s.Kind == target.Reorder {
			replay.Changes = append(replay.Changes, check.Change{Order: versions(s.Order)})
			continue
		}
		if s.Kind == target.Edit && s.aside == "" {
			now[s.Item] = d.nodes[s.Item].will
		}
		replay.Changes = append(replay.Changes, check.Change{From: s.From, To: s.To, Version: now[s.Item]})
	}
	return check.Windows(replay)
}

// culprits returns the live nodes that the windows name.
func (d *Decision) culprits() (nodes []int) {
	for _, w := range d.windows {
		for _, version := range []int{w.InOld, w.InNew, w.Decider} {
			if version == check.Fallback {
				continue
			}
			h := d.nodeOfVersion(version)
			if !d.isLive(h) {
				h = d.nodes[h].replaces
			}
			if h != none {
				nodes = append(nodes, h)
			}
		}
	}
	return nodes
}

// addStandIns gives a stand-in to each of the live nodes whose meaning is edited
// or that is replaced, where the target has one. It reports whether it added any.
func (d *Decision) addStandIns(standIns map[int]int, nodes []int) (added bool) {
	m := d.p.Model
	if m.StandIns == nil {
		return false
	}
	taken := map[string]bool{}
	for h := range d.nodes {
		taken[m.Fold(d.nodes[h].item.Name)], taken[m.Fold(d.finalName(h))] = true, true
	}
	for _, h := range nodes {
		_, covered := standIns[h]
		taker := d.match.Taker[h]
		if covered || taker == none || !d.nodes[h].doomed && sameRule(d.rules[d.nodes[h].was], d.rules[d.nodes[h].will]) {
			continue
		}
		v := m.StandIns.StandIn(d.s.Live[h], tag(d.p.Declared[taker].Key.Key), func(name string) bool { return taken[m.Fold(name)] })
		if v == nil {
			continue
		}
		made := d.addNode(&target.Item{Name: m.Name(v), Partition: d.s.Live[h].Partition})
		n := &d.nodes[made]
		n.value, n.standsIn, n.doomed = v, h, true
		standIns[h], taken[m.Fold(m.Name(v))], added = made, true, true
	}
	return added
}

func sameRule(a, b target.Rule) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return a.Key() == b.Key()
}

// planStandIns puts each stand-in directly below its item, which changes no
// verdict. From then on it is an old item like any other, and doomed.
func (d *Decision) planStandIns(standIns map[int]int) (list []int, steps []Step, err error) {
	if len(standIns) == 0 {
		return d.old, nil, nil
	}
	for _, h := range d.old {
		if list = append(list, h); standIns[h] != 0 { // no stand-in is node 0
			list = append(list, standIns[h])
		}
	}
	p := d.problem(d.old, list)
	for _, h := range d.old {
		p.Items[h].Pinned = true
	}
	steps, err = d.solve(p)
	for i := range steps {
		steps[i].Descending = false
	}
	return list, steps, err
}

// shadows finds the items of the wanted list that can never match.
func (d *Decision) shadows() []check.Shadow {
	if d.p.Model.Rules == nil || !d.p.Exact() {
		return nil
	}
	d.readRules()
	rules := make([]target.Rule, len(d.wanted))
	for i, h := range d.wanted {
		rules[i] = d.rules[d.nodes[h].will]
	}
	return check.Shadows(rules, func(i int) bool { return d.nodes[d.wanted[i]].declared != none || d.p.SortsForeign() })
}
