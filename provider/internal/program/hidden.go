package program

import (
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// HidesNames reports whether the names of this list's items must stay out of
// messages: values are hidden, and a name here is content, as a line is.
func (p *Program) HidesNames() bool {
	return p.HideValues && (p.Model.NameIsContent || p.Model.NameField == "")
}

// hidesName is HidesNames for one item. An item without a name goes by its whole content.
func (p *Program) hidesName(item *Item, name string) bool {
	if item.Ref != nil && item.Ref.ID != "" && !p.Model.NoIDs {
		return false
	}
	return p.HidesNames() || p.HideValues && name == ""
}

// HidesKey reports whether a declared item must be called by its Place, because its
// key is secret, or is a name that is hidden.
func (p *Program) HidesKey(declared index.Declared) bool {
	d, item := &p.Declared[declared], p.Written(declared)
	return d.SecretKey || item.Key == "" && p.hidesName(item, d.Name)
}

// HidesIDs reports whether the ids of the items are made of names that are hidden.
func (p *Program) HidesIDs() bool {
	return p.HidesNames() && (p.Model.NoIDs || p.Model.Partitions != nil)
}

// Place says where a declared item is written, as in "items[3]".
func (p *Program) Place(declared index.Declared) string { return itemPath(p.written[declared]) }

// AnchorName returns the anchor's name or id in quotes, or "" if there is none to show.
func (p *Program) AnchorName() string {
	ref := p.Anchor()
	if ref == nil || p.hidesName(&Item{Ref: ref}, ref.Name) {
		return ""
	}
	if ref.Match != nil {
		return value.Quote(value.Canonical(ref.Match))
	}
	return value.Quote(ref.Name + ref.ID)
}
