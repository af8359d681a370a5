package engine

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// blurred is a name without the differences that are easy to miss.
func blurred(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), " ")
}

// sought is a name that the program has and the list does not.
type sought struct{ label, scope, name string }

func (d *Decision) unfound() (names []sought) {
	if pl := d.p.Placement; pl != nil && pl.Anchor != nil && d.match.Anchor == none {
		names = append(names, sought{"the anchor " + quote(pl.Anchor.Name), "", pl.Anchor.Name})
	}
	for i, pair := range d.match.Pairs {
		if declared := &d.p.Declared[i]; pair.Live == none && pair.Replaces == none {
			name := declared.Name
			if declared.Ref != nil {
				name = declared.Ref.Name
			}
			names = append(names, sought{declared.Label, declared.Partition, name})
		}
	}
	return names
}

// Lookalikes explains the names that were not found, though a foreign item has
// one much like it. It gives that item's place, since its name may be near a secret.
func (d *Decision) Lookalikes() []string {
	names := d.unfound()
	if len(names) == 0 {
		return nil
	}
	type scoped struct{ scope, name string }
	foreign := map[scoped]int{}
	for h := range d.s.Live {
		if n := &d.nodes[h]; n.declared == none && !n.doomed && n.item.Name != "" {
			foreign[scoped{n.item.Partition, blurred(n.item.Name)}] = h
		}
	}
	var lines []string
	for _, s := range names {
		if h, ok := foreign[scoped{s.scope, blurred(s.name)}]; ok && s.name != "" && d.s.Live[h].Name != s.name {
			lines = append(lines, fmt.Sprintf("%s differs from item %d of the list only in spaces, letter case or the encoding of accents; "+
				"if that item is meant, spell the two alike", s.label, h+1))
		}
	}
	return shorten(len(lines), func(i int) string { return lines[i] }, "%d more items are much like foreign ones")
}
