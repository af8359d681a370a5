package match

import (
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// index looks up live items by id, name and content.
type index struct {
	*Model
	live   []target.Item
	byID   map[Key]int
	byName map[Key][]int
	// byContent has a table for each shape of value that was looked up, since
	// only declared fields are compared.
	byContent map[string]map[Key][]int
}

func newIndex(m *Model, live []target.Item) *index {
	x := &index{Model: m, live: live, byName: make(map[Key][]int, len(live))}
	if !m.NoIDs {
		x.byID = make(map[Key]int, len(live))
	}
	for i := range live {
		item := &live[i]
		if !m.NoIDs {
			x.byID[Key{item.Partition, item.ID}] = i
		}
		if !item.Fixed && item.StandInFor == "" {
			name := Key{item.Partition, m.Fold(item.Name)}
			x.byName[name] = append(x.byName[name], i)
		}
	}
	return x
}

func (x *index) named(scope, name string) []int { return x.byName[Key{scope, x.Fold(name)}] }

// finder finds the first free item that equals a value. An item that is not
// free must stay so, which lets it skip such items for good.
type finder struct {
	*index
	free func(live int) bool
}

func (x *index) finder(free func(live int) bool) finder {
	x.byContent = map[string]map[Key][]int{}
	return finder{x, free}
}

func (f finder) equal(scope, name string, want value.Object) int {
	namesakes := f.named(scope, name)
	if len(namesakes) <= 1 {
		if len(namesakes) == 1 && f.free(namesakes[0]) && f.same(want, namesakes[0]) {
			return namesakes[0]
		}
		if !f.ContentNamed {
			return None
		}
	}
	table, key := f.table(want), Key{scope, f.fingerprint(want, want)}
	candidates := table[key]
	for len(candidates) > 0 && !f.free(candidates[0]) {
		candidates = candidates[1:]
		table[key] = candidates
	}
	for _, i := range candidates {
		if f.free(i) && (f.ContentNamed || f.Fold(f.live[i].Name) == f.Fold(name)) && f.same(want, i) {
			return i
		}
	}
	return None
}

func (x *index) same(want value.Object, live int) bool {
	return len(x.Changed(want, x.live[live].Value, nil)) == 0
}

func (f finder) table(like value.Object) map[Key][]int {
	var shape strings.Builder
	f.leaves(like, like, func(path string, _ any) { shape.WriteString(path) })
	table, ok := f.byContent[shape.String()]
	if !ok {
		table = map[Key][]int{}
		for i := range f.live {
			if item := &f.live[i]; f.free(i) && !item.Fixed && item.StandInFor == "" {
				key := Key{item.Partition, f.fingerprint(like, item.Value)}
				table[key] = append(table[key], i)
			}
		}
		f.byContent[shape.String()] = table
	}
	return table
}

// fingerprint is equal for like and for every value that holds it.
func (m *Model) fingerprint(like, v value.Object) string {
	var b strings.Builder
	m.leaves(like, v, func(_ string, leaf any) {
		if !empty(leaf) {
			b.WriteString(strings.ToLower(value.Text(leaf)))
		}
		b.WriteByte(0)
	})
	return b.String()
}

// leaves visits the parts of v that like has. Of a list it takes the first
// element only, which keeps the number of shapes small.
func (m *Model) leaves(like, v value.Object, visit func(path string, leaf any)) {
	like, v = m.Compared(like), m.Compared(v)
	if m.AddsNothing {
		visit("", m.Brief(v))
		return
	}
	var walk func(path string, like, v any)
	walk = func(path string, like, v any) {
		switch like := like.(type) {
		case value.Object:
			for _, name := range value.Keys(like) {
				walk(path+"."+name, like[name], value.Path{name}.Get(v))
			}
		case []any:
			if len(like) > 0 {
				walk(path+"[", like[0], value.Path{"0"}.Get(v))
			}
		default:
			visit(path+"\x00", v)
		}
	}
	for _, name := range value.Keys(like) {
		field := v[name]
		if field == nil {
			field = m.Fields[name].Default
		}
		walk(name, like[name], field)
	}
}
