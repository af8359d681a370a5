// Package ledger works out what is owned after a plan, however far that got.
//
// Its functions are pure: a plan and an account of its writes go in, and records come
// out. They promise that an item which a write may have made has a record, and that a
// record is dropped only once its item is known to be gone or given away. Package
// state has the table of the transitions.
package ledger

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Finished returns the records of a list that needs no step: every item that is
// declared with a value is owned, and no other.
func Finished(p *engine.Plan) []state.Record {
	b := &book{Plan: p, records: make([]*state.Record, len(p.Items))}
	for i, item := range p.ItemOf {
		if declared := &p.Program.Declared[i]; declared.Ref == nil {
			listed := p.Items[item].Listed
			b.records[item] = &state.Record{Key: declared.Key, ID: listed.ID, UID: listed.UID, Value: declared.Value, Secret: declared.Secret}
		}
	}
	return b.inOrder(p.Old)
}

// Owned returns the records whose items still exist, plus unconfirmed creates. It
// never adopts: an item becomes ours only by a run that succeeds or writes to it.
func Owned(p *engine.Plan) []state.Record { return open(p).close(p.Old) }

// Account says how far a plan was carried out.
type Account struct {
	Accepted int     // the steps that the server accepted
	Next     Outcome // of the write after those
	// IDs has the ids of the new items, as far as they are known.
	IDs map[index.Item]string
	// ReadBack is the list as it was read afterwards, if WasRead.
	ReadBack []target.Item
	WasRead  bool
}

// Outcome is what is known of the write that a run stopped at.
type Outcome int

// The outcomes.
const (
	NotMade Outcome = iota
	Unsure          // it may have been made, or may yet be
	InPart          // some of a batch may have been made
)

// Book returns what is owned after some of a plan's writes.
func Book(p *engine.Plan, a Account) []state.Record {
	b := open(p)
	b.ids, b.places = a.IDs, p.Places()
	tried := p.Steps[:a.Accepted]
	switch {
	case a.Next == NotMade:
	case p.AtOnce():
		tried = p.Steps
	default:
		tried = p.Steps[:a.Accepted+1]
	}
	order := b.replay(tried)
	// Without ids, only the number of namesakes tells whether a write took effect.
	surplus := map[string]int{}
	for i := range a.ReadBack {
		surplus[a.ReadBack[i].Name]++
	}
	for _, item := range order {
		surplus[b.name(item)]--
	}
	for i := range tried {
		s, accepted := &tried[i], i < a.Accepted
		switch s.Op {
		case target.Create:
			b.created(s.Item, !accepted && a.Next == Unsure, a.WasRead && surplus[b.name(s.Item)] >= 0 || !a.WasRead && accepted)
		case target.Edit:
			b.edited(s, accepted)
		case target.Delete:
			b.deleted(s.Item, a.WasRead && surplus[b.name(s.Item)] <= 0 || !a.WasRead && accepted)
		case target.Move, target.Reorder, target.Commit:
		}
	}
	if a.WasRead {
		b.noteStored(order, a.ReadBack)
	}
	return b.close(order)
}

// book is the records while writes are entered.
type book struct {
	*engine.Plan
	records []*state.Record          // by item
	holder  map[state.Key]index.Item // the item that has each key
	renamed map[index.Item]string
	ids     map[index.Item]string
	places  map[state.Key]state.Place
}

// open starts from the records whose items the plan's read found.
func open(p *engine.Plan) *book {
	b := &book{Plan: p, records: make([]*state.Record, len(p.Items)), holder: map[state.Key]index.Item{}, renamed: map[index.Item]string{}}
	for item := range p.LiveItems() {
		if was := p.RecordOf(item); was != nil {
			record := *was
			record.ID, record.UID = p.Live[item].ID, p.Live[item].UID
			record.Close(state.Creating, state.Deleting)
			b.records[item], b.holder[record.Key] = &record, item
		}
	}
	return b
}

// replay returns the order that some steps leave, and notes the names that they give.
func (b *book) replay(steps []engine.Step) []index.Item {
	order, all := slices.Clone(b.Old), len(steps) == len(b.Steps)
	for i := range steps {
		s := &steps[i]
		if s.Op == target.Create || s.Op == target.Edit && s.Purpose != engine.FreeName {
			b.renamed[s.Item] = b.Program.Model.Name(b.Items[s.Item].Value)
		}
		if !all {
			order = s.Applied(order)
		}
	}
	if all {
		return b.Wanted
	}
	return order
}

func (b *book) name(item index.Item) string {
	if name, renamed := b.renamed[item]; renamed {
		return name
	}
	return b.Items[item].Listed.Name
}

// close returns the records, with those of earlier creates that may still land.
func (b *book) close(order []index.Item) []state.Record {
	records := b.inOrder(order)
	found := make([]bool, len(b.Records))
	for item := range b.LiveItems() {
		if r := b.Items[item].Record; r != index.None {
			found[r] = true
		}
	}
	for i, r := range b.Records {
		if _, held := b.holder[r.Key]; r.Has(state.Creating) && !found[i] && !held && !b.OtherEndpoint {
			records = append(records, r)
		}
	}
	return records
}

// inOrder lists the records of the items in an order, and then the rest. It notes
// where each item stands, if there are no ids to know it by.
func (b *book) inOrder(order []index.Item) []state.Record {
	m := b.Program.Model
	records, left := make([]state.Record, 0, len(b.ItemOf)), slices.Clone(b.records)
	count, joins := map[string]int{}, false
	for _, item := range order {
		r, nth := left[item], 0
		if m.NoIDs {
			name := m.Fold(b.name(item))
			nth = count[name]
			count[name]++
		}
		if r != nil {
			r.Nth, r.Joins, left[item] = nth, joins, nil
			records = append(records, *r)
		}
		joins = r != nil && m.NoIDs
	}
	for _, r := range left {
		if r != nil {
			r.Nth, r.Joins = 0, false
			records = append(records, *r)
		}
	}
	return records
}
