package plan_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// arrangements calls do with every list of distinct items below n.
func arrangements(n int, list []int, do func([]int)) {
	do(list)
	for item := range n {
		if !slices.Contains(list, item) {
			arrangements(n, append(slices.Clip(list), item), do)
		}
	}
}

func apply(t *testing.T, list []int, s plan.Step) []int {
	if s.Op == plan.Reorder {
		require.ElementsMatch(t, list, s.Order)
		return slices.Clone(s.Order)
	}
	if s.From != slices.Index(list, s.Item) {
		t.Fatalf("%+v does not start from %v", s, list)
	}
	if s.From != plan.None {
		list = slices.Delete(list, s.From, s.From+1)
	}
	if s.To != plan.None {
		list = slices.Insert(list, s.To, s.Item)
		if padded := slices.Concat([]int{plan.None}, list, []int{plan.None}); padded[s.To] != s.After || padded[s.To+2] != s.Before {
			t.Fatalf("%+v has other neighbours in %v", s, list)
		}
	}
	return list
}

// inTheClear is the definition: each item, and the default verdict, has above it all
// that one of the two lists has above it.
func inTheClear(p plan.Problem, state []int) bool {
	const fallback = 63
	above := func(list []int, item int) (set uint64, found bool) {
		for _, other := range list {
			if other == item {
				return set, true
			}
			set |= 1 << other
		}
		return set, item == fallback
	}
	return !slices.ContainsFunc(append(slices.Clone(state), fallback), func(item int) bool {
		now, _ := above(state, item)
		was, inOld := above(p.Old, item)
		will, inNew := above(p.New, item)
		return (!inOld || was&^now != 0) && (!inNew || will&^now != 0)
	})
}

func TestEveryPairOfShortListsHasNoWindow(t *testing.T) {
	const n = 6
	pairs := 0
	for size := range n + 1 {
		old := []int{0, 1, 2, 3, 4, 5}[:size]
		arrangements(n, nil, func(wanted []int) {
			for _, ordering := range []target.Ordering{target.ByMove, target.ByOrder} {
				for _, landing := range []target.Landing{target.LandsLast, target.LandsInPlace} {
					p := plan.Problem{Old: old, New: wanted, Items: make([]plan.Item, n), Ordering: ordering, Landing: landing}
					steps, _ := plan.Plan(p)
					state := slices.Clone(old)
					for _, s := range steps {
						if state = apply(t, state, s); !inTheClear(p, state) {
							t.Fatalf("%+v passes through %v", p, state)
						}
					}
					if !slices.Equal(state, wanted) {
						t.Fatalf("%+v ends as %v", p, state)
					}
				}
			}
			pairs++
		})
	}
	require.Equal(t, 13_699, pairs)
}

func TestNewItemsAreAllMadeBeforeOneRises(t *testing.T) {
	// Item 1 is edited, 2, 3 and 4 are new, and 0 and 5 are foreign.
	ops := func(edit plan.Timing, createsFirst bool) (ops string) {
		steps, err := plan.Plan(plan.Problem{
			Old: []int{1, 5, 0}, New: []int{2, 3, 1, 4, 5, 0}, Items: []plan.Item{{Pinned: true}, {Edit: edit}, {}, {}, {}, {Pinned: true}},
			Landing: target.LandsLast, CreatesFirst: createsFirst,
		})
		require.NoError(t, err)
		for _, s := range steps {
			ops += map[plan.Op]string{plan.Enter: "+", plan.Move: "^", plan.Edit: "~"}[s.Op] + strconv.Itoa(s.Item)
		}
		return ops
	}
	require.Equal(t, "+2+3+4^2^3^4", ops(plan.NoEdit, false))
	require.Equal(t, "+2+3+4^2^3^4~1", ops(plan.Late, false))
	require.Equal(t, "+2+3^2^3~1+4^4", ops(plan.Early, false))
	require.Equal(t, "+2+3+4^2^3~1^4", ops(plan.Early, true))
}

