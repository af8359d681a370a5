package claims

import (
	"slices"
	"sync"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Others is what the other resources wanted of a list at one moment. Its zero value
// says that there are none.
type Others struct {
	// demands are those that this provider has checked. noted are the others: those
	// of other providers, and those that only the preview has seen so far.
	demands []*demand
	noted   []runfile.Note
	// adopted, for a Delete, is what this run has adopted in any list that may be this one.
	adopted []runfile.Note
	// finished tells of the resources whose update of this list is over.
	finished []runfile.Note
	// taken is what this run has adopted in this very list.
	taken  places
	secret bool

	reader      *match.Model   // of the target that reads the list
	records     []state.Record // of the resource that reads it
	replacement string         // the owner whose refs count as owned
}

// Others returns what all owners but one want of a list. The records are that owner's.
func (r *Registry) Others(owner string, m *match.Model, records []state.Record) Others {
	return r.others(owner, Others{reader: m, records: records})
}

// Survivors is Others for an owner that is being deleted. If it has claimed the list
// anew, that is its replacement, whose refs are items that it gives up.
func (r *Registry) Survivors(owner string, m *match.Model, records []state.Record) Others {
	// What the owner itself adopted earlier is its own to delete, when it is replaced.
	earlier := slices.DeleteFunc(notesOn(r.run, runfile.AdoptedEarlier, listOf(m).MayBe), func(n runfile.Note) bool { return n.Owner == runfile.Sum(owner) })
	adopted := append(notesOn(r.run, runfile.Adopted, listOf(m).MayBe), earlier...)
	o := r.others("", Others{reader: m, records: records, replacement: owner, adopted: adopted})
	if !r.run.HasPhases() {
		// A claim may be left from a plan that is not being carried out: before it destroys
		// every resource, Terraform makes a plan in which they all stay.
		o.noted = nil
	}
	return o
}

func (r *Registry) others(but string, o Others) Others {
	notes := latestClaims(r.run)
	o.finished = notesOn(r.run, runfile.Finished, samePlace(o.reader))
	o.taken = itemsOf(r.run, runfile.Adopted, samePlace(o.reader))
	r.mu.Lock()
	defer r.mu.Unlock()
	o.demands = append(r.list(o.reader).others(but), r.views(but, o.reader)...)
	o.noted = r.unchecked(notes, but, o.reader)
	store := storeOf(o.reader)
	o.secret = slices.ContainsFunc(notes, func(n runfile.Note) bool {
		return n.Claim.Secret && n.List.Store == store && n.Owner != runfile.Sum(but)
	})
	return o
}

// HasSecret reports whether one of them keeps a secret in the same list or file.
func (o Others) HasSecret() bool { return o.secret }

// Values returns the values that they declare.
func (o Others) Values() (values []value.Object) {
	for _, w := range o.demands {
		for i := range w.Items {
			if w.Items[i].Ref == nil && (w.Model.View == nil || w.Model.Address == o.reader.Address) {
				values = append(values, w.Items[i].Value)
			}
		}
	}
	return values
}

// Resolve says what they want of each item of one read.
func (o Others) Resolve(live []target.Item) engine.Neighbours {
	if len(o.demands) == 0 && len(o.noted) == 0 && len(o.adopted) == 0 {
		return engine.Neighbours{Secret: o.secret}
	}
	all := sync.OnceValue(func() []aliases { return aliasesOf(o.reader, o.records, live) })
	n := o.resolveChecked(live, all)
	for _, note := range o.noted {
		owned, needed, order := placesOf(note.Items), placesOf(note.Claim.Needs), placesOf(note.Claim.Order)
		isReplacement := note.Owner == runfile.Sum(o.replacement)
		notHeld := o.notHeld(note.Owner, note.Claim.Block, all)
		for i, item := range all() {
			want := &n.Wants[i]
			want.Owned = want.Owned || owned.has(item) && (notHeld == nil || !notHeld[i]) || isReplacement && needed.has(item)
			if want.NeededBy == "" && (owned.has(item) || needed.has(item)) {
				want.NeededBy = "another resource of this program"
			}
			if at, placed := order.find(item); placed {
				placeAt(want, at, len(note.Claim.Order), note.Claim.Touching)
			}
		}
	}
	o.markWritten(n.Wants, all)
	o.markHeld(n.Wants, all)
	for _, note := range o.adopted {
		adopted, notHeld := placesOf(note.Items), o.notHeld(note.Owner, nil, all)
		for i, item := range all() {
			n.Wants[i].Owned = n.Wants[i].Owned || adopted.has(item) && (notHeld == nil || !notHeld[i])
		}
	}
	return n
}

// resolveChecked is Resolve for the resources that this provider has checked.
func (o Others) resolveChecked(live []target.Item, all func() []aliases) engine.Neighbours {
	n := engine.Neighbours{Wants: make([]engine.Want, len(live)), Secret: o.secret}
	for _, w := range o.demands {
		notHeld := o.notHeld(runfile.Sum(w.ID), w.block(), all)
		for i, id := range w.identifyLive(o.reader, live) {
			want := &n.Wants[i]
			_, declared := w.declared[id]
			want.Owned = want.Owned || w.owns(id) && (notHeld == nil || !notHeld[i]) || declared && !w.owns(id) && w.ID == o.replacement
			if _, named := w.labels[id]; named && want.NeededBy == "" {
				want.NeededBy = w.Label
			}
			if at, placed := w.place[id]; placed {
				placeAt(want, at, len(w.order), w.touching)
			}
		}
	}
	return n
}

// placeAt adds that an item has this place in the order that one resource wants.
func placeAt(want *engine.Want, at, length int, touching bool) {
	want.Ordered = want.Ordered || length > 1
	if touching {
		want.Glue.Above, want.Glue.Below = want.Glue.Above || at > 0, want.Glue.Below || at < length-1
	}
}

// identifyLive returns what a demand calls each live item.
func (w *demand) identifyLive(reader *match.Model, live []target.Item) []identity {
	m := w.Model
	if m.View != nil && m.Address != reader.Address {
		return w.identifyInView(live)
	}
	if m.Settings != reader.Settings {
		// Its own target may give the same items other names.
		live = slices.Clone(live)
		for i := range live {
			if !live[i].Opaque {
				live[i].Name = m.Name(live[i].Value)
			}
		}
	}
	var takers []index.Declared
	if w.byContent {
		takers = match.Takers(m, w.Items, live) // only the matcher can tell which item is which
	}
	identities := make([]identity, len(live))
	for i := range live {
		_, knownByID := w.labels[identity{byID, live[i].ID}]
		switch {
		case knownByID:
			identities[i] = identity{byID, live[i].ID}
		case m.Partitions != nil:
			identities[i] = identity{inPartition, live[i].ID}
		case takers != nil && takers[i] != index.None:
			identities[i] = w.identities[takers[i]]
		default:
			identities[i] = identity{byName, m.Fold(live[i].Name)}
		}
	}
	return identities
}
