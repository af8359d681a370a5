package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// schedule turns the wanted list into steps.
func (d *Decision) schedule() error {
	if d.p.Model.Ordering == target.ByCopy && !d.s.Glance {
		d.copyMovers()
	}
	clashes, err := d.findClashes()
	ids, idErr := d.findIDClashes()
	if err = errors.Join(err, idErr); err != nil {
		return err
	}
	clashes = append(clashes, ids...) // last, so that they evict: a name can be set aside, an id cannot
	if d.p.Model.Rules == nil || d.AtOnce() || d.s.Glance || !d.p.Exact() {
		d.Steps, err = d.plan(clashes, nil, func(int) plan.Timing { return plan.Natural })
		return err
	}
	return d.planSafely(clashes)
}

func (d *Decision) problem(old, wanted []int) plan.Problem {
	m := d.p.Model
	p := plan.Problem{
		Old: old, New: wanted, Items: make([]plan.Item, len(d.nodes)), Head: d.head, Tail: d.tail,
		Ordering: m.Ordering, Landing: m.Landing,
		Range: plan.Range{Min: m.MinPriority, Max: m.MaxPriority, Step: m.PriorityStep},
	}
	if m.Ordering == target.ByRewrite || m.Ordering == target.ByCopy {
		p.Landing = target.LandsInPlace
	}
	for h := range d.nodes {
		n := &d.nodes[h]
		foreign := d.isLive(h) && n.declared == none && !n.doomed
		p.Items[h] = plan.Item{Priority: n.item.Priority, Pinned: n.item.Fixed || foreign && !d.p.SortsForeign()}
	}
	return p
}

// copyMovers replaces each item that must move with a copy in its new place.
func (d *Decision) copyMovers() {
	steps, _ := plan.Plan(d.problem(d.old, d.wanted)) // only priorities can fail
	copies := map[int]int{}
	for _, s := range steps {
		if s.Op != plan.Move {
			continue
		}
		was := d.nodes[s.Item]
		item := &target.Item{Name: d.finalName(s.Item), Partition: was.item.Partition}
		if was.value == nil {
			item.Raw = was.item.Raw
		}
		h := d.addNode(item)
		n := &d.nodes[h]
		n.declared, n.value, n.changed, n.replaces = was.declared, d.final(s.Item), was.changed, s.Item
		if n.declared != none {
			d.nodeOf[n.declared] = h
		}
		n = &d.nodes[s.Item]
		n.declared, n.value, n.changed, n.doomed = none, nil, nil, true
		copies[s.Item] = h
	}
	for i, h := range d.wanted {
		if made, ok := copies[h]; ok {
			d.wanted[i] = made
		}
	}
}

// clash says that a node is to take a name or an id that another still holds.
type clash struct{ taker, holder int }

func (d *Decision) findClashes() ([]clash, error) {
	m := d.p.Model
	if !m.UniqueNames {
		return nil, nil
	}
	holders := make(map[match.Key]int, len(d.s.Live))
	for h := range d.s.Live {
		holders[match.Key{Partition: d.s.Live[h].Partition, Key: m.Fold(d.s.Live[h].Name)}] = h
	}
	var clashes []clash
	var faults []error
	for h := range d.nodes {
		if d.nodes[h].value == nil {
			continue
		}
		name := m.Fold(m.Name(d.nodes[h].value))
		holder, held := holders[match.Key{Partition: d.nodes[h].item.Partition, Key: name}]
		switch {
		case name == "" || !held || holder == h:
		case d.nodes[holder].doomed || d.nodes[holder].value != nil && m.Fold(m.Name(d.final(holder))) != name:
			clashes = append(clashes, clash{h, holder})
		default:
			faults = append(faults, fmt.Errorf("the name of %s is taken by %s, and names are unique in this list; choose another",
				d.label(h), d.describe(holder)))
		}
	}
	return clashes, errors.Join(faults...)
}

