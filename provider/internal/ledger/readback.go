package ledger

import (
	"cmp"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// confirm enters what a read after the writes shows of them. order is the list that the
// writes should have left, and inPlace the items of the read if it is that list.
func (b *book) confirm(order []index.Item, inPlace []*target.Item, readBack []target.Item) {
	found := make([]*target.Item, len(b.Items))
	for at, listed := range inPlace {
		found[order[at]] = listed
	}
	byID := map[string]*target.Item{}
	for i := range readBack {
		if readBack[i].ID != "" {
			byID[readBack[i].ID] = &readBack[i]
		}
	}
	for _, item := range b.written {
		r := b.records[item]
		if r.ID != "" && !b.Program.Model.MoveRemakes {
			found[item] = byID[r.ID]
		}
		if found[item] != nil {
			b.noteStored(r, found[item], b.IsLive(item))
		}
	}
	if inPlace == nil {
		return
	}
	// No copy is still on its way, and what was deleted is gone.
	for _, r := range b.copies {
		r.Close(state.Creating)
	}
	for item := range b.removed {
		if b.HasPlace(b.Items[item].Listed.Value) {
			b.records[item] = nil
			delete(b.copies, item)
		}
	}
}

// inPlace returns the items of a read that have a place, if they are the ones expected in
// those places, and else nil. A new item is known in no other way if it has no id yet.
func (b *book) inPlace(order []index.Item, readBack []target.Item) []*target.Item {
	placed := make([]*target.Item, 0, len(order))
	for i := range readBack {
		if b.HasPlace(readBack[i].Value) {
			placed = append(placed, &readBack[i])
		}
	}
	if !slices.EqualFunc(order, placed, b.mayBe) {
		return nil
	}
	return placed
}

// mayBe reports whether an item of the read is the one that should stand in its place.
func (b *book) mayBe(item index.Item, listed *target.Item) bool {
	m, id := b.Program.Model, cmp.Or(b.Items[item].Listed.ID, b.ids[item])
	switch sent := b.Items[item].Value; {
	case id != "" && !m.MoveRemakes:
		return id == listed.ID
	case b.IsLive(item) && b.Live[item].Name == listed.Name:
		return true
	default:
		return sent != nil && m.Resembles(sent, listed)
	}
}

// noteStored records the form in which an item reads back, if it is not the one that was
// sent. A later read would not know the item otherwise, and it would be made again.
func (b *book) noteStored(r *state.Record, listed *target.Item, edited bool) {
	m := b.Program.Model
	holds := func(v value.Object) bool { return len(m.Changed(v, listed.Value, nil)) == 0 }
	r.Close(state.Creating)
	r.ID, r.UID = listed.ID, listed.UID
	switch respelt := match.Respelt(r.Value, listed.Value); {
	case holds(r.Value):
		r.Stored = nil
	case holds(respelt):
		r.Stored = respelt
	case edited && slices.ContainsFunc(r.Contents(), holds):
		// The edit does not show, or not yet.
	default:
		r.Stored = m.Brief(listed.Value)
	}
}
