package array

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// notText matches what YAML 1.1 or 1.2 reads as something else when it is bare.
var notText = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`(?i:y|yes|n|no|true|false|on|off|null|[-+]?\.(?:inf|nan))|~|<<|=`,
	`[-+]?0(?:b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)`,
	`[-+]?(?:[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?`,
	`[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+(?:\.[0-9_]*)?`, // base 60, as in 22:22
	`[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:(?:[Tt]| +)[0-9]{1,2}:.*)?`,
}, "|") + `)$`)

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// canBeBare reports whether a text reads as itself without quotes.
func canBeBare(text string, inFlow bool) bool {
	switch {
	case text == "", !isPrintable(text), strings.ContainsAny(text[:1], " ,[]{}#&*!|>'\"%@`"):
		return false
	case strings.ContainsAny(text[:1], "-?:") && (len(text) == 1 || text[1] == ' '):
		return false
	case strings.HasPrefix(text, "---"), strings.HasPrefix(text, "..."), strings.HasSuffix(text, " "), strings.HasSuffix(text, ":"):
		return false
	case strings.Contains(text, ": "), strings.Contains(text, " #"), inFlow && (strings.ContainsAny(text, ",[]{}?") || text[0] == ':'):
		return false
	}
	// Go's parsers know a few more ways to write a number than either version.
	return !notText.MatchString(text) && (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag() == "!!str"
}

// requoted returns a text in the quotes that the text before it had.
func requoted(text, spelled string, was yaml.Style) string {
	switch {
	case was&yaml.SingleQuotedStyle != 0 && isPrintable(text):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case was&yaml.DoubleQuotedStyle != 0:
		return strconv.Quote(text)
	default:
		return spelled
	}
}

// inline spells a value as YAML on one line.
func (e *editor) inline(v any, inFlow bool) string {
	if text, isText := v.(string); isText {
		if canBeBare(text, inFlow) {
			return text
		}
		return strconv.Quote(text) // YAML knows each of Go's escapes
	}
	kind, parts := e.partsOf(v)
	members := make([]string, len(parts))
	for i, p := range parts {
		if members[i] = e.inline(p.value, true); kind == object {
			members[i] = e.inline(p.key, true) + ": " + members[i]
		}
	}
	switch kind {
	case list:
		return "[" + strings.Join(members, ", ") + "]"
	case object:
		return "{" + strings.Join(members, ", ") + "}"
	default:
		return value.Canonical(v)
	}
}

// indentBelow returns the indentation of a block below a key.
func (e *editor) indentBelow(indent string, kind kind) string {
	if kind == list && e.flush {
		return indent
	}
	return indent + e.unit
}

// writeMember writes the lines of a new member of a block collection, but for the
// indentation of the first.
func (e *editor) writeMember(out *strings.Builder, container kind, p part, indent string) {
	kind, parts := e.partsOf(p.value)
	if container == list {
		out.WriteString("-")
		indent += "  "
	} else {
		out.WriteString(e.inline(p.key, false) + ":")
		indent = e.indentBelow(indent, kind)
	}
	if len(parts) == 0 {
		out.WriteString(" " + e.inline(p.value, false) + e.newline)
	}
	for i, inner := range parts {
		switch {
		case i > 0:
			out.WriteString(indent)
		case container == list:
			out.WriteString(" ")
		default:
			out.WriteString(e.newline + indent)
		}
		e.writeMember(out, kind, inner, indent)
	}
}
