package program

import (
	"cmp"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Values returns the normalized value of each written item, for target.Query.Declared.
// It is nil for a ref, and for an item that a preview cannot tell apart yet.
func (p *Program) Values() []value.Object {
	values := make([]value.Object, len(p.Items))
	for i := range p.Declared {
		values[p.written[i]] = p.Declared[i].Value
	}
	return values
}

// DeclaredFrom returns what a written item is declared as, once for each partition.
func (p *Program) DeclaredFrom(written int) (declared []index.Declared) {
	first, _ := slices.BinarySearch(p.written, written)
	for i := first; i < len(p.written) && p.written[i] == written; i++ {
		declared = append(declared, index.Declared(i))
	}
	return declared
}

// Without returns the program that does not want some of the written items, which
// are given by their indexes. Its Whole is still what the user wrote.
func (p *Program) Without(unwanted map[int]bool) *Program {
	if len(unwanted) == 0 {
		return p
	}
	rest := *p
	rest.whole, rest.Declared, rest.written = p.Whole(), nil, nil
	for i, written := range p.written {
		if !unwanted[written] {
			rest.Declared, rest.written = append(rest.Declared, p.Declared[i]), append(rest.written, written)
		}
	}
	return &rest
}

// Whole returns the program with the items that Without has left out.
func (p *Program) Whole() *Program { return cmp.Or(p.whole, p) }
