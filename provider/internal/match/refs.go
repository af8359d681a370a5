package match

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Choice says that a ref or the anchor took one of several identical items.
type Choice struct {
	Declared    index.Declared // None for the anchor
	Taken, Twin index.Item
}

// matching returns the items whose values have some fields. Nested objects may hold more.
func (x *lookup) matching(partition string, fields value.Object) (found []index.Item) {
	for i := range index.Item(len(x.live)) {
		item := &x.live[i]
		if item.Partition == partition && item.StandInFor == "" && x.hasFields(item.Value, fields) {
			found = append(found, i)
		}
	}
	return found
}

func (m *Model) hasFields(live, fields value.Object) bool {
	for name, want := range fields {
		if !m.holds(name, live[name], want) && !contains(m.Sets.InField(name), live[name], want) {
			return false
		}
	}
	return true
}

// pickerFor returns the picker for the candidates of a ref. A picker knows a set of
// namesakes by its first item, which two different matches may share.
func (p picker) pickerFor(ref *Ref) picker {
	if ref.Match == nil {
		return p
	}
	return p.picker(p.free)
}

// noteChoices finds the refs that could as well be another item, and does so for the anchor.
func (m *matcher) noteChoices() {
	spare := m.picker(func(live index.Item) bool { return m.untaken(live) && m.unowned(live) && live != m.Result.Anchor })
	note := func(declared index.Declared, partition string, ref *Ref, taken index.Item) {
		if ref == nil || taken == index.None || !m.unowned(taken) {
			return
		}
		if twin := spare.pickerFor(ref).first(m.referredTo(partition, *ref)); twin != index.None {
			m.Choices = append(m.Choices, Choice{declared, taken, twin})
		}
	}
	for i := range index.Declared(len(m.Declared)) {
		note(i, m.Declared[i].Partition, m.Declared[i].Ref, m.Pairs[i].Live)
	}
	note(index.None, "", m.Input.Anchor, m.Result.Anchor)
}

// Equals returns, for each declared item, the first of some foreign items that equals its value, or None.
func Equals(model *Model, declared []Declared, live []target.Item, foreign []index.Item) []index.Item {
	items := make([]target.Item, len(foreign))
	for at, item := range foreign {
		items[at] = live[item]
	}
	x := newLookup(model, items)
	x.recordOf = nones[index.Record](len(items))
	f, equals := x.finder(func(index.Item) bool { return true }), slices.Repeat([]index.Item{index.None}, len(declared))
	for i := range declared {
		d := &declared[i]
		if d.Ref != nil || len(d.Unknown) > 0 {
			continue
		}
		if at := f.equal(d.Partition, d.Name, d.Value); at != index.None {
			equals[i] = foreign[at]
		}
	}
	return equals
}
