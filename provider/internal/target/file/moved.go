package file

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// A pointer such as /sites/1/acl leads to another array once a site is put first. That
// shows as owned items that are missing here, while a sibling (the same pointer with
// another index) has them all. But two sites may always have had equal items, and ours
// may just have been deleted by hand. So each read notes how many siblings hold a copy
// of our items, and they count as moved only if there are more of those than before.

// note is what the state keeps for a file.
type note struct {
	// copies counts the siblings that held all the declared items.
	copies int
	// document is the document's own note.
	document string
}

const copiesPrefix = "copies "

func (n note) String() string {
	if n.copies == 0 {
		return n.document
	}
	return fmt.Sprintf("%s%d;%s", copiesPrefix, n.copies, n.document)
}

func parseNote(text string) note {
	rest, hasCopies := strings.CutPrefix(text, copiesPrefix)
	if !hasCopies {
		return note{document: text}
	}
	count, document, _ := strings.Cut(rest, ";")
	copies, _ := strconv.Atoi(count)
	return note{copies: copies, document: document}
}

// siblingsOf returns the lists that the pointer would reach with another index, by their pointers.
func siblingsOf(d document) map[string][]target.Item {
	if array, isArray := d.(arrayDocument); isArray {
		return array.Siblings()
	}
	return nil
}

// holders returns the pointers of the siblings that hold all the values.
func (f *file) holders(siblings map[string][]target.Item, values []value.Object) []string {
	if !slices.ContainsFunc(values, func(v value.Object) bool { return v != nil }) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(siblings)), func(pointer string) bool { return !f.holdsAll(siblings[pointer], values) })
}

// holdsAll reports whether each value is in a list. An item may have more fields, which a program may ignore.
func (f *file) holdsAll(list []target.Item, values []value.Object) bool {
	byName := make(map[string][]value.Object, len(list))
	for _, item := range list {
		byName[item.Name] = append(byName[item.Name], item.Value)
	}
	for _, v := range values {
		hasFields := func(live value.Object) bool {
			return !slices.ContainsFunc(value.Keys(v), func(field string) bool { return !value.Equal(v[field], live[field]) })
		}
		if v != nil && !slices.ContainsFunc(byName[f.Name(v)], hasFields) {
			return false
		}
	}
	return true
}

// moved returns a *target.MovedError if the owned items are in a sibling now, or else nil.
func (f *file) moved(c contents, siblings map[string][]target.Item, owned []value.Object, earlier note) error {
	if len(siblings) == 0 || f.holdsAll(c.document.items(), owned) {
		return nil
	}
	pointers := f.holders(siblings, owned)
	if len(pointers) <= earlier.copies {
		return nil
	}
	moved := &target.MovedError{Err: diag.New(diag.Conflict,
		"%s: the items of this resource are no longer at %s, but at %s; set [[target.file.pointer]] to their place and update with no other change, or put them back by hand",
		f.describe(c.Path), f.spec.Pointer, strings.Join(pointers, " or "))}
	for _, pointer := range pointers {
		there := f.spec
		there.Pointer = pointer
		location, _ := there.location() // The path has been followed before.
		moved.Addresses = append(moved.Addresses, location.Address)
	}
	return moved
}
