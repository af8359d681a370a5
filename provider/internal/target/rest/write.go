package rest

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func (l *list) Write(ctx context.Context, _ target.Snapshot, step target.Step) (string, error) {
	r, a := l.translate(step)
	u, err := r.url.fill(a)
	if err != nil {
		return "", err
	}
	var body []byte
	if r.body != nil {
		if item, ok := a["item"].(value.Object); ok {
			extra, _ := a.fill(r.extra).(value.Object)
			a["item"] = merged(item, extra)
		}
		filled := a.fill(r.body)
		if filled == nil {
			filled = value.Object{}
		}
		if body, err = json.Marshal(filled); err != nil {
			return "", err
		}
	}
	reply, err := l.send(ctx, r.method, u, body)
	switch {
	case err != nil:
		return "", err
	case !reply.OK():
		return "", l.refusal(r.input, reply)
	case step.Op != target.Create:
		return "", nil
	}
	// Without an id the engine reads before it goes on, which checkOmitted needs.
	if l.seen.added = true; l.id == nil || l.omitted(l.seen.reply) {
		return "", nil
	}
	return l.newID(reply, step.Value), nil
}

// translate picks the request for a step, and the values of its placeholders.
func (l *list) translate(step target.Step) (*request, args) {
	switch step.Op {
	case target.Commit:
		return l.replace, l.wholeList(step.List)
	case target.Reorder:
		ids := []any{}
		for _, item := range step.Order {
			if !l.implicit(item) {
				ids = append(ids, l.seen.ids[item.ID])
			}
		}
		return l.reorder, args{"ids": ids}
	case target.Delete:
		return l.remove, l.whereabouts(step)
	case target.Create:
		a := l.whereabouts(step)
		item := l.outgoing(target.Item{Raw: step.Item.Raw}, step.Value)
		if !l.idIsName() {
			item = without(item, l.id) // a copy gets an id of its own
		}
		if l.traits.Landing == target.LandsInPlace {
			item = l.withNumber(item, a)
		}
		if a["item"] = item; l.append != nil && step.Before == nil {
			return l.append, a
		}
		return l.create, a
	case target.Move:
		a := l.whereabouts(step)
		item := l.withNumber(l.outgoing(step.Item, step.Item.Value), a)
		if a["item"] = item; l.spec.PartialEdits && l.move == l.edit {
			a["item"] = patch(nil, item, l.order[:min(len(l.order), 1)])
		}
		return l.move, a
	default:
		a := l.whereabouts(step)
		item := l.withNumber(l.outgoing(step.Item, step.Value), a)
		if a["item"] = item; l.spec.PartialEdits {
			a["item"] = patch(step.Item.Value, item, step.Changed)
		}
		return l.edit, a
	}
}

// whereabouts says which item a step is about, and where it goes.
func (l *list) whereabouts(step target.Step) args {
	id := func(item *target.Item) any {
		if item == nil {
			return nil
		}
		return l.seen.ids[item.ID]
	}
	a := args{
		"id": id(&step.Item), "name": step.Item.Name, "index": l.position(step.From),
		"position": l.position(step.To), "priority": step.Priority, "before": id(step.Before), "after": id(step.After),
	}
	// A fixed row is the anchor only if no other is at hand, since some APIs take none.
	if step.After != nil && (!step.After.Fixed || step.Before == nil) {
		a["side"], a["anchor"] = "after", a["after"]
	} else if step.Before != nil {
		a["side"], a["anchor"] = "before", a["before"]
	}
	return a
}

func (l *list) withNumber(item value.Object, a args) value.Object {
	switch {
	case !l.numbered():
		return item
	case l.spec.Ordering == byPriority:
		return with(item, l.order, a["priority"])
	default:
		return with(item, l.order, a["position"])
	}
}

func (l *list) implicit(item target.Item) bool { return item.Fixed && l.spec.FixedRows.Implicit }

