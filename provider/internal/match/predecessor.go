package match

import (
	"maps"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
)

// history returns the record that tells which fields were declared for a live item,
// or nil. r is the item's own record, or nil.
//
// A resource may replace one that saw the same item from another side. Until its own
// edit has been accepted, the fields that only its predecessor declared are still to
// be reset. The predecessor's record never proves ownership.
func (m *matcher) history(live index.Item, r *state.Record) *state.Record {
	former := m.Predecessor[m.Live[live].ID]
	if former == nil || r != nil && !r.Has(state.Editing) {
		return r
	}
	// The fields that name the ends of the item differ between the sides.
	declared := maps.Clone(former.Value)
	maps.DeleteFunc(declared, func(name string, _ any) bool { return m.Fields[name].Immutable })
	if r == nil {
		return &state.Record{Value: declared}
	}
	both := *r
	both.Open(state.Intent{Kind: state.Editing, Value: declared})
	return &both
}
