package array

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// locator finds the offsets of parsed YAML nodes. The parser tells where a node
// starts but not where it ends, nor where its dashes, colons and commas are. So
// the locator walks the text along the nodes, which tell it what must come next.
type locator struct {
	*editor
	lost     *yaml.Node // the first node that was not where it had to be
	sawFlush bool
}

func (l *locator) locateRoot(y *yaml.Node) *node {
	at := l.startOfLine(y.Line)
	for range y.Column - 1 {
		_, size := utf8.DecodeRuneInString(l.text[at:])
		at += size
	}
	root := l.locate(y, nil, at)
	if root.start == root.end && at != l.lineStart(at) {
		return l.locate(y, nil, l.nextLine(at))
	}
	return root
}

// skip returns the offset of the next token.
func (l *locator) skip(at int) int {
	for at < len(l.text) {
		switch l.text[at] {
		case ' ', '\t', '\r', '\n':
			at++
		case '#':
			at = l.nextLine(at)
		default:
			return at
		}
	}
	return at
}

func (l *locator) has(at int, prefix string) bool { return strings.HasPrefix(l.text[at:], prefix) }

// past returns the offset after the next token, which must be the given one.
func (l *locator) past(y *yaml.Node, at int, token string) int {
	if next := l.skip(at); l.has(next, token) {
		return next + len(token)
	}
	l.lost = cmp.Or(l.lost, y)
	return at
}

// locate returns the node that is the next token after an offset.
func (l *locator) locate(y *yaml.Node, parent *node, after int) *node {
	n := &node{kind: scalar, yaml: y, parent: parent, start: l.skip(after), lead: l.pastProperties(y, after)}
	n.body = l.skip(n.lead)
	hasProperties := n.lead > after
	switch {
	case y.Kind == yaml.AliasNode:
		n.kind, n.end = alias, l.past(y, n.body, "*"+y.Value)
	case y.Kind != yaml.ScalarNode:
		l.locateCollection(n)
	case y.Value == "" && y.Style&^yaml.TaggedStyle == 0:
		n.body, n.end = n.lead, n.lead
		if !hasProperties {
			n.start = after
		}
	default:
		n.end = l.scalarEnd(y, n.body)
	}
	if y.Kind == yaml.ScalarNode && y.ShortTag() == "!!null" {
		n.kind = null
	}
	inFlowList := parent != nil && !parent.block && parent.kind == list
	if !n.block && (hasBreak(l.text[n.lead:n.body]) || inFlowList && !hasProperties) {
		n.lead = n.body
	}
	if n.kind >= list && hasOwnTag(y) {
		n.kind = scalar
		n.members, n.block = nil, false
	}
	return n
}

// pastProperties returns the offset after a node's anchor and tag.
func (l *locator) pastProperties(y *yaml.Node, at int) int {
	anchored := y.Anchor != ""
	// The parser does not report the tag "!", which only a scalar has a use for.
	tagged := y.Style&yaml.TaggedStyle != 0 || y.Kind == yaml.ScalarNode && (y.Tag == "!" || y.Value != "" && l.has(l.skip(at), "! "))
	for {
		next := l.skip(at)
		switch {
		case anchored && l.has(next, "&"):
			at, anchored = l.past(y, next, "&"+y.Anchor), false
		case tagged && l.has(next, "!"):
			at, tagged = next+strings.IndexAny(l.text[next:], space), false
		default:
			return at
		}
	}
}

func (l *locator) scalarEnd(y *yaml.Node, body int) int {
	switch {
	case y.Style&yaml.DoubleQuotedStyle != 0:
		return body + quotedLength(l.text[body:])
	case y.Style&yaml.SingleQuotedStyle != 0:
		at := l.past(y, body, "'")
		return l.past(y, l.pastVisible(y, at, strings.ReplaceAll(y.Value, "'", "''")), "'")
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return l.pastVisible(y, body, y.Value)
	}
	line := body
	visible := strings.TrimRight(y.Value, space)
	blankLines := y.Value[len(visible):]
	if visible != "" {
		line = l.pastVisible(y, l.nextLine(body), visible)
	} else if blankLines != "" {
		blankLines = "\n" + blankLines
	}
	for range strings.Count(strings.TrimSuffix(blankLines, "\n"), "\n") {
		line = l.nextLine(line)
	}
	return len(strings.TrimSuffix(strings.TrimSuffix(l.text[:l.nextLine(line)], "\n"), "\r"))
}