func TestPrioritiesNeverCollide(t *testing.T) {
	const n, room = 7, 12
	rng, planned := rand.New(rand.NewPCG(7, 8)), 0
	for range 5000 {
		p := plan.Problem{
			Old: rng.Perm(n)[:rng.IntN(n+1)], New: rng.Perm(n)[:rng.IntN(n+1)], Items: make([]plan.Item, n),
			Ordering: target.ByPriority, Landing: target.LandsInPlace, Range: plan.Range{Min: 1, Max: room},
		}
		numbers, held := rng.Perm(room)[:len(p.Old)], map[int]int64{}
		slices.Sort(numbers)
		for i, item := range p.Old {
			p.Items[item].Priority, held[item] = int64(numbers[i]+1), int64(numbers[i]+1)
		}
		steps, err := plan.Plan(p)
		if err != nil {
			require.ErrorAs(t, err, new(*plan.NoRoomError))
			require.Greater(t, len(p.Old)+len(p.New), room, "there is room for both lists side by side: %+v", p)
			continue
		}
		planned++
		state := slices.Clone(p.Old)
		for _, s := range steps {
			state, held[s.Item] = apply(t, state, s), s.Priority
			previous := int64(0)
			for _, item := range state {
				if held[item] <= previous || held[item] > room {
					t.Fatalf("%+v: %v has the priorities %v", p, state, held)
				}
				previous = held[item]
			}
			require.True(t, inTheClear(p, state), "%+v passes through %v", p, state)
		}
		require.True(t, slices.Equal(p.New, state), "%+v ends as %v", p, state)
	}
	require.Greater(t, planned, 4900)
}

func TestPrioritiesUseTheGaps(t *testing.T) {
	for name, c := range map[string]struct {
		numbers []int64 // of the items 0, 1, ...
		wanted  []int
		writes  int
	}{
		"swap in a packed list": {[]int64{1, 2}, []int{1, 0}, 1},
		"insert into a gap":     {[]int64{10, 20}, []int{0, 2, 1}, 1},
		"insert with no gap":    {[]int64{10, 11, 12, 13}, []int{0, 4, 1, 2, 3}, 2},
		"reverse":               {[]int64{10, 20, 30}, []int{2, 1, 0}, 2},
	} {
		p := plan.Problem{New: c.wanted, Items: make([]plan.Item, len(c.wanted)), Ordering: target.ByPriority, Range: plan.Range{Min: 1, Max: 100}}
		for item, number := range c.numbers {
			p.Old, p.Items[item].Priority = append(p.Old, item), number
		}
		steps, err := plan.Plan(p)
		require.NoError(t, err, name)
		require.Len(t, steps, c.writes, name)
	}
}

// BenchmarkPackedPriorities shuffles items that are numbered 1, 2, 3 and so on.
func BenchmarkPackedPriorities(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			p := packed(n)
			for b.Loop() {
				_, err := plan.Plan(p)
				require.NoError(b, err)
			}
		})
	}
}

func packed(n int) plan.Problem {
	p := plan.Problem{
		New: rand.New(rand.NewPCG(1, 2)).Perm(n), Items: make([]plan.Item, n),
		Ordering: target.ByPriority, Landing: target.LandsInPlace, Range: plan.Range{Min: 1, Max: 3 * int64(n)},
	}
	for item := range n {
		p.Old, p.Items[item].Priority = append(p.Old, item), int64(item+1)
	}
	return p
}

func TestLongPackedListNeverCollides(t *testing.T) {
	p := packed(2000)
	steps, err := plan.Plan(p)
	require.NoError(t, err)
	state, holder := slices.Clone(p.Old), map[int64]int{}
	for _, item := range p.Old {
		holder[p.Items[item].Priority] = item
	}
	for _, s := range steps {
		_, held := holder[s.Priority]
		require.False(t, held)
		delete(holder, p.Items[s.Item].Priority)
		state, holder[s.Priority] = apply(t, state, s), s.Item
	}
	require.Equal(t, p.New, state)
	require.LessOrEqual(t, len(steps), len(p.Old))
}
