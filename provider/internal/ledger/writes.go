package ledger

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// record returns the record of an item of ours, making one without a key if need be.
func (b *book) record(item index.Item) *state.Record {
	if b.records[item] == nil {
		m, listed := b.Program.Model, b.Items[item].Listed
		r := &state.Record{Key: state.Key{Partition: listed.Partition}, Secret: b.HasSecret, Value: m.Brief(b.FinalValue(item))}
		switch {
		case b.IsLive(item):
			r.ID, r.UID = listed.ID, listed.UID
		case m.Partitions != nil:
			r.ID = m.Partitions.ItemID(listed.Partition, listed.Name)
		default:
			r.ID = b.ids[item]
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
		r.Value, r.Secret, r.Rank, r.Adopted = declared.Value, false, int(b.Items[item].Declared), b.IsLive(item)
	}
	r.Key, r.Secret, b.holder[declared.Key] = declared.Key, r.Secret || declared.Secret, item
	return r
}

// claimNew is claim for an item that no read has shown yet.
func (b *book) claimNew(item index.Item) {
	r := b.claim(item)
	r.Open(state.Intent{Kind: state.Creating})
	if place := b.places[r.Key]; place != (state.Place{}) {
		r.Open(state.Intent{Kind: state.Placing, Place: place})
	}
}

func (b *book) created(i index.Item, order []index.Item, tookEffect bool) {
	item := &b.Items[i]
	if b.WillOwn(i) {
		b.claimNew(i)
	} else if item.StandsIn != index.None {
		b.record(i).Open(state.Intent{Kind: state.Creating})
	}
	if r := b.records[i]; r != nil {
		r.Open(state.Intent{Kind: state.ThisRun})
		b.written = append(b.written, i)
	}
	switch original := item.Replaces; {
	case original == index.None || b.AtOnce():
	case !b.WillOwn(i):
		// The original of a ref that we have given up is no longer ours either.
		b.records[original] = nil
		b.copied(original, order, 0)
	case b.records[original] != nil:
		b.records[original].Key.Key = ""
	case tookEffect:
		b.copied(original, order, 1)
	}
}

// copied notes that a foreign item must go if its copy has come. The record does not
// make it ours. It says how many identical items must remain: as many as there were,
// less those that we adopt.
func (b *book) copied(original index.Item, order []index.Item, adopted int) {
	m, listed := b.Program.Model, &b.Live[original]
	r := &state.Record{
		Key: state.Key{Partition: listed.Partition}, ID: listed.ID, Hash: m.Hash(listed.Value), Twins: -adopted,
		Intents: []state.Intent{{Kind: state.Creating}, {Kind: state.ThisRun}},
	}
	isIdentical := func(i index.Item) bool {
		return b.records[i] == nil && b.Items[i].Listed.Name == listed.Name && m.Hash(b.FinalValue(i)) == r.Hash
	}
	for i := range b.LiveItems() {
		if isIdentical(i) && (b.Items[i].Record == index.None || i == original) {
			r.Twins++
		}
	}
	for _, i := range order[:max(slices.Index(order, original), 0)] {
		if isIdentical(i) {
			r.Nth++
		}
	}
	b.copies[original] = r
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
	r.Open(state.Intent{Kind: state.ThisRun})
	if !accepted {
		r.Open(state.Intent{Kind: state.Editing, Value: v})
		return
	}
	for _, former := range append(r.Values(state.Editing), r.Value) {
		r.Open(state.Intent{Kind: state.Edited, Value: former})
	}
	r.Close(state.Editing)
	r.Value = v
	b.written = append(b.written, s.Item)
}

func (b *book) deleted(item index.Item) {
	if taker := b.Items[item].Taker; taker != index.None {
		// It went before its replacement came, whose place must not be forgotten.
		if next := b.ItemOf[taker]; b.WillOwn(next) && b.records[next] == nil {
			b.claimNew(next)
		}
	}
	if r := b.records[item]; r != nil {
		r.Open(state.Intent{Kind: state.Deleting})
	}
	b.removed[item] = true
}
