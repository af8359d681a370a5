package claims

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
)

// An item changes owner in two steps, in either order and perhaps in two processes:
// the old owner leaves it, and the new one adopts it. If the new one fails, one of
// the two must still have the item in its state.
//
// So the old owner notes what it releases and then looks for a failure, and the new one
// notes its failure and then looks for what was released. At least one of them sees the
// other's note. If it is the old owner, that fails too and keeps its state. If it is
// the new one, that records the item.

// Handover sorts the items that a plan leaves to other resources. One that goes to a
// resource which this provider is about to update is in none of the lists.
type Handover struct {
	// Adopted is those that were adopted through another provider, or at another address.
	Adopted []index.Item
	// Awaited is those whose new owner has yet to be reached.
	Awaited []index.Item
	// Stranded is those whose new owner has failed.
	Stranded []index.Item
}

// Release notes the items that a plan hands over, and tells what becomes of them.
func (r *Registry) Release(owner string, others Others, p *engine.Plan) (h Handover) {
	items := changed(p, engine.HandOver)
	if len(items) == 0 {
		return h
	}
	m := p.Program.Model
	all, list := aliasesOf(m, others.records, p.Live), listOf(m)
	note := runfile.Note{Event: runfile.Released, Owner: runfile.Sum(owner), List: list}
	for _, item := range items {
		note.Items = append(note.Items, all[item].name)
	}
	r.run.Add(note)
	failed, adopted := itemsOf(r.run, runfile.Failed, samePlace(m)), itemsOf(r.run, runfile.Adopted, list.MayBe)
	earlier := itemsOf(r.run, runfile.AdoptedEarlier, list.MayBe)
	checked := others.resolveChecked(p.Live, func() []aliases { return all })
	for _, item := range items {
		switch {
		case failed.has(all[item]):
			h.Stranded = append(h.Stranded, item)
		case checked.Wants[item].Owned:
		case adopted.has(all[item]), earlier.has(all[item]):
			h.Adopted = append(h.Adopted, item)
		default:
			h.Awaited = append(h.Awaited, item)
		}
	}
	return h
}

// Heirs returns the resources, of those that this provider has checked, to which a plan hands items over.
func (o Others) Heirs(p *engine.Plan) (heirs []Claim) {
	items := changed(p, engine.HandOver)
	for _, w := range o.demands {
		identities := w.identifyLive(o.reader, p.Live)
		if slices.ContainsFunc(items, func(item index.Item) bool { return w.owns(identities[item]) }) {
			heirs = append(heirs, w.Claim)
		}
	}
	return heirs
}

// HaveFailOn reports whether one of them sets `failOn`.
func (o Others) HaveFailOn() bool {
	return slices.ContainsFunc(o.demands, func(w *demand) bool { return len(w.FailOn) > 0 })
}

// Adopt notes the items that a plan has adopted, so that no Delete of this run removes them.
func (r *Registry) Adopt(owner Owner, p *engine.Plan) {
	items := changed(p, engine.Adopt)
	if len(items) == 0 {
		return
	}
	w := &demand{Claim: Of(owner, p.Program)}
	note := runfile.Note{Event: runfile.Adopted, Owner: runfile.Sum(owner.ID), List: listOf(w.Model)}
	for _, item := range items {
		id := w.identify(&w.Items[p.Items[item].Taker], nil)
		a := aliasesOfItem(id, &p.Live[item])
		note.Items = append(note.Items, a.name, a.text)
		if id.kind == byContent {
			// Where there is a name, the id is left out: unrelated lists give out the same ones.
			note.Items = append(note.Items, a.id)
		}
	}
	r.run.Add(note)
}

// Recall notes the items that an owner adopted in earlier runs. If such a run stopped
// before it deleted their former owner, that Delete comes in this one, and must leave them.
func (r *Registry) Recall(owner string, m *match.Model, records []state.Record) {
	w := &demand{Claim: Claim{Model: m}}
	note := runfile.Note{Event: runfile.AdoptedEarlier, Owner: runfile.Sum(owner), List: listOf(m)}
	for i := range records {
		if records[i].Adopted && records[i].Owns() {
			d := declarationOf(m, &records[i])
			note.Items = append(note.Items, w.identify(&d, nil).hash())
		}
	}
	if len(note.Items) > 0 {
		r.run.Add(note)
	}
}

// Fail notes that a create or update has failed. It returns the declared items that
// another resource has already left to this one.
func (r *Registry) Fail(c Claim) (handed []index.Declared) {
	w := &demand{Claim: c}
	note := runfile.Note{Event: runfile.Failed, Owner: runfile.Sum(c.ID), List: listOf(c.Model), Items: make([]runfile.Hash, len(c.Items))}
	for i := range c.Items {
		if d := &c.Items[i]; d.Ref == nil {
			note.Items[i] = w.identify(d, nil).hash()
		}
	}
	if c.Model.Partitions != nil {
		for _, partition := range c.Model.Partitions.All() {
			note.Partitions = append(note.Partitions, runfile.Sum(partition))
		}
	}
	r.run.Add(note)
	released := itemsOf(r.run, runfile.Released, samePlace(c.Model))
	for i, name := range note.Items {
		if released.has(aliases{name: name}) {
			handed = append(handed, index.Declared(i))
		}
	}
	return handed
}

// FailedOn reports whether a create or update of this run has failed on a list. A list
// at another address counts if it may be this one, and the resource that failed there
// declares one of the recorded items. Of partitioned lists, only shared partitions and items count.
func (r *Registry) FailedOn(m *match.Model, records []state.Record) bool {
	list, w := listOf(m), &demand{Claim: Claim{Model: m}}
	return slices.ContainsFunc(r.run.Notes(runfile.Failed), func(n runfile.Note) bool {
		if m.Partitions == nil && n.List.Place == list.Place {
			return true
		}
		if !list.MayBe(n.List) {
			return false
		}
		// Another view of the same lines gives them other names.
		if m.View != nil && n.List.Store == list.Store {
			return true
		}
		declared := placesOf(n.Items)
		return slices.ContainsFunc(records, func(record state.Record) bool {
			d := declarationOf(m, &record)
			return declared.has(aliases{name: w.identify(&d, nil).hash()}) || slices.Contains(n.Partitions, runfile.Sum(record.Partition))
		})
	})
}

func changed(p *engine.Plan, kind engine.ChangeKind) (items []index.Item) {
	for _, c := range p.Changes {
		if c.Kind == kind {
			items = append(items, c.Item)
		}
	}
	return items
}
