package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// preferCreatesFirst runs choose, which sets the steps and their windows. Where
// creates land last, the list is read once before new items rise, to check them. An
// early edit splits the creates into batches, each with a read of its own, so the
// plan that makes them all before any edit is tried too. It is kept if it is as safe.
func (b *builder) preferCreatesFirst(choose func()) {
	choose()
	if b.refused() || b.model.Landing != target.LandsLast || !b.createsAfterARise() {
		return
	}
	steps, windows := b.Steps, b.windows
	b.createsFirst = true
	choose()
	b.createsFirst = false
	if len(b.windows) > len(windows) {
		b.Steps, b.windows = steps, windows
	}
}

func (b *builder) createsAfterARise() bool {
	rise := slices.IndexFunc(b.Steps, func(s Step) bool { return s.Op == target.Move && !b.IsLive(s.Item) })
	return rise >= 0 && slices.ContainsFunc(b.Steps[rise:], func(s Step) bool { return s.Op == target.Create })
}
