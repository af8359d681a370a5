package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// array makes an item of every element of one array in a JSON document.
type array struct {
	pointer   value.Path
	nameField string
}

func (array) normalize(v value.Object) (value.Object, []error) { return v, nil }

func (a array) name(v value.Object) string {
	if a.nameField == "" {
		return value.Canonical(v)
	}
	return value.Text(v[a.nameField])
}

// tree is a document, cut open at its array or else at the object that lacks it.
type tree struct {
	data     []byte
	style    style
	at       container
	lacks    value.Path // the rest of the pointer, from at
	elements []target.Item
}

func (a array) parse(data []byte) (document, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		if data = []byte("{}\n"); len(a.pointer) == 0 {
			data = []byte("[]\n")
		}
		t, _ := a.cut(data) // it finds nothing wrong with these
		t.style = style{newline: "\n", unit: "  "}
		return t, target.ErrNotFound
	}
	if !json.Valid(data) {
		return nil, syntaxError(data)
	}
	t, err := a.cut(data)
	switch {
	case err != nil:
		return nil, err
	case len(t.lacks) > 0:
		return t, target.ErrNotFound
	}
	t.elements = make([]target.Item, len(t.at.members))
	for i, m := range t.at.members {
		raw := data[m.value:m.end]
		v, err := value.Decode(raw)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lineAt(data, m.value), err)
		}
		if o, ok := v.(value.Object); ok {
			t.elements[i] = target.Item{Name: a.name(o), Value: o, Raw: raw}
		} else {
			// No program can own it, but one can name it as a ref or an anchor.
			t.elements[i] = target.Item{Name: value.Text(v), Value: value.Object{"": string(raw)}, Raw: raw, Opaque: true}
		}
	}
	return t, nil
}

func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

// syntaxError leaves out the offending character, which may be part of a secret.
func syntaxError(data []byte) error {
	offset := len(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		offset = min(int(syntax.Offset), offset)
	}
	return fmt.Errorf("line %d: not valid JSON, which has no comments, single quotes or trailing commas; mend the file, or use the format lines",
		lineAt(data, max(offset-1, 0)))
}

// cut follows the pointer through valid JSON.
func (a array) cut(data []byte) (*tree, error) {
	t := &tree{data: data, style: styleOf(data)}
	start := len(data) - len(bytes.TrimLeft(data, space))
	for depth := 0; ; depth++ {
		if data[start] == 'n' && depth == len(a.pointer) { // as Go writes an empty list
			data = slices.Concat(data[:start], []byte("[]"), data[start+len("null"):])
			t.data = data
		}
		if kind := data[start]; kind != '[' && (kind != '{' || depth == len(a.pointer)) {
			return nil, fmt.Errorf("line %d: target.file.pointer does not lead to an array; correct it", lineAt(data, start))
		}
		t.at = split(data, start)
		if depth == len(a.pointer) {
			return t, nil
		}
		var found []member
		for i, m := range t.at.members {
			if data[start] == '{' && m.key == a.pointer[depth] || data[start] == '[' && strconv.Itoa(i) == a.pointer[depth] {
				found = append(found, m)
			}
		}
		switch {
		case len(found) > 1:
			return nil, fmt.Errorf("line %d: the key %q is there twice; remove one", lineAt(data, found[1].start), a.pointer[depth])
		case len(found) == 1:
			start = found[0].value
		case data[start] == '[':
			return nil, fmt.Errorf("line %d: the array has no element %q; correct target.file.pointer", lineAt(data, start), a.pointer[depth])
		default:
			t.lacks = a.pointer[depth:]
			return t, nil
		}
	}
}

func (t *tree) items() []target.Item { return t.elements }

func (*tree) note(string) string { return "" }

func (t *tree) with(list []target.Row, _ string, _ bool) ([]byte, error) {
	l := t.at.layout(t.style)
	var parts []part
	if len(t.lacks) > 0 {
		elements := make([]any, len(list))
		for i, row := range list {
			elements[i] = row.Value
		}
		var v any = elements
		for _, key := range slices.Backward(t.lacks[1:]) {
			v = value.Object{key: v}
		}
		parts = append(t.at.parts(), part{from: -1, text: l.member(t.lacks[0], v)})
	}
	for _, row := range list {
		switch {
		case len(t.lacks) > 0:
		case row.From < 0:
			parts = append(parts, part{-1, l.spell(row.Value)})
		case row.Value == nil:
			parts = append(parts, part{row.From, t.elements[row.From].Raw})
		default:
			parts = append(parts, part{row.From, t.edited(row, l)})
		}
	}
	return slices.Concat(t.data[:t.at.open], t.at.join(parts, l), t.data[t.at.close+1:]), nil
}

// edited rewrites only the fields that change.
func (t *tree) edited(row target.Row, outer layout) []byte {
	if t.elements[row.From].Opaque {
		return outer.spell(row.Value)
	}
	object := split(t.data, t.at.members[row.From].value)
	l := object.layout(t.style)
	var parts []part
	for i, m := range object.members {
		switch {
		case !slices.Contains(row.Changed, m.key):
			parts = append(parts, part{i, t.data[m.start:m.end]})
		case row.Value[m.key] != nil:
			parts = append(parts, part{i, slices.Concat(t.data[m.start:m.value], l.spell(row.Value[m.key]))})
		}
	}
	for _, field := range row.Changed {
		if row.Value[field] != nil && !slices.ContainsFunc(object.members, func(m member) bool { return m.key == field }) {
			parts = append(parts, part{-1, l.member(field, row.Value[field])})
		}
	}
	return object.join(parts, l)
}
