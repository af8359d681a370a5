package fortiosfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Missing begins the name of every object that the device does not have.
const Missing = "no-such-"

// failure is an HTTP 500 with the device's code.
type failure struct {
	code  int
	words string
}

func invalid(field string) *failure {
	return &failure{-651, fmt.Sprintf("value parse error before '%s'\nCommand fail. Return code -651\n", field)}
}

// place is one table in one VDOM.
type place struct {
	schema
	name    string   // as in fake.Row.Table
	objects []Object // nil if the device takes every name
}

func (d *Device) place(vdom, table string) (place, bool) {
	s, ok := schemas[table]
	if _, local := s.defaults["intf"]; local && d.Version < "v7.4.2" {
		s.defaults = row(s.defaults, value.Object{"intf": ""})
	}
	if table == "router/policy6" && d.Version < "v7.2.1" {
		s.defaults = row(s.defaults, each("::/0", "src dst"))
	}
	if d.Extra != nil {
		s.defaults = row(s.defaults, d.Extra)
	}
	p := place{schema: s, name: vdom + "/" + table}
	if d.Objects != nil {
		p.objects = d.objects()
	}
	return p, ok
}

func (p place) find(rows []fake.Row, id string) int {
	return slices.IndexFunc(rows, func(r fake.Row) bool { return r.Table == p.name && r.ID == id })
}

// make returns a new row. Its key is the highest plus one, so that keys come back.
func (d *Device) make(p place, body value.Object, rows []fake.Row) (fake.Row, *failure) {
	key, count := 1.0, 0
	for _, r := range rows {
		if r.Table == p.name {
			id, _ := strconv.ParseFloat(r.ID, 64)
			key, count = max(key, id+1), count+1
		}
	}
	if asked := body[p.key]; asked != nil && asked != 0.0 {
		var ok bool
		key, ok = asked.(float64)
		if !ok || key < 1 || key > 4294967294 {
			return fake.Row{}, invalid(p.key)
		}
	}
	id := strconv.FormatFloat(key, 'f', -1, 64)
	switch {
	case p.find(rows, id) >= 0:
		return fake.Row{}, &failure{code: -5}
	case d.Room > 0 && count >= d.Room:
		return fake.Row{}, &failure{code: -4}
	}
	v := row(p.defaults, value.Object{p.key: key, "q_origin_key": key})
	d.made++
	if v["uuid"] != nil {
		v["uuid"] = fmt.Sprintf("%08x-cf9b-51ef-30c4-805df808e17b", d.made)
	}
	if v["uuid-idx"] != nil {
		v["uuid-idx"] = float64(500 + d.made)
	}
	return p.merge(fake.Row{Table: p.name, ID: id, Value: v}, body, rows)
}

// merge returns r with the fields of body, as the device would store them.
func (p place) merge(r fake.Row, body value.Object, rows []fake.Row) (fake.Row, *failure) {
	v := maps.Clone(r.Value)
	for _, name := range slices.Sorted(maps.Keys(body)) {
		if name == "uuid" && slices.ContainsFunc(rows, func(o fake.Row) bool { return o.ID != r.ID && o.Value["uuid"] == body[name] }) {
			return r, &failure{code: -5}
		}
		if p.defaults[name] == nil || name == p.key || strings.HasPrefix(name, "uuid") {
			continue // without a word
		}
		var failed *failure
		v[name], failed = p.parse(name, body[name])
		if failed != nil {
			return r, failed
		}
	}
	for _, name := range p.required {
		if list, isList := v[name].([]any); v[name] == "" || isList && len(list) == 0 {
			return r, &failure{-56, fmt.Sprintf("Attribute '%s' MUST be set.\nCommand fail. Return code -56\n", name)}
		}
	}
	p.dropIdle(v)
	linkExpiry(v, body)
	name, named := v["name"].(string)
	switch {
	case !named:
		name = r.ID
	case strings.ContainsAny(name, `<>'"`):
		return r, &failure{code: -173}
	case name != "" && slices.ContainsFunc(rows, func(o fake.Row) bool { return o.Table == p.name && o.ID != r.ID && o.Name == name }):
		return r, &failure{code: -15}
	}
	r.Name, r.Value = name, v
	return r, nil
}

// dropIdle resets the fields that another one switches off.
func (p place) dropIdle(v value.Object) {
	if v["utm-status"] == "disable" {
		maps.Copy(v, each("", profiles))
	}
	if pools, ok := v["poolname"].([]any); ok && (v["nat"] == "disable" || len(pools) == 0) {
		v["ippool"] = "disable"
	}
}

func (p place) parse(name string, v any) (any, *failure) {
	preset := p.defaults[name]
	if v == nil {
		return preset, nil
	}
	switch preset := preset.(type) {
	case []any:
		return p.parseMembers(name, v)
	case float64:
		if _, ok := v.(float64); !ok {
			return nil, invalid(name)
		}
		return v, nil
	default:
		text, ok := v.(string)
		options := p.options[name]
		if options == nil && (preset == "enable" || preset == "disable") {
			options = []string{"enable", "disable"}
		}
		switch {
		case !ok || options != nil && !slices.Contains(options, text):
			return nil, invalid(name)
		case text == "":
			return preset, nil
		case len([]rune(text)) > cmp.Or(lengths[name], 255):
			return nil, &failure{code: -1}
		case lengths[name] == 0 && p.lacks(name, text):
			return nil, notFound(text)
		}
		return storedAddress(name, text)
	}
}

func notFound(object string) *failure {
	return &failure{-3, fmt.Sprintf("entry not found in datasource\n\nvalue parse error before '%s'\nCommand fail. Return code -3\n", object)}
}

// parseMembers drops repeats and, but for pools, does not keep the order.
func (p place) parseMembers(field string, v any) (any, *failure) {
	given, ok := v.([]any)
	if !ok {
		return nil, invalid(field)
	}
	key, members, seen := p.memberKey(field), []any{}, map[string]bool{}
	for _, element := range given {
		o, _ := element.(value.Object)
		_, isText := o[key].(string)
		_, isNumber := o[key].(float64)
		if isText {
			stored, failed := storedAddress(key, value.Text(o[key]))
			if failed != nil {
				return nil, failed
			}
			o = value.Object{key: stored}
		}
		text := fmt.Sprint(o[key])
		switch {
		case key == "id" && !isNumber, key != "id" && !isText:
			return nil, invalid(field)
		case p.lacks(field, text):
			return nil, notFound(text)
		case !seen[text]:
			members, seen[text] = append(members, value.Object{key: o[key], "q_origin_key": o[key]}), true
		}
	}
	if !strings.Contains(field, "pool") {
		slices.Reverse(members)
	}
	return members, nil
}
