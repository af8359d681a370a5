package array

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// entry is the whole lines of one member of a YAML block collection, by offsets.
type entry struct {
	gap   int // blank lines, and comments that belong to no member
	above int // the comments directly above the member
	start int // its own lines, and the comments indented below them
	end   int
}

// column returns how far the members of a block collection are indented.
func (e *editor) column(n *node) int { return n.body - e.lineStart(n.body) }

// opener returns what stands before the first member on its line, if that is
// more than indentation: the dash in "- key: value".
func (e *editor) opener(n *node) string {
	if before := e.text[e.lineStart(n.body):n.body]; !isBlank(before) {
		return before
	}
	return ""
}

// commentColumn returns the column of the comment on the line that starts at an
// offset, or -1 if the line is not a comment.
func (e *editor) commentColumn(line int) int {
	rest := strings.TrimLeft(e.text[line:], " \t")
	if !strings.HasPrefix(rest, "#") {
		return -1
	}
	return len(e.text) - len(rest) - line
}

// below returns the start of the first line below an offset that is not a comment
// indented past a column.
func (e *editor) below(offset, column int) int {
	line := e.nextLine(offset)
	for e.commentColumn(line) > column {
		line = e.nextLine(line)
	}
	return line
}

func (e *editor) entries(n *node) []entry {
	column := e.column(n)
	entries := make([]entry, len(n.members))
	for i, m := range n.members {
		start := e.lineStart(m.start)
		en := entry{above: start, start: start, end: e.below(m.value.end, column)}
		if i > 0 {
			en.gap = entries[i-1].end
		} else if e.opener(n) != "" {
			en.gap = start
		}
		for line := start; line > en.gap; {
			line = e.lineStart(line - 1)
			indent := e.commentColumn(line)
			if indent < 0 {
				break
			}
			// A deeper comment cannot come first: it would join the member above.
			if indent <= column {
				en.above = line
			}
		}
		if i == 0 {
			en.gap = en.above
		}
		entries[i] = en
	}
	return entries
}

// joinBlock returns the lines of a block collection with other members, and the
// range of its old lines. The first line has spaces in place of the opener.
func (e *editor) joinBlock(n *node, parts []part) patch {
	entries, column := e.entries(n), e.column(n)
	gaps, aboves := make([]string, len(entries)), make([]string, len(entries))
	for i, en := range entries {
		gaps[i], aboves[i] = e.text[en.gap:en.above], e.text[en.above:en.start]
	}
	placed := placeGaps(parts, gaps, aboves)
	indent := strings.Repeat(" ", column)
	var out strings.Builder
	for i, p := range parts {
		out.WriteString(placed[i])
		if p.from == added {
			out.WriteString(indent)
			e.writeMember(&out, n.kind, p, indent)
			continue
		}
		out.WriteString(aboves[p.from] + indent)
		out.WriteString(e.patched(n.members[p.from].start, entries[p.from].end, p.patch))
	}
	out.WriteString(placed[len(parts)])
	return patch{entries[0].gap, entries[len(entries)-1].end, out.String()}
}

func (e *editor) spliceBlock(n *node, parts []part) patch {
	lines := e.joinBlock(n, parts)
	if e.opener(n) != "" {
		lines.start, lines.text = n.body, strings.TrimLeft(lines.text, space)
	}
	return lines
}

// collapse returns the patch that puts a text of one line in the place of a block
// collection. The comments between its members stay.
func (e *editor) collapse(n *node, text string) patch {
	left := e.joinBlock(n, nil)
	switch {
	case e.opener(n) != "":
		return patch{n.lead, left.end, text + e.newline + left.text}
	case n.parent != nil || n.start < n.body:
		return patch{n.lead, left.end, text + e.text[n.lead:left.start] + left.text}
	case text != "":
		left.text += text + e.newline
	}
	return left
}

// canExpand reports whether a null or an empty collection can become a block.
func (e *editor) canExpand(n *node) bool {
	switch {
	case !e.isYAML, n.yaml.Style&yaml.TaggedStyle != 0, hasBreak(e.text[n.lead:n.end]):
		return false
	case n.parent == nil:
		return n.start == n.end || n.body == e.lineStart(n.body) && n.start == n.body && strings.HasPrefix(e.text[n.end:], e.newline)
	default:
		return n.parent.block && n.parent.kind == object && e.text[n.lead-1] != ' ' && !hasBreak(e.text[n.lead-1:n.lead])
	}
}

// expand returns the patch that makes a block of a null or an empty collection.
func (e *editor) expand(n *node, kind kind, parts []part) patch {
	var out strings.Builder
	change, indent := patch{start: n.lead, end: n.end}, ""
	switch {
	case n.parent != nil:
		indent = e.indentBelow(strings.Repeat(" ", e.column(n.parent)), kind)
		change.end = e.below(n.end, len(indent))
		out.WriteString(e.text[n.end:change.end])
	case n.start < n.end:
		change.end = e.below(n.end, 0)
		out.WriteString(e.text[e.nextLine(n.end):change.end])
	}
	for _, p := range parts {
		out.WriteString(indent)
		e.writeMember(&out, kind, p, indent)
	}
	change.text = out.String()
	return change
}
