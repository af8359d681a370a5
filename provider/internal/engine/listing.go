package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const (
	secretMark  = "[secret]"
	unknownMark = "[unknown]"
)

// Listing spells the declared items one to a line, as they are compared and with
// secrets masked. A line diff of two listings shows a change of order truthfully,
// which a diff by index cannot.
func (p *Program) Listing() string {
	lines := make([]string, len(p.Declared), len(p.Declared)+p.Vague)
	for i := range p.Declared {
		lines[i] = p.line(i, p.Declared[i].Value)
	}
	return p.join(append(lines, slices.Repeat([]string{unknownMark}, p.Vague)...), nil)
}

func (p *Program) join(lines, notes []string) string {
	if p.IgnoreOrder || p.Model.Ordering == target.Unordered {
		slices.Sort(lines)
	}
	// The empty lines at both ends keep even a list of one item a text of many lines.
	return strings.Join(slices.Concat([]string{""}, lines, notes, []string{""}), "\n")
}

func (p *Program) line(declared int, v value.Object) string {
	d, item := &p.Declared[declared], &p.Items[p.Written[declared]]
	var line string
	if d.Partition != "" {
		line = d.Partition + " "
	}
	if item.Key != "" && !item.SecretKey && item.Key != d.Name {
		line += quote(item.Key) + ": "
	}
	switch {
	case d.Ref != nil && item.SecretKey:
		return line + "ref " + secretMark
	case d.Ref != nil && d.Ref.ID != "":
		return line + "ref id " + value.Canonical(d.Ref.ID)
	case d.Ref != nil:
		return line + "ref " + value.Canonical(d.Ref.Name)
	case item.SecretKey && len(item.Secret) > 0:
		return line + secretMark
	}
	v = p.Model.Compared(v)
	if len(item.Secret)+len(item.Unknown) > 0 {
		v = maps.Clone(v)
		public := p.public(p.Written[declared], v)
		for field := range v {
			if public[field] == nil && len(item.Secret) > 0 {
				v[field] = secretMark
			}
		}
		for _, field := range item.Unknown {
			v[field] = unknownMark
		}
	}
	return line + value.Canonical(v)
}

// Digest is equal for two programs exactly when they declare the same items,
// secrets included.
func (p *Program) Digest() []string {
	digest := make([]string, len(p.Declared))
	for i := range p.Declared {
		d := &p.Declared[i]
		digest[i] = d.Partition + "\x00" + p.Items[p.Written[i]].Key + "\x00" + value.Canonical(p.Model.Compared(d.Value))
		if d.Ref != nil {
			digest[i] += d.Ref.Name + "\x00" + d.Ref.ID
		}
	}
	if p.IgnoreOrder || p.Model.Ordering == target.Unordered {
		slices.Sort(digest)
	}
	return digest
}

// Seen is a declared item as it is in the live list.
type Seen struct {
	Declared int
	ID       string       // its name, where there are no ids
	Value    value.Object // nil if it is as declared
}

// Seen returns the declared items that exist, in live order. Items without a
// place keep the one that they are declared at.
func (d *Decision) Seen() []Seen {
	var seen []Seen
	var slots, placed []int
	for i, pair := range d.match.Pairs {
		h := max(pair.Live, pair.Replaces)
		if h == none {
			continue
		}
		if d.placed(d.s.Live[h].Value) {
			slots, placed = append(slots, len(seen)), append(placed, h)
		}
		seen = append(seen, d.seen(i, h))
	}
	slices.Sort(placed)
	for i, h := range placed {
		seen[slots[i]] = d.seen(d.match.Taker[h], h)
	}
	return seen
}

func (d *Decision) seen(declared, h int) Seen {
	item, m := &d.s.Live[h], d.p.Model
	s := Seen{Declared: declared, ID: item.ID}
	if m.NoIDs {
		s.ID = item.Name
	}
	if changed := d.match.Pairs[declared].Changed; len(changed) > 0 {
		want := d.p.Declared[declared].Value
		s.Value = m.Overlay(want, item.Value, changed)
		// A run that failed may have written a secret that these inputs know nothing of.
		if r := d.recordOf(h); r != nil && r.Secret && (len(r.Tried) > 0 || !value.Equal(r.Value, want)) {
			for _, field := range changed {
				s.Value[field] = secretMark
			}
			if m.NoIDs {
				s.ID = m.Name(s.Value)
			}
		}
	}
	return s
}

// InLine reports whether the live list and the records are as the program wants.
func (d *Decision) InLine() bool {
	return d.Writes() == 0 && len(d.Missing) == 0 && len(d.handovers()) == 0
}

// Listing is Program.Listing for the live list. It differs from the program's
// unless the list is in line and there is no trouble to note.
func (d *Decision) Listing(trouble string) string {
	declared := d.p.Listing()
	if d.InLine() && trouble == "" {
		return declared
	}
	seen := d.Seen()
	if d.p.SortBy != nil {
		slices.SortFunc(seen, func(a, b Seen) int { return a.Declared - b.Declared })
	}
	var lines, notes []string
	for _, s := range seen {
		v := d.p.Declared[s.Declared].Value
		if s.Value != nil {
			v = s.Value
		}
		lines = append(lines, d.p.line(s.Declared, v))
	}
	for h := range d.s.Live {
		if d.nodes[h].doomed && d.match.Taker[h] == none {
			notes = append(notes, "! not declared: "+d.label(h))
		}
	}
	for _, missing := range d.Missing {
		notes = append(notes, "! missing: "+missing)
	}
	if trouble != "" {
		notes = append(notes, "! "+trouble)
	}
	// Where the lines cannot show all that is amiss, the steps to mend it do.
	if d.secret || d.p.Position() != plan.Anywhere || d.p.SortBy != nil || d.p.join(lines, notes) == declared {
		// This text is stored, and a refresh cannot know whose secret a foreign item is.
		discreet := *d
		discreet.discreet = true
		notes = append(notes, shorten(len(d.Steps), func(i int) string { return "! to do: " + discreet.StepWords(i) }, "! and %d more")...)
	}
	// Without a note, a program edited to equal the live list would never update its records.
	if len(notes) == 0 || len(d.handovers()) > 0 {
		notes = append(notes, "! the next update brings this into line")
	}
	return d.p.join(lines, notes)
}
