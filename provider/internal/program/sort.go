package program

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// SortBy orders items by a field.
type SortBy struct {
	Field          string `json:"field"`
	Descending     bool   `json:"descending"`
	IncludeForeign bool   `json:"includeForeign"`
}

// Sorter is a SortBy that has been checked against its target.
type Sorter struct {
	SortBy
	path  value.Path
	model *match.Model
}

func (p *Program) checkSort(faults *diag.List) {
	s := p.SortBy
	if s == nil {
		return
	}
	path, err := value.ParsePath(s.Field)
	if err != nil {
		faults.At("sortBy.field", "%w", err)
	}
	p.Sorter = &Sorter{*s, path, p.Model}
	faults.If(p.Model.Ordering == target.Unordered, "sortBy", "this target has no order; leave [[sortBy]] out")
	faults.If(p.IgnoreOrder, "sortBy", "with [[order]]: ignore nothing is moved; leave one of them out")
	faults.If(s.IncludeForeign && p.Authoritative, "sortBy.includeForeign", "[[authoritative]] deletes foreign items instead; leave one of them out")
	faults.If(s.IncludeForeign && p.Position() != plan.Anywhere, "sortBy.includeForeign", "it orders the whole list; leave [[placement]] out")
}

// SortKey is an item's value of the field to sort by.
type SortKey struct {
	class  int
	number float64
	text   string
}

// The classes of sort keys, in ascending order.
const (
	aNumber = iota
	aText
	unassigned // the server has yet to choose, and its ids grow
	noField    // last in either direction
)

// Key returns the sort key of an item. isNew says that it has yet to be made.
func (s *Sorter) Key(v value.Object, name string, isNew bool) SortKey {
	field := s.path.Get(v)
	if field == nil && len(s.path) == 1 {
		field = s.model.Fields[s.path[0]].Default
		if name != "" && (s.path[0] == s.model.NameField || s.path[0] == "name") {
			field = name
		}
	}
	switch field := field.(type) {
	case nil:
		if isNew && s.model.Fields[s.path[0]].ServerOwned {
			return SortKey{class: unassigned}
		}
		return SortKey{class: noField}
	case float64:
		return SortKey{class: aNumber, number: field}
	case json.Number: // where rounding makes two alike, their digits decide
		number, _ := field.Float64()
		return SortKey{class: aNumber, number: number, text: string(field)}
	default:
		return SortKey{class: aText, text: value.Text(field)}
	}
}

// Sort sorts list stably, and reports whether any item has the field.
func Sort[T any](s *Sorter, list []T, key func(T) SortKey) bool {
	type keyed struct {
		SortKey
		item T
	}
	rows, found := make([]keyed, len(list)), false
	for i, item := range list {
		rows[i] = keyed{key(item), item}
		found = found || rows[i].class != noField
	}
	slices.SortStableFunc(rows, func(a, b keyed) int {
		order := cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		if s.Descending && a.class != noField && b.class != noField {
			return -order
		}
		return order
	})
	for i, row := range rows {
		list[i] = row.item
	}
	return found
}

// Order returns declared items in sorted order, leaving out those whose place only
// the live list can tell.
func (s *Sorter) Order(items []match.Declared) []index.Declared {
	key := func(i index.Declared) SortKey { return s.Key(items[i].Value, items[i].Name, false) }
	var known []index.Declared
	for i := range index.Declared(len(items)) {
		if key(i).class != noField && (items[i].Ref == nil || s.path[0] == s.model.NameField) {
			known = append(known, i)
		}
	}
	Sort(s, known, key)
	return known
}
