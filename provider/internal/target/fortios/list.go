package fortios

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// list is one table in one VDOM.
type list struct {
	*table
	api

	version string // of the firmware
	vips    *vips  // nil until read

	// declaredKeys has the ids that the program asks for, and whether each is in use.
	declaredKeys map[float64]bool
	highestKey   float64
}

func (l *list) Traits() target.Traits {
	id := "fortios:" + url.PathEscape(l.vdom) + "/" + l.path
	t := target.Traits{
		Location: target.Location{ID: id, Address: id, Endpoint: l.endpoint},
		Order:    target.Order{Ordering: target.ByMove, Landing: target.LandsLast},
		Identity: target.Identity{NameField: l.nameField(), UniqueNames: true, ContentNamed: !l.named},
		Content:  target.Content{Fields: map[string]target.Field{l.key: {ServerOwned: true, Immutable: true}, "uuid": {ServerOwned: true}}},
		Rules:    l, Briefer: l,
	}
	for name, f := range l.fields {
		t.Fields[name] = target.Field{Default: f.preset, Guarded: f.guarded()}
	}
	if l.named {
		t.IDField = l.key
	}
	if l.comment != "" {
		t.StandIns = l
	}
	return t
}

func (t *table) nameField() string {
	if t.named {
		return "name"
	}
	return t.key
}

func (l *list) Name(v value.Object) string { return value.Text(v[l.nameField()]) }

func (l *list) Normalize(v value.Object) (value.Object, []error) {
	normal, faults := l.normalize(v)
	if key, ok := normal[l.key].(float64); ok && !l.declaredKeys[key] {
		l.declaredKeys[key], l.highestKey = false, max(l.highestKey, key)
	}
	return normal, faults
}

func (l *list) List(ctx context.Context, _ target.Query) (target.Snapshot, error) {
	items, err := l.readItems(ctx)
	return target.Snapshot{Items: items}, err
}

func (l *list) readItems(ctx context.Context) ([]target.Item, error) {
	items, keys := []target.Item{}, map[float64]bool{}
	r, err := l.rows(ctx, l.path, url.Values{}, func(row value.Object) error {
		v := l.live(row)
		key, ok := v[l.key].(float64)
		if !ok || key < 1 || keys[key] {
			return fmt.Errorf("it has no %s of its own", l.key)
		}
		keys[key], l.highestKey = true, max(l.highestKey, key)
		item := target.Item{ID: value.Text(key), Name: l.Name(v), Value: v, StandInFor: target.StandInTag(value.Text(v[l.comment]))}
		// The device gives ids out again, but never a uuid.
		if uuid := value.Text(v["uuid"]); strings.Trim(uuid, "0-") != "" {
			item.UID = uuid
		}
		items = append(items, item)
		return nil
	})
	if httpapi.Refused(err, http.StatusNotFound) {
		return nil, fmt.Errorf("%w: the VDOM %q has no table %s", target.ErrNotFound, l.vdom, l.path)
	}
	if err == nil && l.vips == nil {
		l.vips, err = l.readVIPs(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.version = r.Version
	for key := range l.declaredKeys {
		l.declaredKeys[key] = keys[key]
	}
	return items, nil
}

func (l *list) Write(ctx context.Context, _ target.Snapshot, step target.Step) (string, error) {
	if step.Op == target.Create {
		return l.create(ctx, step.Value)
	}
	if step.Item.ID == "" {
		// Without an id, a DELETE would empty the table.
		return "", errors.New("the row has no id")
	}
	method, query, body := http.MethodPut, url.Values{}, value.Object{}
	switch {
	case step.Op == target.Edit:
		body = l.body(step.Value, step.Changed)
	case step.Op == target.Move && step.After != nil:
		query = url.Values{"action": {"move"}, "after": {step.After.ID}}
	case step.Op == target.Move && step.Before != nil:
		query = url.Values{"action": {"move"}, "before": {step.Before.ID}}
	case step.Op == target.Delete:
		method, body = http.MethodDelete, nil
	default:
		return "", errors.New("FortiOS has no call for this step")
	}
	_, err := l.call(ctx, method, l.path+"/"+url.PathEscape(step.Item.ID), query, body)
	if httpapi.Refused(err, http.StatusNotFound) {
		err = fmt.Errorf("HTTP 404: the device has no row %s", step.Item.ID)
	}
	return "", err
}

func (l *list) create(ctx context.Context, v value.Object) (string, error) {
	body := l.body(v, value.Keys(v))
	if body[l.key] == nil && l.awaitsKey() && l.highestKey < maxKey {
		// Left to choose, the device could take the id of a row that is yet to be made.
		body[l.key] = l.highestKey + 1
	}
	r, err := l.call(ctx, http.MethodPost, l.path, url.Values{}, body)
	if err != nil {
		return "", err
	}
	mkey, _ := value.Decode(r.Key) // without it, the row is looked up
	key, ok := wholeNumber(mkey)
	if !ok || key < 1 {
		return "", nil
	}
	if l.highestKey = max(l.highestKey, key); v[l.key] != nil {
		l.declaredKeys[key] = true
	}
	return value.Text(key), nil
}

func (l *list) awaitsKey() bool {
	for _, inUse := range l.declaredKeys {
		if !inUse {
			return true
		}
	}
	return false
}

// body has the named fields of v. One that v lacks is null, which resets it.
func (l *list) body(v value.Object, names []string) value.Object {
	body := make(value.Object, len(names))
	for _, name := range names {
		body[name] = l.fields[name].wire(v[name])
	}
	// A local-in policy had a single interface, as text, until 7.4.2.
	if intf, _ := v["intf"].([]any); body["intf"] != nil && len(intf) == 1 && semver.IsValid(l.version) && semver.Compare(l.version, "v7.4.2") < 0 {
		body["intf"] = intf[0]
	}
	return body
}

// Brief asks the device for its defaults, since each version has fields of its own.
func (l *list) Brief(ctx context.Context, items []target.Item) ([]value.Object, error) {
	r, err := l.call(ctx, http.MethodGet, l.path, url.Values{"action": {"default"}}, nil)
	if err != nil {
		return nil, err
	}
	defaults, err := value.DecodeObject(r.Results)
	if err != nil {
		return nil, err
	}
	defaults = l.live(defaults)
	values := make([]value.Object, len(items))
	for i, item := range items {
		values[i] = maps.Clone(item.Value)
		maps.DeleteFunc(values[i], func(name string, v any) bool {
			switch f := l.fields[name]; {
			case name == l.nameField() || name == "action": // a deny should say so
				return false
			case f.guarded():
				return value.Equal(v, f.preset)
			default:
				return name == l.key || bookkeeping(name) || blank(v) || value.Equal(v, defaults[name])
			}
		})
	}
	return values, nil
}
