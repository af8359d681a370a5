// Package state is what a Collection remembers between runs: a record of each item
// that it owns, and the formats in which those are stored.
//
// A settled record says which item is ours, and what it held when a read last
// agreed with the program. A write whose outcome is still open adds an intent to the
// record. A run can stop at any write, so the intents must cover every way in which
// that write may have ended:
//
//	after                                  the record gains   and loses it when
//	a create with no answer                Creating           a read finds the item
//	a create that is not yet in its place  Placing            the list is as wanted
//	an edit with no answer                 Editing            the edit is answered, or the list is as wanted
//	an edit that was accepted              Edited             the list is as wanted
//	a delete                               Deleting           a read finds the item; if none does, the record goes
//
// Package ledger makes these transitions.
package state

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Key identifies a declared item, and its record.
type Key struct {
	Partition string
	Key       string
}

// Record says that an item is owned.
type Record struct {
	Key     // empty for an item that only awaits deletion
	ID, UID string
	// Value is what was declared when the item was last known to agree.
	Value value.Object
	// Stored is how a new item read back, if that was not as declared.
	Stored value.Object
	// Where there are no ids, records are in the order of their items. Nth counts
	// the namesakes above this one, and Joins says that it touches the one before.
	Nth    int
	Joins  bool
	Secret bool

	Intents []Intent
}

// Intent is a write whose outcome has not been verified.
type Intent struct {
	Kind  IntentKind
	Value value.Object // with Editing, what was sent; with Edited, what the item held before
	Place Place        // with Placing, where the item belongs
}

// IntentKind is one row of the table in the package comment.
type IntentKind uint8

// The kinds.
const (
	Creating IntentKind = iota
	// Created marks an id that the server gave out in this very run, so that no
	// other item can have it yet. It is never stored.
	Created
	Placing
	Editing
	Edited
	Deleting
)

// Place names the foreign items directly above and below, by id or else by content.
type Place struct{ Under, Over string }

// Has reports whether an intent of some kind is open.
func (r *Record) Has(kind IntentKind) bool {
	return slices.ContainsFunc(r.Intents, func(i Intent) bool { return i.Kind == kind })
}

// Values returns the values of the intents of one kind, oldest first.
func (r *Record) Values(kind IntentKind) (values []value.Object) {
	for _, i := range r.Intents {
		if i.Kind == kind {
			values = append(values, i.Value)
		}
	}
	return values
}

// Place returns where the item belongs, if it may still be where it landed.
func (r *Record) Place() (Place, bool) {
	for _, i := range r.Intents {
		if i.Kind == Placing {
			return i.Place, true
		}
	}
	return Place{}, false
}

// Open adds an intent, unless the record has an equal one. Copies of the record are not affected.
func (r *Record) Open(intent Intent) {
	isEqual := func(i Intent) bool {
		return i.Kind == intent.Kind && i.Place == intent.Place && value.Equal(i.Value, intent.Value)
	}
	if !slices.ContainsFunc(r.Intents, isEqual) {
		r.Intents = append(slices.Clip(r.Intents), intent)
	}
}

// Close removes the intents of some kinds. Copies of the record are not affected.
func (r *Record) Close(kinds ...IntentKind) {
	r.Intents = slices.DeleteFunc(slices.Clone(r.Intents), func(i Intent) bool { return slices.Contains(kinds, i.Kind) })
}

// Contents returns all that the item may hold, the most likely first.
func (r *Record) Contents() []value.Object {
	all := []value.Object{r.Value}
	if len(r.Intents) > 0 {
		all = slices.Concat(all, r.Values(Editing), r.Values(Edited))
	}
	if r.Stored != nil {
		all = append(all, r.Stored)
	}
	return all
}
