package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// row is an item and the number in its orderField.
type row struct {
	target.Item
	number float64
}

func (l *list) List(ctx context.Context, _ target.Query) (target.Snapshot, error) {
	items, err := l.readItems(ctx)
	return target.Snapshot{Items: items}, err
}

func (l *list) readItems(ctx context.Context) ([]target.Item, error) {
	all, err := l.readPages(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.checkOmitted(all.first.document); err != nil {
		return nil, err
	}
	seen := snapshot{etag: all.first.Header.Get("ETag"), reply: all.first.document, ids: map[string]any{}, raw: map[string][]byte{}}
	if l.spec.ETag && seen.etag == "" {
		return nil, errors.New("target.rest.etag: the reply has no ETag; leave etag out")
	}
	// What does not add up may be due to a change between two pages.
	orStale := func(err error) error {
		if all.pages > 1 {
			return fmt.Errorf("%w, unless %w", err, target.ErrStale)
		}
		return err
	}
	rows := make([]row, len(all.elements))
	for i, element := range all.elements {
		if rows[i], err = l.row(element, i+1); err != nil {
			return nil, err
		}
		if id := rows[i].ID; id != "" {
			if seen.ids[id] != nil {
				first := slices.IndexFunc(rows, func(r row) bool { return r.ID == id })
				return nil, orStale(fmt.Errorf("target.rest.idField: items %d and %d of the reply have the same %s; give the field that tells items apart", first+1, i+1, l.spec.IDField))
			}
			seen.ids[id], seen.raw[id] = l.id.Get(element), rows[i].Raw
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.number, b.number) })
	seen.items = make([]target.Item, len(rows))
	for i, r := range rows {
		if want := l.position(i); l.spec.Ordering == byPosition && l.order != nil && !r.Fixed && r.number != float64(want) {
			return nil, orStale(fmt.Errorf("target.rest.firstPosition: the item at position %d has %s %s; give the number of the top place, or if the numbers have gaps, set ordering to priority",
				want, l.spec.OrderField, value.Text(r.number)))
		}
		seen.items[i] = r.Item
	}
	l.seen = seen
	return seen.items, nil
}

// omitted reports whether a reply was taken for an empty list because it has no array.
func (l *list) omitted(reply any) bool { return l.spec.OmitsEmpty && l.pointer.Get(reply) == nil }

// checkOmitted catches a misspelt pointer that omitsEmpty has hidden, by the array
// in which a new item did appear. Otherwise that item would be made again and again.
func (l *list) checkOmitted(reply any) error {
	if !l.seen.added || !l.omitted(reply) {
		return nil
	}
	for _, pointer := range arraysIn(reply, "", searchDepth) {
		path, _ := value.ParsePointer(pointer)
		was, _ := path.Get(l.seen.reply).([]any)
		if now, _ := path.Get(reply).([]any); len(now) > len(was) {
			return fmt.Errorf("target.rest.pointer: %q still finds no array, but the one at %q has grown; correct it", l.spec.Pointer, pointer)
		}
	}
	return nil
}

// position is what the API calls an index.
func (l *list) position(index int) int64 { return int64(index) + l.spec.FirstPosition }

// row reads the nth element of the array. Its errors show no content, which may be secret.
func (l *list) row(element any, nth int) (r row, err error) {
	object, ok := element.(value.Object)
	if !ok {
		return r, fmt.Errorf("target.rest.pointer: item %d of the array is %s, not an object; point to the array of items", nth, value.Kind(element))
	}
	lacks := func(input string, path value.Path, what string) error {
		return fmt.Errorf("target.rest.%s: it finds %s in item %d of the reply, not %s; that item has the fields %s",
			input, value.Kind(path.Get(object)), nth, what, strings.Join(value.Keys(object), ", "))
	}
	if r.Raw, err = json.Marshal(object); err == nil {
		r.Value, err = value.DecodeObject(r.Raw)
	}
	if err != nil {
		return r, fmt.Errorf("item %d of the reply: %w", nth, err)
	}
	r.Name, r.Fixed, r.Value = l.Name(r.Value), l.isFixed(r.Value), l.normalized(r.Value)
	if r.ID = text(get(l.id, object)); r.ID == "" && l.id != nil {
		return r, lacks("idField", l.id, "an id")
	}
	if l.spec.StableIDs {
		r.UID = r.ID
	}
	switch get(l.name, object).(type) {
	case value.Object, []any:
		return r, lacks("nameField", l.name, "a name")
	}
	if l.order == nil {
		return r, nil
	}
	number, _ := l.order.Get(object).(json.Number)
	r.number, err = strconv.ParseFloat(number.String(), 64)
	switch {
	case err != nil && r.Fixed && l.traits.FixedFirst:
		r.number = -maxExact
	case err != nil && r.Fixed:
		r.number = maxExact
	case err != nil:
		return r, lacks("orderField", l.order, "a number")
	case l.spec.Ordering == byPriority && (r.number != math.Trunc(r.number) || math.Abs(r.number) > maxExact):
		return r, lacks("orderField", l.order, "a whole one below 2^53")
	}
	if l.spec.Ordering == byPriority {
		r.Priority = int64(r.number)
	}
	return r, nil
}
