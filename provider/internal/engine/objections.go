package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Objected says that the target has found, by its read, that a value which the plan
// would write cannot be stored.
type Objected struct{ target.Objection }

func (Objected) isProblem() {}

// withoutLapsed returns the program without the items whose time is over.
func withoutLapsed(p *program.Program, objections []target.Objection) *program.Program {
	lapsed := map[int]bool{}
	for _, o := range objections {
		if o.Severity == target.Lapsed {
			lapsed[o.Declared] = true
		}
	}
	return p.Without(lapsed)
}

// checkObjections heeds the target's objections to the values that are to be written.
// One to a value that the list already holds stops nothing, and is not told.
func (b *builder) checkObjections() {
	for _, o := range b.Snapshot.Objections {
		switch {
		case o.Severity == target.Lapsed:
			b.Objections = append(b.Objections, o)
		case b.Effort == SkipSafety || !b.writes(o.Declared):
		case o.Severity == target.Refuse:
			b.refuse(Objected{o})
		default:
			b.Objections = append(b.Objections, o)
		}
	}
}

// writes reports whether the value of a written item is to be sent. For
// target.AllValues, it reports whether any item is to be made.
func (b *builder) writes(written int) bool {
	if written == target.AllValues {
		return len(b.Items) > len(b.Live)
	}
	return slices.ContainsFunc(b.Program.DeclaredFrom(written), func(d index.Declared) bool {
		return b.ItemOf[d] != index.None && b.Items[b.ItemOf[d]].Value != nil
	})
}
