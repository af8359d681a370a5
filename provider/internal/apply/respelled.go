package apply

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// spellings returns what a target with Content.Respells must know of a job that writes.
func spellings(j Job) target.Spellings {
	if !j.Program.Model.Respells {
		return target.Spellings{}
	}
	s := target.Spellings{MayWrite: true}
	name := func(ref *match.Ref) {
		if ref != nil && ref.Name != "" {
			s.Names = append(s.Names, ref.Name)
		}
	}
	name(j.Program.Anchor())
	for i := range j.Program.Declared {
		name(j.Program.Declared[i].Ref)
	}
	for _, v := range j.Others.Values() {
		s.Others = append(s.Others, target.Spelling{Value: v})
	}
	for _, r := range j.Records {
		if r.Value == nil {
			continue
		}
		s.Others = append(s.Others, target.Spelling{Value: r.Value, Form: r.Form})
		for _, v := range r.Contents()[1:] {
			s.Others = append(s.Others, target.Spelling{Value: v})
		}
	}
	return s
}

// rebind gives records the identities that their items have after a write with
// Order.MoveRemakes. An item that was made, or made again, is one whose id is new.
// By content alone, an older copy that is someone else's could be taken for it.
func rebind(records []state.Record, before, after []target.Item) {
	was, is, made := map[string]bool{}, map[string]*target.Item{}, map[string][]*target.Item{}
	for i := range before {
		was[before[i].ID] = true
	}
	for i := range after {
		item := &after[i]
		is[item.ID] = item
		if !was[item.ID] {
			content := value.Canonical(item.Value)
			made[content] = append(made[content], item)
		}
	}
	for i := range records {
		r := &records[i]
		if item := is[r.ID]; item != nil {
			if value.Equal(item.Value, r.Value) {
				r.UID = item.UID
			}
			continue
		}
		if content := value.Canonical(r.Value); len(made[content]) > 0 && !r.Has(state.Deleting) {
			r.ID, r.UID, made[content] = made[content][0].ID, made[content][0].UID, made[content][1:]
		}
	}
}
