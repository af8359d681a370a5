package ledger

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// record returns the record of an item, making one without a key if need be.
func (b *book) record(item index.Item) *state.Record {
	if b.records[item] == nil {
		listed := b.Items[item].Listed
		r := &state.Record{
			Key: state.Key{Partition: listed.Partition}, ID: listed.ID, UID: listed.UID, Secret: b.HasSecret,
			Value: b.Program.Model.Brief(b.FinalValue(item)),
		}
		if !b.IsLive(item) {
			r.ID = b.ids[item]
			r.Open(state.Intent{Kind: state.Created})
		}
		b.records[item] = r
	}
	return b.records[item]
}

// claim gives an item the key that it is declared with. An older item of that key
// keeps a record without one, and so awaits deletion.
func (b *book) claim(item index.Item) *state.Record {
	declared, known := b.DeclaredAs(item), b.records[item] != nil
	if other, held := b.holder[declared.Key]; held && other != item && b.records[other] != nil && b.records[other].Key == declared.Key {
		b.records[other].Key.Key = ""
	}
	r := b.record(item)
	if !known {
		r.Value, r.Secret = declared.Value, false
	}
	r.Key, r.Secret, b.holder[declared.Key] = declared.Key, r.Secret || declared.Secret, item
	return r
}

// claimNew is claim for an item that has not been seen in its place yet.
func (b *book) claimNew(item index.Item, unanswered bool) {
	r := b.claim(item)
	r.Close(state.Creating, state.Placing)
	if unanswered {
		r.Open(state.Intent{Kind: state.Creating})
	}
	if place := b.places[r.Key]; place != (state.Place{}) {
		r.Open(state.Intent{Kind: state.Placing, Place: place})
	}
}

func (b *book) created(i index.Item, unanswered, tookEffect bool) {
	item := &b.Items[i]
	if b.WillOwn(i) {
		b.claimNew(i, unanswered)
	} else if item.StandsIn != index.None {
		b.record(i)
	}
	if item.Replaces != index.None && tookEffect && !b.AtOnce() {
		// The original must go even if it was never ours, now that it has a copy.
		b.record(item.Replaces).Key.Key = ""
	}
}

func (b *book) edited(s *engine.Step, accepted bool) {
	if s.Purpose == engine.FreeName {
		if r := b.records[s.Item]; r != nil {
			m := b.Program.Model
			r.Open(state.Intent{Kind: state.Edited, Value: m.Overlay(r.Value, value.Object{m.NameField: s.TempName}, []string{m.NameField})})
		}
		return
	}
	r, v := b.claim(s.Item), b.DeclaredAs(s.Item).Value
	if !accepted {
		r.Open(state.Intent{Kind: state.Editing, Value: v})
		return
	}
	for _, former := range append(r.Values(state.Editing), r.Value) {
		r.Open(state.Intent{Kind: state.Edited, Value: former})
	}
	r.Close(state.Editing)
	r.Value = v
}

func (b *book) deleted(item index.Item, tookEffect bool) {
	if taker := b.Items[item].Taker; taker != index.None {
		// It went before its replacement came, whose place must not be forgotten.
		if next := b.ItemOf[taker]; b.WillOwn(next) && b.records[next] == nil {
			b.claimNew(next, true)
		}
	}
	switch r := b.records[item]; {
	case r == nil:
	case !b.Program.Model.NoIDs:
		r.Open(state.Intent{Kind: state.Deleting})
	case tookEffect:
		b.records[item] = nil
	}
}

// noteStored records the form in which new items read back, if it is not the
// declared one. A later run would not know them otherwise, and make them again.
func (b *book) noteStored(order []index.Item, readBack []target.Item) {
	m := b.Program.Model
	if len(readBack) != len(order) {
		return
	}
	for at, item := range order {
		r, found := b.records[item], &readBack[at]
		if r == nil || b.IsLive(item) || !b.WillOwn(item) || len(m.Changed(r.Value, found.Value, nil)) == 0 {
			continue
		}
		if r.ID != "" && r.ID == found.ID || r.ID == "" && m.Unproven && m.Contains(found.Value, r.Value) {
			r.Stored = m.Brief(found.Value)
		}
	}
}
