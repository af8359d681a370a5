package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Settled returns the records of a list that needs no step: every item that is
// declared with a value is owned, and no other.
func (d *Decision) Settled() []match.Record {
	records := make([]*match.Record, len(d.nodes))
	for i, h := range d.nodeOf {
		if declared := &d.p.Declared[i]; declared.Ref == nil {
			item := d.nodes[h].item
			records[h] = &match.Record{Key: declared.Key, ID: item.ID, UID: item.UID, Value: declared.Value, Secret: declared.Secret}
		}
	}
	return d.inOrder(records, d.old, func(h int) string { return d.s.Live[h].Name })
}

// Owned returns the records as the live list bears them out. It adds none, so an
// item is not adopted before the run that adopts it succeeds or writes to it.
func (d *Decision) Owned() []match.Record {
	l := d.Start().openLedger()
	return l.close(d.old)
}

// inOrder lists the records of nodes as order has them, and then the rest. It
// notes where each item stands, if there are no ids to know it by.
func (d *Decision) inOrder(byNode []*match.Record, order []int, name func(h int) string) []match.Record {
	records := make([]match.Record, 0, len(d.nodeOf))
	count, joins := map[string]int{}, false
	for _, h := range order {
		r, nth := byNode[h], 0
		if d.p.Model.NoIDs {
			name := d.p.Model.Fold(name(h))
			nth = count[name]
			count[name]++
		}
		if r != nil {
			r.Nth, r.Joins, byNode[h] = nth, joins, nil
			records = append(records, *r)
		}
		joins = r != nil && d.p.Model.NoIDs
	}
	for _, r := range byNode {
		if r != nil {
			r.Nth, r.Joins = 0, false
			records = append(records, *r)
		}
	}
	return records
}

// Outcome is what is known of the write that a run stopped at.
type Outcome int

// The outcomes.
const (
	NotMade Outcome = iota
	Unsure          // it may have been made, or may yet be
	InPart          // some of a batch may have been made
)

// Records returns what is owned after the writes so far. fresh is the list as it
// was read after them; if that failed, known is false.
func (r *Run) Records(last Outcome, fresh []target.Item, known bool) []match.Record {
	d, l := r.d, r.openLedger()
	tried, order := r.done, r.order
	switch {
	case last == NotMade:
	case d.AtOnce():
		tried, order = len(d.Steps), d.wanted
	default:
		tried, order = tried+1, d.Steps[tried].applied(slices.Clone(order))
	}
	for i := range d.Steps[:tried] {
		if s := &d.Steps[i]; s.Kind == target.Create || s.Kind == target.Edit && s.aside == "" {
			l.renamed[s.Item] = d.p.Model.Name(d.nodes[s.Item].value)
		}
	}
	// Without ids, only the number of namesakes tells whether a write took effect.
	surplus := map[string]int{}
	for i := range fresh {
		surplus[fresh[i].Name]++
	}
	for _, h := range order {
		surplus[l.name(h)]--
	}
	l.places = d.Places()
	for i := range d.Steps[:tried] {
		s, sure := &d.Steps[i], i < r.done
		switch s.Kind {
		case target.Create:
			l.created(s.Item, !sure && last == Unsure, known && surplus[l.name(s.Item)] >= 0 || !known && sure)
		case target.Edit:
			l.edited(s, sure)
		case target.Delete:
			l.deleted(s.Item, known && surplus[l.name(s.Item)] <= 0 || !known && sure)
		case target.Move, target.Reorder, target.Commit:
		}
	}
	if known {
		l.noteStored(fresh)
	}
	return l.close(order)
}

// ledger is the records while writes are booked.
type ledger struct {
	*Run
	records []*match.Record   // by node
	holder  map[match.Key]int // the node that has each key
	renamed map[int]string
	places  map[match.Key]match.Place
}

