package value

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
)

// Path leads to a field inside a value.
type Path []string

var brackets = strings.NewReplacer("[", ".", "]", "")

// ParsePath reads "a.b", "a[0].b", "a[*].b", or the JSON pointer "/a/b", which
// can also name fields that hold a dot.
func ParsePath(s string) (Path, error) {
	if strings.HasPrefix(s, "/") {
		return ParsePointer(s)
	}
	path := strings.Split(brackets.Replace(s), ".")
	if slices.Contains(path, "") {
		return nil, errors.New(`not a field path; write it like "comment", "log.level" or "/log/level"`)
	}
	return path, nil
}

// ParsePointer reads a JSON pointer. The empty pointer leads to the whole value.
func ParsePointer(s string) (Path, error) {
	p, err := jsonpointer.New(s)
	if err != nil {
		return nil, errors.New(`not a JSON pointer; write it like "/routes", or leave it empty for the whole document`)
	}
	return p.DecodedTokens(), nil
}

// Get returns what the path leads to, or nil.
func (p Path) Get(v any) any {
	for _, step := range p {
		switch at := v.(type) {
		case Object:
			v = at[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(at) {
				return nil
			}
			v = at[i]
		default:
			return nil
		}
	}
	return v
}

// Without returns o without the fields that the path leads to. In a list, a
// step that is not an index applies to every element.
func (p Path) Without(o Object) Object {
	out, _ := p.Map(o, func(any) any { return nil }).(Object)
	return out
}

// Map returns v with change applied to all that the path leads to. A field that
// becomes nil is left out. In a list, a step that is not an index applies to
// every element.
func (p Path) Map(v any, change func(any) any) any {
	if len(p) == 0 {
		return change(v)
	}
	switch v := v.(type) {
	case Object:
		if v[p[0]] == nil {
			return v
		}
		return withField(v, p[0], p[1:].Map(v[p[0]], change))
	case []any:
		out := slices.Clone(v)
		for i := range out {
			if below, ok := p.inElement(i); ok {
				out[i] = below.Map(v[i], change)
			}
		}
		return out
	default:
		return v
	}
}

// inElement returns what is left of a path that has reached a list, for the
// element at index. It reports false if the path picks another element.
func (p Path) inElement(index int) (Path, bool) {
	if p[0] == "*" {
		return p[1:], true
	}
	only, err := strconv.Atoi(p[0])
	if err != nil {
		return p, true
	}
	return p[1:], index == only
}

// With returns o with v at the one place that Get reads. It makes the objects on
// the way that are missing.
func (p Path) With(o Object, v any) Object {
	out, _ := p.Set(o, v).(Object)
	return out
}

// Set is With for a value of any kind.
func (p Path) Set(in, v any) any {
	if len(p) == 0 {
		return v
	}
	list, isList := in.([]any)
	if !isList {
		object, _ := in.(Object)
		return withField(object, p[0], p[1:].Set(object[p[0]], v))
	}
	out := slices.Clone(list)
	if i, err := strconv.Atoi(p[0]); err == nil && i >= 0 && i < len(list) {
		out[i] = p[1:].Set(list[i], v)
	}
	return out
}

func withField(o Object, name string, field any) Object {
	out := make(Object, len(o)+1)
	maps.Copy(out, o)
	out[name] = field
	if field == nil {
		delete(out, name)
	}
	return out
}

// Paths is several paths that are followed together through a value.
type Paths []Path

// Without returns o without the fields that any of the paths leads to.
func (paths Paths) Without(o Object) Object {
	for _, p := range paths {
		o = p.Without(o)
	}
	return o
}

// AsSets returns o with each list that the paths lead to as a Set. Inner lists
// are sorted first, since they decide how the members around them sort.
func (paths Paths) AsSets(o Object) Object {
	for _, p := range slices.SortedStableFunc(slices.Values(paths), func(a, b Path) int { return len(b) - len(a) }) {
		o, _ = p.Map(o, func(v any) any {
			if list, ok := v.([]any); ok {
				return Set(list)
			}
			return v
		}).(Object)
	}
	return o
}

// Arrived reports whether one of the paths ends here.
func (paths Paths) Arrived() bool {
	return slices.ContainsFunc(paths, func(p Path) bool { return len(p) == 0 })
}

// Fields returns the names of the fields through which the paths go on, sorted.
func (paths Paths) Fields() (names []string) {
	for _, p := range paths {
		names = append(names, p[:min(len(p), 1)]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// InField returns what is left of the paths inside a field of an object.
func (paths Paths) InField(name string) (below Paths) {
	for _, p := range paths {
		if len(p) > 0 && p[0] == name {
			below = append(below, p[1:])
		}
	}
	return below
}

// InElement returns what is left of the paths inside an element of a list.
func (paths Paths) InElement(index int) (below Paths) {
	for _, p := range paths {
		if len(p) == 0 {
			continue
		}
		if rest, ok := p.inElement(index); ok {
			below = append(below, rest)
		}
	}
	return below
}
