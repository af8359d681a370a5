// Package engine decides what to write. It takes a program, the records of what
// is owned and a live list through matching, planning and checking to a Decision,
// which is plain data. It does no I/O and knows nothing of Pulumi.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Spec is a list as the user wrote it.
type Spec struct {
	Items         []Item
	Authoritative bool
	Adopt         bool
	Placement     *Placement
	IgnoreOrder   bool
	SortBy        *SortBy
	Strict        bool
	IgnoreFields  []string
}

// Item is one written item.
type Item struct {
	Key   string
	Value value.Object // without the Unknown fields
	Ref   *match.Ref

	Unknown   []string // top-level fields that a preview does not know in full
	Vague     bool     // a preview does not know which item this is
	Secret    []string // top-level fields that hold a secret
	SecretKey bool     // Key or Ref is secret
}

func (i *Item) isSecret() bool { return i.SecretKey || len(i.Secret) > 0 }

// Placement says where declared items sit among foreign ones.
type Placement struct {
	Position plan.Position `json:"position" enum:"anywhere,first,last,before,after"`
	Anchor   *match.Ref    `json:"anchor"`
	Directly bool          `json:"directly"`
}

// SortBy orders items by a field.
type SortBy struct {
	Field          string `json:"field"`
	Descending     bool   `json:"descending"`
	IncludeForeign bool   `json:"includeForeign"`
}

// Program is a Spec that has been checked against its target.
type Program struct {
	Spec
	Model *match.Model
	// Declared has each item once for each scope, and Written its index in Items.
	Declared []match.Declared
	Written  []int
	// Vague counts the items that a preview cannot tell apart yet.
	Vague int

	hidden   []bool // for each declared item, whether its key is secret
	sortPath value.Path
}

// Declare checks a spec. It returns every fault, each led by its path.
func Declare(t target.Target, spec Spec) (*Program, []error) {
	p := &Program{Spec: spec}
	var faults []error
	var ignore []value.Path
	for i, field := range spec.IgnoreFields {
		if path, err := value.ParsePath(field); err != nil {
			faults = append(faults, fmt.Errorf("ignoreFields[%d]: %w", i, err))
		} else if len(path) == 1 && path[0] == t.Traits().NameField {
			faults = append(faults, fmt.Errorf("ignoreFields[%d]: %s is the name, by which items are told apart; leave it out", i, field))
		} else {
			ignore = append(ignore, path)
		}
	}
	p.Model = match.NewModel(t, ignore)
	faults = append(faults, p.checkOrder()...)
	return p, append(faults, p.declareItems(t)...)
}

// Position is that of Placement, or its default.
func (s *Spec) Position() plan.Position {
	if s.Placement == nil {
		return plan.Anywhere
	}
	return cmp.Or(s.Placement.Position, plan.Anywhere)
}

// SortsForeign reports whether every foreign item is treated as a ref.
func (s *Spec) SortsForeign() bool { return s.SortBy != nil && s.SortBy.IncludeForeign }

// Exact reports whether the program is known in full.
func (p *Program) Exact() bool {
	return p.Vague == 0 && !slices.ContainsFunc(p.Items, func(i Item) bool { return len(i.Unknown) > 0 })
}

// Drops reports whether some owned item is no longer declared.
func (p *Program) Drops(records []match.Record) bool {
	declared := make(map[match.Key]bool, len(p.Declared))
	for i := range p.Declared {
		declared[p.Declared[i].Key] = true
	}
	return slices.ContainsFunc(records, func(r match.Record) bool { return !declared[r.Key] })
}

// Hidden reports whether the key of a declared item is derived from a secret.
func (p *Program) Hidden(declared int) bool { return p.hidden[declared] }

// Reveals reports whether the id of a declared item may be derived from a secret.
func (p *Program) Reveals(declared int, id string) bool {
	d, item := &p.Declared[declared], &p.Items[p.Written[declared]]
	switch {
	case !d.Secret:
		return false
	case d.Ref != nil:
		return true
	case p.Model.NoIDs || p.Model.Partitions != nil:
		return p.Model.Name(p.public(p.Written[declared], d.Value)) != d.Name
	default:
		return slices.ContainsFunc(item.Secret, func(field string) bool { return value.Text(item.Value[field]) == id })
	}
}

func (p *Program) checkOrder() (faults []error) {
	refuse := func(when bool, message string) {
		if when {
			faults = append(faults, errors.New(message))
		}
	}
	unordered, position := p.Model.Ordering == target.Unordered, p.Position()
	if pl := p.Placement; pl != nil {
		anchored := position == plan.Before || position == plan.After
		refuse(unordered, "placement: this target has no order; leave placement out")
		refuse(anchored && pl.Anchor == nil, "placement.anchor: before and after need an anchor; give the name or id of a foreign item")
		refuse(!anchored && pl.Anchor != nil, "placement.anchor: only before and after take an anchor; set position to one of them, or leave the anchor out")
		refuse(!anchored && pl.Directly, "placement.directly: only before and after take it; leave it out")
		refuse(pl.Anchor != nil && (pl.Anchor.Name == "") == (pl.Anchor.ID == ""), "placement.anchor: give either name or id")
		refuse(anchored && p.Authoritative, "placement.anchor: authoritative would delete the anchor; declare it as a ref in its place instead")
		refuse(position != plan.Anywhere && p.IgnoreOrder, "placement: with order: ignore nothing is moved; leave one of them out")
	}
	if s := p.SortBy; s != nil {
		var err error
		if p.sortPath, err = value.ParsePath(s.Field); err != nil {
			faults = append(faults, fmt.Errorf("sortBy.field: %w", err))
		}
		refuse(unordered, "sortBy: this target has no order; leave sortBy out")
		refuse(p.IgnoreOrder, "sortBy: with order: ignore nothing is moved; leave one of them out")
		refuse(s.IncludeForeign && p.Authoritative, "sortBy.includeForeign: authoritative deletes foreign items instead; leave one of them out")
		refuse(s.IncludeForeign && position != plan.Anywhere, "sortBy.includeForeign: it orders the whole list; leave placement out")
	}
	return faults
}

