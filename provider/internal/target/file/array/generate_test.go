package array_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file/array"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// generator writes random files in the many ways in which people write them.
type generator struct {
	*rand.Rand
	serial int // makes each key and comment unique
	// anchors says whether elements may have anchors, which can make a change unsafe.
	anchors bool
	aliases []string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) sometimes(text string) string { return g.pick("", "", "", text) }

func (g *generator) unique(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s%d_", prefix, g.serial)
}

func (g *generator) value(depth int) any {
	switch n := g.IntN(8); {
	case n == 0 && depth < 3:
		return g.object(depth + 1)
	case n == 1 && depth < 3:
		list := make([]any, g.IntN(3))
		for i := range list {
			list[i] = g.value(depth + 1)
		}
		return list
	case n == 2:
		return float64(g.IntN(100)) / 4
	case n == 3:
		return g.IntN(2) == 0
	default:
		return g.pick("web", "no", "010", "", "a: b", "a,b]", "two\nlines\n", "é \"q\" 'r'", "x # y", "// z", "-", "?x", "k:v")
	}
}

func (g *generator) object(depth int) value.Object {
	o := value.Object{}
	for range g.IntN(4) {
		o[g.pick("name", "on", "a b", g.unique("k"))] = g.value(depth)
	}
	return o
}

// mutated returns a value with a change somewhere in it.
func (g *generator) mutated(v any) any {
	switch v := v.(type) {
	case value.Object:
		out := g.object(2)
		for _, key := range value.Keys(v) {
			switch g.IntN(6) {
			case 0:
			case 1:
				out[key] = g.value(1)
			case 2, 3:
				out[key] = g.mutated(v[key])
			default:
				out[key] = v[key]
			}
		}
		return out
	case []any:
		out := []any{}
		for _, i := range g.Perm(len(v))[g.IntN(len(v)+1)/2:] {
			out = append(out, g.mutated(v[i]))
		}
		return append(out, []any{g.value(2)}[:g.IntN(2)]...)
	default:
		return v
	}
}

// bracketed writes a collection in flow style or in JSON.
func (g *generator) bracketed(brackets, indent string, isYAML bool, member func(indent string) string) string {
	comment := func() string {
		if isYAML {
			return "# " + g.unique("note")
		}
		return g.pick("// "+g.unique("note")+", ]", "/* "+g.unique("note")+" */", "/* "+g.unique("note")+"\n */")
	}
	inner := indent + "  "
	lineBreak := func(indent string) string {
		return g.sometimes(" "+comment()) + g.sometimes("\n") + g.sometimes("\n"+indent+comment()+g.sometimes("\n")) + "\n" + indent
	}
	inline := func() string {
		if isYAML {
			return g.pick("", " ")
		}
		return g.pick("", " ", " ", " /* "+g.unique("note")+" */ ")
	}
	style, count := g.IntN(4), g.IntN(4)
	out := brackets[:1]
	for i := range count {
		comma := ","[:min(i, 1)]
		switch {
		case style == 0 || style == 3 && g.IntN(2) == 0:
			out += comma + lineBreak(inner)
		case style == 1 && i > 0:
			out += g.sometimes(" "+comment()) + "\n" + inner + ", "
		default:
			out += comma + inline()
		}
		out += member(inner)
	}
	if count > 0 {
		out += g.sometimes(",")
	}
	if style == 2 {
		return out + inline() + brackets[1:]
	}
	return out + lineBreak(inner) + brackets[1:]
}

func (g *generator) json(indent string, depth int) string {
	switch n := g.IntN(5); {
	case n < 2 && depth < 3 || depth == 0:
		return g.bracketed("{}", indent, false, func(indent string) string {
			return `"` + g.unique("k") + `"` + g.pick(":", ": ", " : ") + g.json(indent, depth+1)
		})
	case n == 2 && depth < 3:
		return g.bracketed("[]", indent, false, func(indent string) string { return g.json(indent, depth+1) })
	default:
		return g.pick("1.0", "1e3", "null", "true", `"a\\"`, `"\u00e9 // /* ,]"`, "3.14159265358979323846")
	}
}

