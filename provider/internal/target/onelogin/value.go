package onelogin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// fields are all guarded, since each decides whom a mapping applies to or what it does.
var fields = map[string]target.Field{
	"match":      {Default: "all", Guarded: true},
	"enabled":    {Default: true, Guarded: true},
	"conditions": {Default: []any{}, Guarded: true},
	"actions":    {Default: []any{}, Guarded: true},
}

func enabled(v value.Object) bool { return v["enabled"] != false }

// withDefaults returns v with every field, as the API wants it.
func withDefaults(v value.Object) value.Object {
	full := value.Object{}
	for name, f := range fields {
		full[name] = f.Default
	}
	maps.Copy(full, v)
	return full
}

// normalize leaves out defaults, so that spelling one out is no change. Which
// sources, operators and actions exist differs by account; the server judges them.
func normalize(v value.Object) (value.Object, []error) {
	var r reader
	out := value.Object{}
	for _, name := range value.Keys(v) {
		switch field := v[name]; name {
		case "name":
			out[name] = r.text(name, field)
		case "match":
			out[name] = strings.ToLower(strings.TrimSpace(value.Text(field)))
			if out[name] != "all" && out[name] != "any" {
				r.Field(name, "%s is not valid; give all or any", value.Canonical(field))
			}
		case "enabled":
			out[name] = r.flag(name, field)
		case "conditions":
			out[name] = r.list(name, field, r.condition)
		case "actions":
			out[name] = r.list(name, field, r.action)
		case "position":
			r.Field(name, "nobody types a position here; leave it out, which appends the mapping, and use the order of [[items]] or [[placement]] to put it elsewhere")
		case "id":
			r.Field(name, "OneLogin chooses it; leave it out, and set [[adopt]] to take over a mapping of this name")
		default:
			r.Field(name, "no such field; the fields are name, match, enabled, conditions and actions")
		}
	}
	if strings.TrimSpace(value.Text(v["name"])) == "" {
		r.Field("name", "give the mapping a name")
	}
	maps.DeleteFunc(out, func(name string, field any) bool { return value.Equal(field, fields[name].Default) })
	return out, r.List
}

// reader collects the faults of one value.
type reader struct{ diag.List }

// text takes numbers and booleans too, which YAML makes of unquoted ids and words.
func (r *reader) text(path string, v any) string {
	switch v.(type) {
	case string, float64, bool:
	default:
		r.Field(path, "found %s; give text", value.Kind(v))
	}
	return value.Text(v)
}

func (r *reader) word(path string, v any) string {
	word, _ := v.(string)
	word = strings.TrimSpace(word)
	if word == "" {
		r.Field(path, "give one of the names that OneLogin lists for it, as text")
	}
	return word
}

func (r *reader) flag(path string, v any) bool {
	word := strings.ToLower(strings.TrimSpace(value.Text(v)))
	if word != "true" && word != "false" {
		r.Field(path, "%s is not valid; give true or false", value.Canonical(v))
	}
	return word != "false"
}

func (r *reader) list(path string, v any, element func(path string, v any) any) []any {
	list, ok := v.([]any)
	if !ok {
		r.Field(path, "found %s; give a list", value.Kind(v))
	}
	out := make([]any, len(list))
	for i, e := range list {
		out[i] = element(fmt.Sprintf("%s[%d]", path, i), e)
	}
	return out
}

func (r *reader) object(path string, v any, names ...string) (value.Object, bool) {
	o, ok := v.(value.Object)
	if !ok {
		r.Field(path, "found %s; give an object with %s", value.Kind(v), strings.Join(names, ", "))
	}
	for _, name := range value.Keys(o) {
		if !slices.Contains(names, name) {
			r.Field(path+"."+name, "no such field; the fields are %s", strings.Join(names, ", "))
		}
	}
	return o, ok
}

func (r *reader) condition(path string, v any) any {
	o, ok := r.object(path, v, "source", "operator", "value")
	if !ok {
		return value.Object{}
	}
	return value.Object{
		"source":   r.word(path+".source", o["source"]),
		"operator": r.word(path+".operator", o["operator"]),
		"value":    r.text(path+".value", o["value"]),
	}
}

func (r *reader) action(path string, v any) any {
	o, ok := r.object(path, v, "action", "value")
	if !ok {
		return value.Object{}
	}
	action, values := r.word(path+".action", o["action"]), []any{}
	switch given := o["value"].(type) {
	case nil:
	case []any:
		values = r.list(path+".value", given, func(path string, v any) any { return r.text(path, v) })
	default:
		values = append(values, r.text(path+".value", given))
	}
	return value.Object{"action": action, "value": values}
}
