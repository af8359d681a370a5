package impact

import (
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Example is one request, by the names of its fields. It gives every field that
// a rule tests and the request has. A value is a text, a float64 or a bool.
type Example map[string]any

// Describe writes an example on one line.
func (r *Requests) Describe(e Example) string {
	switch {
	case len(e) == 0:
		return "any request"
	case r.Format != nil:
		return r.Format(e)
	}
	var names []string
	for _, f := range r.Fields {
		names = append(names, f.Name)
	}
	return strings.Join(e.pairs(names...), " ")
}

// pairs returns name=value for each of the named fields that the example has.
func (e Example) pairs(names ...string) []string {
	var pairs []string
	for _, name := range names {
		if e[name] == nil {
			continue
		}
		text := value.Text(e[name])
		if quoted := strconv.Quote(text); text == "" || strings.Contains(text, " ") || len(quoted) != len(text)+2 {
			text = quoted
		}
		pairs = append(pairs, name+"="+text)
	}
	return pairs
}