func (g *generator) flow(indent string, depth int) string {
	switch n := g.IntN(6); {
	case n == 0 && depth < 3 || depth == 0:
		return g.bracketed("{}", indent, true, func(indent string) string { return g.unique("k") + ": " + g.flow(indent, depth+1) })
	case n == 1 && depth < 3:
		return g.bracketed("[]", indent, true, func(indent string) string { return g.flow(indent, depth+1) })
	case n == 2:
		return "*" + g.pick(g.aliases...)
	default:
		return g.pick("1.0", "0x10", "~", "yes", "two words", "a#b", "é", `'it''s # ]'`, `"q\" \\"`, "!!str 5", "folded\n"+indent+"  text", "'a\n\n"+indent+"  b'")
	}
}

// block writes what follows the colon or the dash of a member, and its line break.
func (g *generator) block(indent string, depth int, afterDash bool) string {
	remark := g.sometimes(" # " + g.unique("note"))
	anchor := ""
	if g.anchors && g.IntN(4) == 0 {
		name := g.unique("a")
		anchor = " &" + name
		defer func() { g.aliases = append(g.aliases, name) }()
	}
	switch n := g.IntN(8); {
	case n < 3 && depth < 3 || depth == 0 && n < 7:
		isList := n == 0 && depth > 0
		if afterDash && anchor == "" && g.IntN(4) > 0 {
			return " " + strings.TrimLeft(g.members(indent+"  ", depth+1, isList, false), " ")
		}
		if !isList || afterDash || g.IntN(2) == 0 {
			indent += g.pick("  ", "    ")
		}
		return anchor + remark + "\n" + g.members(indent, depth+1, isList, true)
	case n == 3:
		return anchor + g.pick(" |", " >", " |-", " >-") + remark + "\n" + indent + "      text\n\n" + indent + "       # no comment\n"
	case n == 4:
		return anchor + remark + "\n"
	default:
		text := g.flow(indent, depth)
		if text[0] == '*' {
			anchor += g.pick("\n" + indent + "  -") // an alias cannot have an anchor of its own
		}
		return anchor + " " + text + remark + "\n"
	}
}

func (g *generator) members(indent string, depth int, isList, mayLead bool) string {
	out := ""
	for i := range 1 + g.IntN(3) {
		if i > 0 || mayLead {
			out += g.sometimes("\n") + g.sometimes(g.pick(indent, "")+"# "+g.unique("note")+"\n"+g.sometimes("\n"))
		}
		switch {
		case isList:
			out += indent + "-" + g.block(indent, depth, true)
		case i == 0 && g.IntN(8) == 0:
			out += indent + "<<: *base\n"
		default:
			out += indent + g.pick(g.unique("k"), g.unique("k"), `"`+g.unique("k")+`"`) + ":" + g.block(indent, depth, false)
		}
		out += g.sometimes(indent + "  # " + g.unique("note") + "\n")
	}
	return out
}

// file returns a file that has, or lacks, a list at /top/l.
func (g *generator) file(isYAML bool) (array.Format, string) {
	f := array.Format{YAML: isYAML, Pointer: value.Path{"top", "l"}, NameField: "name"}
	var text string
	if isYAML {
		g.aliases = []string{"base"}
		if f.Document = g.IntN(2); f.Document == 1 {
			text = "top: {l: [1]}\n---\n"
		}
		text += "base: &base {inherited: 1}\ntop:\n" + g.members("  ", 2, false, true)
		switch g.IntN(8) {
		case 0:
			text += g.pick("", "  l:\n", "  l: []\n")
		case 1, 2:
			text += "  l: " + g.bracketed("[]", "  ", true, func(indent string) string { return g.flow(indent, 0) }) + "\n"
		default:
			text += "  l:\n" + g.members(g.pick("  ", "    "), 0, true, true)
		}
		text += g.pick("", g.members("", 2, false, true)) + g.sometimes("---\nlast: 1\n")
		if !strings.HasSuffix(text, "no comment\n") && g.IntN(4) == 0 {
			text += "end: 1"
		}
	} else {
		list := g.bracketed("[]", "  ", false, func(indent string) string { return g.json(indent, g.IntN(4)/3) })
		text = g.sometimes("// top\n") + `{"a": ` + g.json("", 1) + `, "top": {` + g.pick(`"l": `+list, `"l": `+list, `"l":`+list+",", `"m": 1`) + "}}" + g.sometimes(" // end")
	}
	return f, strings.ReplaceAll(text, "\n", g.pick("\n", "\n", "\r\n"))
}