// pastVisible returns the offset after the characters of a scalar that has no
// escapes. Only white space is folded, so all others stand in the text.
func (l *locator) pastVisible(y *yaml.Node, at int, content string) int {
	if l.has(at, content) {
		return at + len(content)
	}
	for word := range strings.FieldsFuncSeq(content, func(r rune) bool { return strings.ContainsRune(space, r) }) {
		at = len(l.text) - len(strings.TrimLeft(l.text[at:], space))
		if !l.has(at, word) {
			l.lost = cmp.Or(l.lost, y)
			return at
		}
		at += len(word)
	}
	return at
}

func (l *locator) locateCollection(n *node) {
	y := n.yaml
	n.kind, n.block = list, y.Style&yaml.FlowStyle == 0
	opening, closing, size := "[", "]", 1
	if y.Kind == yaml.MappingNode {
		n.kind, opening, closing, size = object, "{", "}", 2
	}
	// In a flow list, "key: value" is a mapping without braces.
	isPair := n.kind == object && !n.block && len(y.Content) > 0 &&
		(!l.has(n.body, "{") || y.Content[0].Line == y.Line && y.Content[0].Column == y.Column)
	bracketed := !n.block && !isPair
	at := n.body
	if bracketed {
		at = l.past(y, at, opening)
	}
	n.members = make([]member, len(y.Content)/size)
	for i := range n.members {
		if bracketed && i > 0 {
			at = l.past(y, at, ",")
		}
		n.members[i] = l.locateMember(n, y.Content[i*size:], l.skip(at))
		if start := n.members[i].start; n.block && i > 0 && l.text[l.lineStart(start):start] != strings.Repeat(" ", l.column(n)) {
			l.lost = cmp.Or(l.lost, y.Content[i*size])
		}
		at = n.members[i].value.end
	}
	if bracketed {
		if next := l.skip(at); l.has(next, ",") {
			at = next + 1
		}
		at = l.past(y, at, closing)
	}
	n.end = at
	if isPair {
		n.kind, n.members = scalar, nil
	}
	l.learnIndentation(n)
}

// locateMember reads the element, or the key and value, with which content starts.
func (l *locator) locateMember(n *node, content []*yaml.Node, start int) member {
	at := start
	if n.kind == list {
		if n.block {
			at = l.past(content[0], at, "-")
		}
		return member{start: start, value: l.locate(content[0], n, at)}
	}
	key := content[0]
	// A question mark introduces the key, unless the key's own text starts with it.
	isText := key.Style == 0 && strings.HasPrefix(key.Value, "?") && l.has(at, key.Value[:min(2, len(key.Value))])
	if l.has(at, "?") && !isText {
		at++
	}
	at = l.locate(key, n, at).end
	if colon := l.skip(at); l.has(colon, ":") {
		at = colon + 1
	}
	return member{key: keyText(key), merge: isMerge(key), start: start, value: l.locate(content[1], n, at)}
}

// learnIndentation takes the file's habits from the first blocks below a key.
func (l *locator) learnIndentation(n *node) {
	if !n.block || n.parent == nil || n.parent.kind != object || l.unit != "" && (l.sawFlush || n.kind == object) {
		return
	}
	depth := l.column(n) - l.column(n.parent)
	if n.kind == list && !l.sawFlush {
		l.flush, l.sawFlush = depth == 0, true
	}
	if l.unit == "" && depth > 0 {
		l.unit = strings.Repeat(" ", depth)
	}
}
