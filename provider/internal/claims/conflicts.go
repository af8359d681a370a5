package claims

import (
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
)

func (r *realm) conflicts(owner string) (faults []error) {
	others := r.others(owner)
	if len(others) == 0 {
		return nil
	}
	w := r.claims[owner].read(r.names)
	for _, other := range others {
		// In the order of their names, so that it reads the same whichever came second.
		a, b := w, other
		if a.ID > b.ID {
			a, b = b, a
		}
		for _, fault := range []error{sameItem(a, b), removes(a, b), removes(b, a), sorts(a, b), sorts(b, a)} {
			if fault != nil {
				faults = append(faults, fmt.Errorf("%s and %s conflict: %w", a.Label, b.Label, fault))
				break
			}
		}
	}
	if len(faults) == 0 {
		if fault := contradiction(append(others, w), w); fault != nil {
			faults = append(faults, fault)
		}
	}
	return faults
}

// label is masked if the item is a secret to either.
func label(id identity, wishes ...*wish) (label string) {
	for _, w := range wishes {
		if i, ok := w.declared[id]; ok && w.p.Hidden(i) {
			return w.labels[id] + " of " + w.Label
		}
		if label == "" {
			label = w.labels[id]
		}
	}
	return label
}

func sameItem(a, b *wish) error {
	for _, id := range a.items {
		if a.owns(id) && b.owns(id) {
			return fmt.Errorf("both own %s; give it a value in one, and a ref or nothing in the other", label(id, a, b))
		}
	}
	return nil
}

// removes finds an item of b that a, being authoritative, would delete.
func removes(a, b *wish) error {
	if !a.p.Authoritative || a.unsure {
		return nil
	}
	for _, id := range slices.Concat(b.items, b.order) {
		_, declared := a.declared[id]
		if declared || id.kind == anEnd || id.kind == byID && b.unsure || a.p.Model.Partitions != nil && !a.p.Model.Partitions.Holds(id.text) {
			continue
		}
		return fmt.Errorf("%s is authoritative and would delete %s, which %s declares; add it to %[1]s as a ref, move it there, or leave authoritative out",
			a.Label, label(id, b), b.Label)
	}
	return nil
}

// sorts finds a wish of b that a, sorting the whole list, would undo.
func sorts(a, b *wish) error {
	if !a.p.SortsForeign() {
		return nil
	}
	fault := func(what string) error {
		return fmt.Errorf("%s sorts the whole list by %s, which undoes %s; give %s order: ignore, or leave includeForeign out", a.Label, a.p.SortBy.Field, what, b.Label)
	}
	switch by := b.p.SortBy; {
	case b.p.IgnoreOrder:
		return nil
	case b.p.Position() != plan.Anywhere && len(b.order) > 0:
		return fault("the placement of " + label(b.order[slices.IndexFunc(b.order, func(id identity) bool { return id.kind != anEnd })], b))
	case by != nil && (by.Field != a.p.SortBy.Field || by.Descending != a.p.SortBy.Descending) && (by.IncludeForeign || len(b.items) > 1):
		return fault("the sort by " + by.Field)
	}
	var above identity
	for _, i := range a.p.Sort(b.p.Declared) {
		id := b.items[i]
		if at, ok := b.place[id]; ok {
			if was, ok := b.place[above]; ok && was > at {
				return fault(fmt.Sprintf("%s before %s", label(id, b), label(above, b)))
			}
			above = id
		}
	}
	return nil
}