func (r *Run) openLedger() *ledger {
	l := &ledger{Run: r, records: make([]*match.Record, len(r.d.nodes)), holder: map[match.Key]int{}, renamed: map[int]string{}}
	for h := range r.d.s.Live {
		if was := r.d.recordOf(h); was != nil {
			record := *was
			record.ID, record.UID, record.Pending, record.Deleting = r.d.s.Live[h].ID, r.d.s.Live[h].UID, false, false
			l.records[h], l.holder[record.Key] = &record, h
		}
	}
	return l
}

func (l *ledger) name(h int) string {
	if name, ok := l.renamed[h]; ok {
		return name
	}
	return l.d.nodes[h].item.Name
}

// record returns the record of a node, making one without a key if need be.
func (l *ledger) record(h int) *match.Record {
	if l.records[h] == nil {
		item := l.item(h)
		l.records[h] = &match.Record{
			Key: match.Key{Partition: item.Partition}, ID: item.ID, UID: item.UID, Secret: l.d.secret,
			Value: l.d.p.Model.Brief(l.d.final(h)), Fresh: !l.d.isLive(h),
		}
	}
	return l.records[h]
}

// claim gives a node the key that it is declared with.
func (l *ledger) claim(h int) *match.Record {
	declared, known := l.d.declaredAs(h), l.records[h] != nil
	if other, held := l.holder[declared.Key]; held && other != h && l.records[other] != nil && l.records[other].Key == declared.Key {
		l.records[other].Key.Key = ""
	}
	r := l.record(h)
	if !known {
		r.Value, r.Secret = declared.Value, false
	}
	r.Key, r.Secret, l.holder[declared.Key] = declared.Key, r.Secret || declared.Secret, h
	return r
}

func (l *ledger) created(h int, pending, seen bool) {
	n := &l.d.nodes[h]
	if l.d.owns(h) {
		r := l.claim(h)
		r.ID, r.Pending, r.Place = l.item(h).ID, pending, l.places[r.Key]
	} else if n.standsIn != none {
		l.record(h)
	}
	if n.replaces != none && seen && !l.d.AtOnce() {
		// The original must go even if it was never ours, now that it has a copy.
		l.record(n.replaces).Key.Key = ""
	}
}

func (l *ledger) edited(s *Step, sure bool) {
	m := l.d.p.Model
	if s.aside != "" {
		if r := l.records[s.Item]; r != nil {
			r.Former = append(slices.Clip(r.Former), m.Overlay(r.Value, value.Object{m.NameField: s.aside}, []string{m.NameField}))
		}
		return
	}
	r, v := l.claim(s.Item), l.d.declaredAs(s.Item).Value
	if sure {
		r.Former, r.Tried, r.Value = distinct(r.Former, append(slices.Clip(r.Tried), r.Value)), nil, v
	} else {
		r.Tried = distinct(r.Tried, []value.Object{v})
	}
}

func distinct(known, more []value.Object) []value.Object {
	for _, v := range more {
		if !slices.ContainsFunc(known, func(k value.Object) bool { return value.Equal(k, v) }) {
			known = append(slices.Clip(known), v)
		}
	}
	return known
}

func (l *ledger) deleted(h int, seen bool) {
	if l.d.isLive(h) && l.d.match.Taker[h] != none {
		// It went before its replacement came, whose place must not be forgotten.
		if next := l.d.nodeOf[l.d.match.Taker[h]]; l.d.owns(next) && l.records[next] == nil {
			r := l.claim(next)
			r.Pending, r.Place = true, l.places[r.Key]
		}
	}
	switch r := l.records[h]; {
	case r == nil:
	case !l.d.p.Model.NoIDs:
		r.Deleting = true
	case seen:
		l.records[h] = nil
	}
}

func (l *ledger) close(order []int) []match.Record {
	records := l.d.inOrder(l.records, order, l.name)
	// A create that went unanswered may still land.
	found := make([]bool, len(l.d.s.Records))
	for _, owner := range l.d.match.Owner {
		if owner != none {
			found[owner] = true
		}
	}
	for i, r := range l.d.s.Records {
		if _, held := l.holder[r.Key]; r.Pending && !found[i] && !held && !l.d.s.Moved {
			records = append(records, r)
		}
	}
	return records
}
