package engine

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// OverMaxItems says that the list would hold more items than maxItems allows.
type OverMaxItems struct {
	Count int
	// Passing says that it would do so only while the update is under way.
	Passing bool
}

func (OverMaxItems) isProblem() {}

// maxEvictionTrials bounds the search for early deletes, since each trial checks a whole plan.
const maxEvictionTrials = 32

// evictionsForRoom returns the early deletes that keep the list within maxItems, as
// clashes: a create needs the place that a doomed item holds. Deletes come last
// because only then are they safe whatever the rules mean, so an early one must be
// shown to open no window. If none can be, it returns nil, and checkMaxItems refuses.
func (b *builder) evictionsForRoom(clashes []clash) []clash {
	p := b.Program
	if p.MaxItems == 0 || b.AtOnce() || b.Effort == SkipSafety || !p.Known() || b.refused() || b.meaning == nil && !p.IgnoreOrder {
		return nil
	}
	if b.meaning == nil {
		return b.pickEvictions(b.steps(clashes, nil, always(plan.Natural)), nil)
	}
	steps := b.steps(clashes, nil, b.meaning.timing)
	if b.peak(steps) <= p.MaxItems {
		return nil
	}
	allowed, unsafe := len(b.meaning.findWindows(steps)), map[index.Item]bool{}
	for range maxEvictionTrials {
		evictions := b.pickEvictions(steps, unsafe)
		if evictions == nil {
			return nil
		}
		trial := b.steps(slices.Concat(clashes, evictions), nil, b.meaning.timing)
		found := b.meaning.findWindows(trial)
		if len(found) <= allowed {
			return evictions
		}
		// The early delete that the first window follows is not tried again.
		culprit := evictions[0].holder
		for _, s := range trial[:found[0].After+1] {
			if s.Op == target.Delete && slices.ContainsFunc(evictions, func(c clash) bool { return c.holder == s.Item }) {
				culprit = s.Item
			}
		}
		unsafe[culprit] = true
	}
	return nil
}

// pickEvictions gives each create that finds the list full an item to delete first,
// in the order in which steps delete them. It returns nil if there are too few.
func (b *builder) pickEvictions(steps []Step, unsafe map[index.Item]bool) (evictions []clash) {
	var victims []index.Item
	for _, s := range steps {
		if s.Op == target.Delete && s.Late && s.From != index.None && !unsafe[s.Item] {
			victims = append(victims, s.Item)
		}
	}
	count, made := len(b.Live), map[index.Item]bool{}
	for _, s := range steps {
		if s.Op == target.Delete && !s.Late {
			count--
		}
		if s.Op != target.Create {
			continue
		}
		if count < b.Program.MaxItems {
			count, made[s.Item] = count+1, true
			continue
		}
		at := slices.IndexFunc(victims, func(victim index.Item) bool { return b.mayGoBefore(victim, s.Item, made) })
		if at < 0 {
			return nil
		}
		evictions, made[s.Item] = append(evictions, clash{s.Item, victims[at]}), true
		victims = slices.Delete(victims, at, at+1)
	}
	return evictions
}

// mayGoBefore reports whether a doomed item may be deleted just before a create. One
// that is made again waits for its successor, or if it is ours goes directly before
// it. Someone else's never goes before its copy exists, since a failed run would lose it.
func (b *builder) mayGoBefore(victim, create index.Item, made map[index.Item]bool) bool {
	taker := b.Items[victim].Taker
	if taker == index.None {
		return !b.Program.SortsForeign() || b.Items[victim].Record != index.None
	}
	successor := b.ItemOf[taker]
	return made[successor] || successor == create && b.WillOwn(create)
}

// peak returns the most items that the list holds after any create of the steps.
func (b *builder) peak(steps []Step) (most int) {
	count := len(b.Live)
	for _, s := range steps {
		if s.Op == target.Delete {
			count--
		}
		if s.Op == target.Create {
			count++
			most = max(most, count)
		}
	}
	return most
}

// checkMaxItems refuses steps whose creates take the list past maxItems. A list that
// is past it already may still be edited, reordered and shortened.
func (b *builder) checkMaxItems() {
	limit := b.Program.MaxItems
	if limit == 0 || b.Effort == SkipSafety {
		return
	}
	final := map[string]int{} // by partition
	for i := range b.Items {
		if !b.Items[i].Doomed {
			final[b.Items[i].Listed.Partition]++
		}
	}
	for _, s := range b.Steps {
		if s.Op != target.Create {
			continue
		}
		if count := final[b.Items[s.Item].Listed.Partition]; count > limit {
			b.refuse(OverMaxItems{Count: count})
			return
		}
	}
	if peak := b.peak(b.Steps); peak > limit && !b.AtOnce() && b.Program.Known() {
		b.refuse(OverMaxItems{Count: peak, Passing: true})
	}
}