// findIDClashes looks at the items to be made that choose their ids.
func (d *Decision) findIDClashes() ([]clash, error) {
	m := d.p.Model
	if m.IDField == "" {
		return nil, nil
	}
	holders := make(map[string]int, len(d.nodes))
	for h := range d.s.Live {
		holders[d.s.Live[h].ID] = h
	}
	var clashes []clash
	var faults []error
	for h := len(d.s.Live); h < len(d.nodes); h++ {
		id := m.ChosenID(d.nodes[h].value)
		switch holder, held := holders[id]; {
		case id == "" || !held:
		case d.nodes[holder].doomed:
			clashes = append(clashes, clash{h, holder})
		default:
			faults = append(faults, fmt.Errorf("the %s of %s is taken by %s; choose another, or leave it out", m.IDField, d.label(h), d.label(holder)))
		}
		holders[id] = h
	}
	return clashes, errors.Join(faults...)
}

// plan returns the steps for one choice of stand-ins and of timings for edits.
func (d *Decision) plan(clashes []clash, standIns map[int]int, timing func(h int) plan.Timing) ([]Step, error) {
	old, steps, err := d.planStandIns(standIns)
	if err != nil {
		return nil, err
	}
	p := d.problem(old, d.wanted)
	p.Evicts = map[int]int{}
	for _, s := range steps {
		if s.Item != none {
			p.Items[s.Item].Priority = s.Priority
		}
	}
	for _, c := range clashes {
		if !d.isLive(c.taker) && d.nodes[c.holder].doomed {
			p.Evicts[c.taker] = c.holder
		}
	}
	var last []Step
	for h := range d.nodes {
		n := &d.nodes[h]
		was := d.isLive(h) && d.placed(n.item.Value)
		will := !n.doomed && d.placed(d.final(h))
		unplaced := plan.Step{Item: h, From: none, To: none, After: none, Before: none}
		switch _, covered := standIns[h]; {
		case n.standsIn != none:
		case was && will && n.value != nil && covered:
			p.Items[h].Edit = plan.Covered
		case was && will && n.value != nil:
			p.Items[h].Edit = timing(h)
		case was || will:
		case n.doomed:
			unplaced.Descending = true
			last = append(last, Step{Step: unplaced, Kind: target.Delete})
		case n.value != nil:
			unplaced.Op = plan.Enter
			steps = append(steps, d.step(unplaced))
		}
	}
	placed, err := d.solve(p)
	return d.freeNames(clashes, slices.Concat(steps, placed, last)), err
}

func (d *Decision) solve(p plan.Problem) ([]Step, error) {
	planned, err := plan.Plan(p)
	if full, ok := errors.AsType[*plan.NoRoomError](err); ok {
		return nil, fmt.Errorf("no room for %s: %w; widen the range of priorities, or renumber the foreign items around it", d.label(full.Item), err)
	}
	steps := make([]Step, len(planned))
	for i, s := range planned {
		steps[i] = d.step(s)
	}
	return steps, err
}

func (d *Decision) step(s plan.Step) Step {
	kind := target.Edit // which is also how an item enters or leaves the order and lives on
	switch {
	case s.Op == plan.Enter && !d.isLive(s.Item):
		kind = target.Create
	case s.Op == plan.Leave && d.nodes[s.Item].doomed:
		kind = target.Delete
	case s.Op == plan.Move:
		kind = target.Move
	case s.Op == plan.Reorder:
		kind = target.Reorder
	}
	return Step{Step: s, Kind: kind}
}

// freeNames puts first an edit that renames each holder whose name is needed
// before it would give it up. A name decides no verdict, so that is safe.
func (d *Decision) freeNames(clashes []clash, steps []Step) []Step {
	if len(clashes) == 0 || d.AtOnce() {
		return steps
	}
	when := map[int]int{}
	for i, s := range steps {
		if s.Kind != target.Move && s.Kind != target.Reorder {
			when[s.Item] = i
		}
	}
	var first []Step
	for _, c := range clashes {
		if when[c.holder] > when[c.taker] {
			item, at := d.nodes[c.holder].item, slices.Index(d.old, c.holder)
			s := plan.Step{Op: plan.Edit, Item: c.holder, From: at, To: at, After: none, Before: none, Priority: item.Priority}
			first = append(first, Step{Step: s, Kind: target.Edit, aside: "renaming-" + tag(item.ID+item.Name)})
		}
	}
	return append(first, steps...)
}
