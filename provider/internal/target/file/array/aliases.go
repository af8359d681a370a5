package array

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// sameOutside reports whether all but the list means the same in two files. In
// JSON no text can change the meaning of another, so only YAML is compared.
func sameOutside(was, is *Document) bool {
	if !was.isYAML {
		return true
	}
	if len(was.documents) != len(is.documents) {
		return false
	}
	c := comparison{}
	for i := range was.documents {
		if i != was.format.Document && !c.same(was.documents[i], is.documents[i]) {
			return false
		}
	}
	for depth := range was.format.Pointer {
		if !slices.EqualFunc(was.besidePath(depth), is.besidePath(depth), c.same) {
			return false
		}
	}
	return true
}

// besidePath returns the keys and values that the pointer passes by at a depth.
func (d *Document) besidePath(depth int) []*yaml.Node {
	if depth >= len(d.path) {
		return nil
	}
	at := d.path[depth]
	beside := slices.Clone(at.yaml.Content)
	if depth+1 == len(d.path) {
		return beside
	}
	taken := slices.Index(beside, d.path[depth+1].yaml)
	if at.kind == object {
		return slices.Delete(beside, taken-1, taken+1)
	}
	return slices.Delete(beside, taken, taken+1)
}

// comparison holds the pairs of anchors that were compared, so that each is
// compared once however many aliases lead to it.
type comparison map[[2]*yaml.Node]bool

func (c comparison) same(a, b *yaml.Node) bool {
	if a.Kind != b.Kind || a.Value != b.Value || a.Tag != b.Tag {
		return false
	}
	if a.Kind != yaml.AliasNode {
		return slices.EqualFunc(a.Content, b.Content, c.same)
	}
	anchors := [2]*yaml.Node{a.Alias, b.Alias}
	if c[anchors] {
		return true // had they differed, the comparison would have ended there
	}
	c[anchors] = true
	return c.same(a.Alias, b.Alias)
}

func walk(y *yaml.Node, visit func(*yaml.Node)) {
	visit(y)
	for _, below := range y.Content {
		walk(below, visit)
	}
}

// brokenAlias looks for an alias as the reason why a change was refused.
func (d *Document) brokenAlias(rows []target.Row) error {
	if !d.isYAML {
		return nil
	}
	itemOf := map[*yaml.Node]int{}
	for i := range d.items {
		walk(d.last().members[i].value.yaml, func(y *yaml.Node) { itemOf[y] = i })
	}
	placeOf := map[int]int{}
	for place, row := range rows {
		placeOf[row.From] = place
	}
	var aliases []*yaml.Node
	anchors := map[string]int{}
	for _, root := range d.documents {
		walk(root, func(y *yaml.Node) {
			if anchors[y.Anchor]++; y.Kind == yaml.AliasNode {
				aliases = append(aliases, y)
			}
		})
	}
	refuse := func(alias *yaml.Node, what string) error {
		return fmt.Errorf("line %d: the change would break this alias, since %s its anchor on line %d; write the content out in place of the alias",
			alias.Line, what, alias.Alias.Line)
	}
	var likely error
	for _, alias := range aliases {
		user, usedInList := itemOf[alias]
		owner, ownedInList := itemOf[alias.Alias]
		userPlace, userKept := placeOf[user]
		ownerPlace, ownerKept := placeOf[owner]
		switch {
		case usedInList && !userKept:
		case slices.ContainsFunc(d.path, func(n *node) bool { return n.yaml == alias.Alias }):
			return refuse(alias, "the list is part of")
		case ownedInList && !ownerKept:
			return refuse(alias, "it deletes")
		case ownedInList && usedInList && userPlace < ownerPlace:
			return refuse(alias, "it would stand above")
		case likely != nil:
		case ownedInList && rows[ownerPlace].Value != nil:
			likely = refuse(alias, "it edits")
		case anchors[alias.Value] > 1:
			likely = refuse(alias, "a namesake would take the place of")
		}
	}
	return likely
}
