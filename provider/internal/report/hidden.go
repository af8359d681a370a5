package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// hidesName reports whether a live item must be called by its place, because its name
// is content that the program hides. It may be a declared value, edited or dropped.
func (r Report) hidesName(item *target.Item) bool {
	if item.Name == "" {
		return r.plan.Program.HideValues && item.ID == ""
	}
	return r.plan.Program.HidesNames()
}

// Hidden are the declared values of a program that hides them. A Report keeps them
// out of its own words; this is for the words that a message passes on, such as a
// target's or a server's.
//
// They are not treated as Secrets are, because most are words such as "deny" or 1,
// which the message may well use for its own ends.
type Hidden []string

const hiddenMark = "[hidden]"

// With adds every text and number in a value.
func (h Hidden) With(v any) Hidden {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			h = h.With(element)
		}
	case value.Object:
		for _, field := range v {
			h = h.With(field)
		}
	case string, float64:
		h = append(h, value.Text(v))
	}
	return h
}

// MaskQuoted hides each value where it stands in quotes, as the core and the targets write it.
func (h Hidden) MaskQuoted(text string) string {
	if !strings.Contains(text, `"`) {
		return text
	}
	for _, hidden := range h {
		if hidden != "" {
			text = strings.ReplaceAll(text, strconv.Quote(hidden), hiddenMark)
		}
	}
	return text
}

// Mask also hides the values that stand bare, unless they are very short, and the
// longer words of each. A server or a parser may echo any part of what it was given.
func (h Hidden) Mask(text string) string {
	const shortestValue, shortestWord = 4, 6
	var bare Secrets
	for _, hidden := range h {
		if len(hidden) >= shortestValue {
			bare = append(bare, hidden)
		}
		words := strings.FieldsFunc(hidden, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=,", r) })
		bare = append(bare, slices.DeleteFunc(words, func(word string) bool { return len(word) < shortestWord })...)
	}
	slices.Sort(bare)
	return slices.Compact(bare).maskAs(h.MaskQuoted(text), hiddenMark)
}
