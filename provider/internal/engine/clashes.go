package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// clash says that an item is to take a name or an id that another still holds.
type clash struct{ taker, holder index.Item }

// nameClashes finds the names that must be freed, and refuses those that will not be.
func (b *builder) nameClashes() (clashes []clash) {
	m := b.model
	if !m.UniqueNames {
		return nil
	}
	holders := make(map[state.Key]index.Item, len(b.Live))
	for i := range b.LiveItems() {
		holders[state.Key{Partition: b.Live[i].Partition, Key: m.Fold(b.Live[i].Name)}] = i
	}
	for i := range index.Item(len(b.Items)) {
		if b.Items[i].Value == nil {
			continue
		}
		name := m.Fold(m.Name(b.Items[i].Value))
		holder, held := holders[state.Key{Partition: b.Items[i].Listed.Partition, Key: name}]
		switch {
		case name == "" || !held || holder == i:
		case b.Items[holder].Doomed || b.Items[holder].Value != nil && m.Fold(m.Name(b.FinalValue(holder))) != name:
			clashes = append(clashes, clash{i, holder})
		default:
			b.refuse(NameTaken{i, holder})
		}
	}
	return clashes
}

// idClashes does the same for the items to be made that choose their ids.
func (b *builder) idClashes() (clashes []clash) {
	if b.model.IDField == "" {
		return nil
	}
	holders := make(map[string]index.Item, len(b.Items))
	for i := range b.LiveItems() {
		holders[b.Live[i].ID] = i
	}
	for i := b.LiveItems(); int(i) < len(b.Items); i++ {
		id := b.model.ChosenID(b.Items[i].Value)
		holder, held := holders[id]
		switch {
		case id == "" || !held:
		case b.Items[holder].Doomed:
			clashes = append(clashes, clash{i, holder})
		default:
			b.refuse(IDTaken{i, holder})
		}
		holders[id] = i
	}
	return clashes
}

// freeNames puts first an edit that renames each holder whose name is needed
// before it would give it up. A name decides no verdict, so that is safe.
func (b *builder) freeNames(clashes []clash, steps []Step) []Step {
	if len(clashes) == 0 || b.AtOnce() {
		return steps
	}
	when := map[index.Item]int{}
	for i, s := range steps {
		if s.Op != target.Move && s.Op != target.Reorder {
			when[s.Item] = i
		}
	}
	var first []Step
	for _, c := range clashes {
		if when[c.holder] > when[c.taker] {
			listed, at := b.Items[c.holder].Listed, slices.Index(b.Old, c.holder)
			first = append(first, Step{
				Op: target.Edit, Purpose: FreeName, Item: c.holder, From: at, To: at, After: index.None, Before: index.None,
				Priority: listed.Priority, TempName: "renaming-" + tag(listed.ID+listed.Name),
			})
		}
	}
	return append(first, steps...)
}