func (p *Program) declareItems(t target.Target) (faults []error) {
	scopes := []string{""}
	if p.Model.Partitions != nil {
		scopes = p.Model.Partitions.All()
	}
	p.Declared = make([]match.Declared, 0, len(p.Items)*len(scopes))
	keys, names := make(map[string]int, len(p.Items)), map[string]int{}
	for i := range p.Items {
		d, hidden, itemFaults := p.declareItem(t, i)
		faults = append(faults, itemFaults...)
		if d.Key.Key == "" {
			continue
		}
		if first, repeated := names[p.Model.Fold(d.Name)]; repeated {
			faults = append(faults, fmt.Errorf("items[%d]: %s has the same name as items[%d], and names are unique in this list; remove one", i, d.Label, first))
			continue
		}
		if first, repeated := keys[d.Key.Key]; repeated {
			faults = append(faults, fmt.Errorf("items[%d]: %s repeats the key of items[%d]; remove one, or give each its own key", i, d.Label, first))
			continue
		}
		if keys[d.Key.Key] = i; p.Model.UniqueNames && d.Name != "" {
			names[p.Model.Fold(d.Name)] = i
		}
		label := d.Label
		for _, d.Partition = range scopes {
			if d.Partition != "" {
				d.Label = label + " on " + d.Partition
			}
			p.Declared, p.Written, p.hidden = append(p.Declared, d), append(p.Written, i), append(p.hidden, hidden)
		}
	}
	return faults
}

// declareItem returns an item without a key if it cannot be told which it is.
func (p *Program) declareItem(t target.Target, i int) (d match.Declared, hidden bool, faults []error) {
	item := &p.Items[i]
	fault := func(path string, err error) { faults = append(faults, fmt.Errorf("items[%d]%s: %w", i, path, err)) }
	d = match.Declared{Ref: item.Ref, Unknown: item.Unknown, Secret: item.isSecret()}
	natural, secretName := "", item.SecretKey && item.Ref != nil
	switch {
	case item.Vague:
		p.Vague++
		return d, false, nil
	case (item.Ref == nil) == (item.Value == nil):
		fault("", errors.New("give either value, for an item that this resource owns, or ref, for one that it only orders"))
		return d, false, faults
	case item.Ref != nil && (item.Ref.Name == "") == (item.Ref.ID == ""):
		fault(".ref", errors.New("give either name or id"))
		return d, false, faults
	case item.Ref != nil && item.Ref.ID != "":
		natural = "id:" + item.Ref.ID
	case item.Ref != nil:
		d.Name, natural = item.Ref.Name, item.Ref.Name
	default:
		var errs []error
		if d.Value, errs = t.Normalize(item.Value); len(item.Unknown) == 0 {
			for _, err := range errs {
				fault(".value", err)
			}
		}
		d.Name = t.Name(d.Value)
		if natural = d.Name; natural == "" && p.Model.ContentNamed {
			natural = value.Canonical(p.Model.Compared(d.Value))
		}
		fromContent := d.Name == "" || p.Model.ContentNamed && p.Model.NameField == ""
		secretName = len(item.Secret) > 0 && (fromContent || t.Name(p.public(i, d.Value)) != d.Name)
		if len(item.Unknown) > 0 && fromContent {
			if d.Name, natural = "", ""; item.Key == "" {
				p.Vague++
				return d, false, nil
			}
		}
	}
	if d.Key.Key = cmp.Or(item.Key, natural); d.Key.Key == "" && len(faults) == 0 {
		fault("", errors.New("the item has no name; give it a key"))
	}

	hidden = item.SecretKey || item.Key == "" && secretName
	switch {
	case hidden:
		d.Label = fmt.Sprintf("items[%d] (secret)", i)
	case item.Key != "" && (secretName || d.Name == "" || isContent(d.Name)):
		d.Label = quote(item.Key)
	case item.Ref != nil && item.Ref.ID != "":
		d.Label = "id " + quote(item.Ref.ID)
	default:
		d.Label = quote(natural)
	}
	return d, hidden, faults
}

// public returns those fields of v that were written in clear.
func (p *Program) public(written int, v value.Object) value.Object {
	item := &p.Items[written]
	out := maps.Clone(v)
	maps.DeleteFunc(out, func(field string, _ any) bool {
		return item.Value[field] == nil || slices.Contains(item.Secret, field)
	})
	return out
}