func (l *list) wholeList(rows []target.Row) args {
	items := make([]any, 0, len(rows))
	for i, r := range rows {
		var was target.Item
		if r.From >= 0 {
			was = l.seen.items[r.From]
		}
		if r.Value == nil {
			r.Value = was.Value
		}
		item := l.outgoing(was, r.Value)
		if was.Fixed && l.order != nil {
			item = l.order.Graft(item, asObject(was.Raw))
		} else {
			item = l.withNumber(item, args{"position": l.position(i)})
		}
		if !l.implicit(was) {
			items = append(items, item)
		}
	}
	return args{"items": items, "reply": replaced(l.seen.reply, l.pointer, items)}
}

// replaced returns a document with another array where pointer leads.
func replaced(document any, pointer value.Path, array []any) any {
	if len(pointer) == 0 {
		return array
	}
	if elements, ok := document.([]any); ok {
		at, _ := strconv.Atoi(pointer[0]) // List has followed it
		out := slices.Clone(elements)
		out[at] = replaced(elements[at], pointer[1:], array)
		return out
	}
	out := value.Object{}
	if object, ok := document.(value.Object); ok {
		maps.Copy(out, object)
	}
	out[pointer[0]] = replaced(out[pointer[0]], pointer[1:], array)
	return out
}

// asObject reads an item that List has read before. Without one it is empty.
func asObject(raw []byte) value.Object {
	parsed, _ := parse(raw)
	if object, ok := parsed.(value.Object); ok {
		return object
	}
	return value.Object{}
}

// outgoing is an item as it is sent, so that it holds v. A field that does not
// change goes back exactly as the server gave it.
func (l *list) outgoing(item target.Item, v value.Object) value.Object {
	raw := item.Raw
	if raw == nil {
		raw = l.seen.raw[item.ID]
	}
	out := asObject(raw)
	was, _ := value.DecodeObject(raw) // nil for a new item
	was = l.normalized(was)
	maps.DeleteFunc(out, func(name string, _ any) bool { return was[name] != nil && v[name] == nil })
	for name, field := range v {
		if !value.Equal(was[name], field) {
			out[name] = field
		}
	}
	if id := l.seen.ids[item.ID]; id != nil && !l.idIsName() {
		out = with(out, l.id, id)
	}
	return without(without(out, l.order), l.server...)
}

// patch is those fields of item, with a null for all that was in them and is no
// more. It has the same effect whether the server merges objects or replaces them.
func patch(was, item value.Object, fields []string) value.Object {
	out := value.Object{}
	for _, name := range fields {
		before, wasObject := was[name].(value.Object)
		after, isObject := item[name].(value.Object)
		if out[name] = item[name]; wasObject && isObject {
			names := slices.Concat(value.Keys(before), value.Keys(after))
			out[name] = patch(before, after, slices.Compact(slices.Sorted(slices.Values(names))))
		}
	}
	return out
}

func merged(item, extra value.Object) value.Object {
	out := maps.Clone(item)
	for name, field := range extra {
		inner, isObject := item[name].(value.Object)
		more, addsObject := field.(value.Object)
		if out[name] = field; isObject && addsObject {
			out[name] = merged(inner, more)
		}
	}
	return out
}

// newID finds the id of a new item in the reply to its create. That may be the
// item, or have the item or the whole list where a listing has its array. If it
// is not plain which one is ours, the engine finds out by reading.
func (l *list) newID(reply *httpapi.Response, v value.Object) string {
	document, _ := parse(reply.Body)
	found := l.pointer.Get(document)
	if found == nil {
		found = document
	}
	candidates, isList := found.([]any)
	if !isList {
		candidates = []any{found}
	}
	// One object is ours however the server has spelled its name. A 202 holds a job instead.
	anyName := !isList && !l.idIsName() && reply.Status != http.StatusAccepted
	candidates = slices.DeleteFunc(candidates, func(c any) bool {
		id := text(l.id.Get(c))
		return id == "" || !anyName && text(get(l.name, c)) != l.Name(v) || l.seen.ids[id] != nil && !l.idIsName()
	})
	if len(candidates) != 1 {
		return ""
	}
	id := l.id.Get(candidates[0])
	l.seen.ids[text(id)] = id
	return text(id)
}
