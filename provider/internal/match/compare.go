package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Model compares values as one target and one list of ignored fields require.
type Model struct {
	target.Traits
	Name func(value.Object) string

	ignore  []value.Path
	guarded []string
}

// NewModel returns the model of t.
func NewModel(t target.Target, ignore []value.Path) *Model {
	m := &Model{Traits: t.Traits(), Name: t.Name, ignore: ignore}
	for name, f := range m.Fields {
		if f.Guarded {
			m.guarded = append(m.guarded, name)
		}
	}
	return m
}

// Fold returns a name in the form in which names are compared.
func (m *Model) Fold(name string) string {
	if m.Fields[m.NameField].Fold {
		return strings.ToLower(name)
	}
	return name
}

// ChosenID returns the id that a value chooses for itself, or "".
func (m *Model) ChosenID(v value.Object) string {
	if m.IDField == "" {
		return ""
	}
	return value.Text(v[m.IDField])
}

// IsPlaced reports whether an item with this value has a place in the order.
func (m *Model) IsPlaced(v value.Object) bool { return m.Placed == nil || m.Placed(v) }

// Compared returns v without the ignored fields.
func (m *Model) Compared(v value.Object) value.Object {
	for _, path := range m.ignore {
		v = path.Without(v)
	}
	return v
}

// Immutable returns those of fields that cannot be edited.
func (m *Model) Immutable(fields []string) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(f string) bool { return !m.NoEdit && !m.Fields[f].Immutable })
}

// Changed returns the top-level fields, sorted, in which live differs from want.
// With a record, these include the fields that were declared and no longer are.
func (m *Model) Changed(want, live value.Object, r *Record) []string {
	want, live = m.Compared(want), m.Compared(live)
	var changed []string
	for name, w := range want {
		if !m.holds(name, live[name], w) {
			changed = append(changed, name)
		}
	}
	mustBeDefault := func(name string) {
		f := m.Fields[name]
		if l := live[name]; want[name] == nil && l != nil && !f.ServerOwned && !value.Equal(l, f.Default) {
			changed = append(changed, name)
		}
	}
	for _, name := range m.guarded {
		mustBeDefault(name)
	}
	switch {
	case m.AddsNothing:
		for name := range live {
			mustBeDefault(name)
		}
	case r != nil:
		for _, was := range append([]value.Object{r.Value}, r.Tried...) {
			for name, w := range was {
				if want[name] == nil && (m.Fields[name].Default != nil || !empty(live[name])) {
					mustBeDefault(name)
				} else if dropped(w, want[name], live[name]) {
					changed = append(changed, name)
				}
			}
		}
		// A reset that the server accepted can be verified only against a known default.
		for _, was := range r.Former {
			for name := range was {
				if m.Fields[name].Default != nil {
					mustBeDefault(name)
				}
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

func (m *Model) holds(name string, live, want any) bool {
	f := m.Fields[name]
	if live == nil {
		live = f.Default
	}
	switch {
	case f.Fold:
		return strings.EqualFold(value.Text(live), value.Text(want))
	case m.AddsNothing:
		return value.Equal(live, want)
	default:
		return contains(live, want)
	}
}

// Contains reports whether live would be want if the model were not Exact.
func (m *Model) Contains(live, want value.Object) bool {
	loose := *m
	loose.AddsNothing = false
	return len(loose.Changed(want, live, nil)) == 0
}

// contains reports whether live is want, but for fields that the server added
// and empty ones that it left out.
func contains(live, want any) bool {
	if live == nil {
		return empty(want)
	}
	switch want := want.(type) {
	case value.Object:
		live, ok := live.(value.Object)
		for name, w := range want {
			ok = ok && contains(live[name], w)
		}
		return ok
	case []any:
		live, ok := live.([]any)
		return ok && slices.EqualFunc(live, want, contains)
	default:
		return live == want
	}
}

func empty(v any) bool {
	switch v := v.(type) {
	case value.Object:
		return len(v) == 0
	case []any:
		return len(v) == 0
	default:
		return v == nil || v == ""
	}
}

// dropped reports whether live still has something, at any depth, that was
// declared and is no longer wanted.
func dropped(was, want, live any) bool {
	if want == nil {
		return !empty(live)
	}
	switch was := was.(type) {
	case value.Object:
		want, _ := want.(value.Object)
		live, _ := live.(value.Object)
		for name, w := range was {
			if dropped(w, want[name], live[name]) {
				return true
			}
		}
	case []any:
		want, _ := want.([]any)
		live, _ := live.([]any)
		for i := range min(len(was), len(want), len(live)) {
			if dropped(was[i], want[i], live[i]) {
				return true
			}
		}
	}
	return false
}

// Overlay returns base with the given fields as from has them, else at their
// defaults, else absent. Ignored fields stay as they are in base.
func (m *Model) Overlay(base, from value.Object, fields []string) value.Object {
	out := maps.Clone(base)
	for _, name := range fields {
		if out[name] = from[name]; out[name] == nil {
			out[name] = m.Fields[name].Default
		}
		if out[name] == nil {
			delete(out, name)
		}
	}
	for _, path := range m.ignore {
		out = path.Graft(out, base)
	}
	return out
}

// Brief returns a live value without server-owned fields and known defaults.
func (m *Model) Brief(v value.Object) value.Object {
	if len(m.Fields) == 0 {
		return v
	}
	out := maps.Clone(v)
	maps.DeleteFunc(out, func(name string, field any) bool {
		f := m.Fields[name]
		return f.ServerOwned || value.Equal(field, f.Default)
	})
	return out
}

// Alike reports whether two live values differ only in what the server owns.
func (m *Model) Alike(a, b value.Object) bool {
	return value.Equal(a, b) || value.Equal(m.Brief(a), m.Brief(b))
}
