package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Run follows a Decision as it is carried out: it spells out each write, and
// keeps track of what the list should then be.
type Run struct {
	d     *Decision
	done  int   // steps
	order []int // the placed nodes
	count int   // of all items
	// items and written hold only the nodes that differ from the Decision.
	items          map[int]*target.Item
	written        map[int]value.Object // what a read must show
	reserved, made []string
	blind          bool // an item was made whose id is not known
}

// Start begins to carry out the Decision.
func (d *Decision) Start() *Run {
	var reserved []string
	for _, s := range d.Steps {
		if s.Kind == target.Create && d.p.Model.ChosenID(d.nodes[s.Item].value) != "" {
			reserved = append(reserved, d.p.Model.ChosenID(d.nodes[s.Item].value))
		}
	}
	return &Run{reserved: reserved, d: d, order: slices.Clone(d.old), count: len(d.s.Live), items: map[int]*target.Item{}, written: map[int]value.Object{}}
}

func (r *Run) item(h int) *target.Item {
	if h == none {
		return nil
	}
	if item, ok := r.items[h]; ok {
		return item
	}
	return r.d.nodes[h].item
}

// Next returns the next write.
func (r *Run) Next() target.Step {
	d := r.d
	if !d.AtOnce() {
		return r.spell(&d.Steps[r.done])
	}
	commit := target.Step{Op: target.Commit}
	if d.p.Model.Ordering == target.Unordered {
		for i := range d.Steps {
			commit.Steps = append(commit.Steps, r.spell(&d.Steps[i]))
		}
		return commit
	}
	commit.List = make([]target.Row, len(d.wanted))
	for i, h := range d.wanted {
		if commit.List[i] = (target.Row{From: none, Value: d.nodes[h].value}); d.isLive(h) {
			commit.List[i].From, commit.List[i].Changed = h, d.nodes[h].changed
		}
	}
	return commit
}

func (r *Run) spell(s *Step) target.Step {
	if s.Kind == target.Reorder {
		order := make([]target.Item, len(s.Order))
		for i, h := range s.Order {
			order[i] = *r.item(h)
		}
		return target.Step{Op: target.Reorder, Order: order}
	}
	n, m := &r.d.nodes[s.Item], r.d.p.Model
	step := target.Step{
		Op: s.Kind, Item: *r.item(s.Item), From: s.From, To: s.To,
		After: r.item(s.After), Before: r.item(s.Before), Priority: s.Priority,
	}
	switch {
	case s.aside != "":
		step.Changed = []string{m.NameField}
		step.Value = m.Overlay(step.Item.Value, value.Object{m.NameField: s.aside}, step.Changed)
	case s.Kind == target.Edit:
		step.Value, step.Changed = n.value, n.changed
	case s.Kind == target.Create:
		step.Value, step.Reserved, step.Made = n.value, r.reserved, r.made
	}
	return step
}

// Done notes that the server accepted the write that Next returned.
func (r *Run) Done(id string) {
	d := r.d
	if d.AtOnce() {
		r.done, r.order = len(d.Steps), d.wanted
		return
	}
	s := &d.Steps[r.done]
	step := r.spell(s)
	r.done++
	r.order = s.applied(r.order)
	item := step.Item
	item.Priority = s.Priority
	switch s.Kind {
	case target.Create, target.Edit:
		item.Value, item.Raw = step.Value, nil
		if name := d.p.Model.Name(step.Value); name != "" {
			item.Name = name
		}
		if r.written[s.Item] = d.p.Model.Brief(step.Value); d.owns(s.Item) && s.aside == "" {
			r.written[s.Item] = d.declaredAs(s.Item).Value
		}
		if s.Kind == target.Create {
			r.count++
			r.made = append(r.made, id)
			r.reserved = slices.DeleteFunc(slices.Clone(r.reserved), func(reserved string) bool { return reserved == id })
			item.ID, r.blind = id, id == ""
		}
	case target.Delete:
		r.count--
	case target.Reorder, target.Commit:
		return
	case target.Move:
	}
	r.items[s.Item] = &item
}

func (s *Step) applied(order []int) []int {
	if s.Kind == target.Reorder {
		return slices.Clone(s.Order)
	}
	if s.From != none {
		order = slices.Delete(order, s.From, s.From+1)
	}
	if s.To != none {
		order = slices.Insert(order, s.To, s.Item)
	}
	return order
}

// NeedsRead reports whether the list must be read and found as expected before
// the next write. Beside what the target asks for, that holds once before the
// deletes, which are safe only if the writes before them took effect.
func (r *Run) NeedsRead() bool {
	m, steps := r.d.p.Model, r.d.Steps
	if r.done == 0 || r.done == len(steps) {
		return false
	}
	if m.NoIDs || m.ReadEachWrite || r.blind || r.onTrial() {
		return true
	}
	return steps[r.done].Descending && !steps[r.done-1].Descending &&
		slices.ContainsFunc(steps[r.done:], func(s Step) bool { return s.Kind == target.Delete })
}

// Sync reports whether live is what the writes so far should have made of the
// list. If so, the writes that follow use its items.
func (r *Run) Sync(live []target.Item) bool {
	d, m := r.d, r.d.p.Model
	placed := make([]*target.Item, 0, len(live))
	for i := range live {
		if d.placed(live[i].Value) {
			placed = append(placed, &live[i])
		}
	}
	same := len(live) == r.count && slices.EqualFunc(r.order, placed, func(h int, found *target.Item) bool {
		item := r.item(h)
		if item.ID != "" && item.ID != found.ID || m.Ordering == target.ByPriority && item.Priority != found.Priority {
			return false
		}
		if want, ok := r.written[h]; ok {
			return len(m.Changed(want, found.Value, nil)) == 0
		}
		return m.Alike(item.Value, found.Value)
	})
	if same {
		r.blind = false
		for i, h := range r.order {
			r.items[h] = placed[i]
		}
	}
	return same
}

// Lost names an item that the server accepted without telling its id, if next
// would make it again though an unknown item has appeared. That is most likely
// the same one, stored in a form that cannot be recognised.
func (r *Run) Lost(next *Decision) (label string, lost bool) {
	if next.foreigners() <= r.d.foreigners() {
		return "", false
	}
	for _, s := range r.d.Steps[:r.done] {
		if s.Kind == target.Create && r.d.owns(s.Item) && r.item(s.Item).ID == "" {
			if h := next.nodeOf[r.d.nodes[s.Item].declared]; !next.isLive(h) && next.nodes[h].replaces == none {
				return r.d.label(s.Item), true
			}
		}
	}
	return "", false
}

func (d *Decision) foreigners() (count int) {
	for h := range d.s.Live {
		if d.match.Taker[h] == none && d.match.Owner[h] == none {
			count++
		}
	}
	return count
}
