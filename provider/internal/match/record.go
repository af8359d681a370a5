package match

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"

// Key identifies a declared item, and its record.
type Key struct {
	Partition string `json:"scope,omitempty"`
	Key       string `json:"key,omitempty"`
}

// Ref names an item that someone else made, by name or by id.
type Ref struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// Declared is one item of the program, in one scope.
type Declared struct {
	Key
	Name  string
	Value value.Object // normalized; nil for a ref
	Ref   *Ref
	// Unknown lists the top-level fields that a preview does not know in full.
	Unknown []string

	Label  string // what messages call it
	Secret bool   // some part of it is secret
}

// Record says that an item is owned. Its JSON is part of the state format.
type Record struct {
	Key        // empty for an item that only awaits deletion
	ID  string `json:"id,omitempty"`
	UID string `json:"uid,omitempty"`
	// Value is what was declared when the item was last known to agree.
	Value value.Object `json:"value"`
	// Where there are no ids, records are in the order of their items. Nth counts
	// the namesakes above this one, and Joins says that it touches the one before.
	Nth    int  `json:"nth,omitempty"`
	Joins  bool `json:"joins,omitempty"`
	Secret bool `json:"secret,omitempty"`

	// The rest is set only while a run is unfinished.

	// Tried holds the values of edits whose outcome is unknown.
	Tried []value.Object `json:"tried,omitempty"`
	// Former holds the values from before edits that are not yet verified.
	Former []value.Object `json:"former,omitempty"`
	// Stored is how a new item read back, if that was not as declared.
	Stored value.Object `json:"stored,omitempty"`
	// Pending marks a create whose outcome is unknown.
	Pending bool `json:"pending,omitempty"`
	// Place is where an item belongs that may still be where it landed.
	Place Place `json:"place,omitzero"`
	// Deleting marks an item that may be gone, so that no namesake is taken for it.
	Deleting bool `json:"deleting,omitempty"`
	// Fresh marks an id that the server gave out in this very run.
	Fresh bool `json:"-"`
}

// Place names the foreign items directly above and below, by id or else by name.
type Place struct {
	Under string `json:"under,omitempty"`
	Over  string `json:"over,omitempty"`
}

// contents returns what the item may hold, the most likely first.
func (r *Record) contents() []value.Object {
	all := append(append([]value.Object{r.Value}, r.Tried...), r.Former...)
	if r.Stored != nil {
		all = append(all, r.Stored)
	}
	return all
}
