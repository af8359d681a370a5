package value

import (
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Marked is a value as a front end hands it over: plain data, and beside it the
// paths that are secret or that a preview does not know yet. No text stands for
// either, so every text is the user's own.
type Marked struct {
	Value any    // nil where it is unknown
	Marks *Marks // may be nil

	inSecret bool // it is a part of a secret
}

// Marks is a set of paths, as a tree. Its keys are field names and decimal indexes.
type Marks struct {
	Unknown, Secret bool
	Below           map[string]*Marks
}

// Unsupported stands for a front end's value that JSON cannot hold, such as an
// asset. It can only be compared.
type Unsupported struct{ Kind, Digest string }

func (m *Marks) below(step string) *Marks {
	if m == nil {
		return nil
	}
	return m.Below[step]
}

func (m *Marks) anywhere(test func(*Marks) bool) bool {
	if m == nil {
		return false
	}
	for _, inner := range m.Below {
		if inner.anywhere(test) {
			return true
		}
	}
	return test(m)
}

// IsUnknown reports whether the whole value is unknown.
func (m Marked) IsUnknown() bool { return m.Marks != nil && m.Marks.Unknown }

// HasUnknown reports whether the value or any part of it is unknown.
func (m Marked) HasUnknown() bool { return m.Marks.anywhere(func(m *Marks) bool { return m.Unknown }) }

// IsSecret reports whether the whole value is secret, or lies inside a secret.
func (m Marked) IsSecret() bool { return m.inSecret || m.Marks != nil && m.Marks.Secret }

// HasSecret reports whether the value or any part of it is secret.
func (m Marked) HasSecret() bool {
	return m.inSecret && !m.IsNull() || m.Marks.anywhere(func(m *Marks) bool { return m.Secret })
}

// IsNull reports whether the value is known to be absent.
func (m Marked) IsNull() bool { return m.Value == nil && !m.IsUnknown() }

// Field returns a field of an object. It is null if there is none.
func (m Marked) Field(name string) Marked {
	object, _ := m.Value.(Object)
	return Marked{object[name], m.Marks.below(name), m.IsSecret()}
}

// Names returns the sorted fields of an object, the unknown ones too.
func (m Marked) Names() []string {
	object, isObject := m.Value.(Object)
	if !isObject || m.Marks == nil {
		return Keys(object)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(Keys(object), maps.Keys(m.Marks.Below)))))
}

// Len returns the length of a list, and 0 for anything else.
func (m Marked) Len() int {
	list, _ := m.Value.([]any)
	return len(list)
}

// Index returns an element of a list.
func (m Marked) Index(i int) Marked {
	list, _ := m.Value.([]any)
	element := Marked{Value: list[i], inSecret: m.IsSecret()}
	if m.Marks != nil {
		element.Marks = m.Marks.Below[strconv.Itoa(i)]
	}
	return element
}

// Without returns an object without some of its fields.
func (m Marked) Without(names ...string) Marked {
	object, isObject := m.Value.(Object)
	if !isObject {
		return m
	}
	object = maps.Clone(object)
	var marks Marks
	if m.Marks != nil {
		marks = Marks{Secret: m.Marks.Secret, Below: maps.Clone(m.Marks.Below)}
	}
	for _, name := range names {
		delete(object, name)
		delete(marks.Below, name)
	}
	return Marked{object, &marks, m.inSecret}
}

// Declarable reports whether a program can spell a live value. The CLIs carry only
// valid UTF-8, and Pulumi only the numbers that a float64 holds.
func Declarable(v any) bool {
	switch v := v.(type) {
	case Object:
		for name, field := range v {
			if !utf8.ValidString(name) || !Declarable(field) {
				return false
			}
		}
		return true
	case []any:
		return !slices.ContainsFunc(v, func(element any) bool { return !Declarable(element) })
	case string:
		return utf8.ValidString(v)
	case nil, bool, float64:
		return true
	default:
		return false
	}
}
