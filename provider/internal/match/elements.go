package match

import (
	"cmp"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// pairUp gives each wanted element of a list a live one of its own that contains
// it, or index.None, and pairs as many as can be. sets is as for contains, at the list.
//
// Equal elements are paired first, in their order, which is all that most lists
// need. The rest is a bipartite matching, found by augmenting paths.
func pairUp(sets value.Paths, want, live []any) []int {
	pairs, takenBy := nones[int](len(want)), nones[int](len(live))
	equal := map[string][]int{}
	for j, element := range live {
		key := value.Canonical(element)
		equal[key] = append(equal[key], j)
	}
	for i, element := range want {
		key := value.Canonical(element)
		if free := equal[key]; len(free) > 0 {
			pairs[i], takenBy[free[0]], equal[key] = free[0], i, free[1:]
		}
	}

	var rest []int
	sizes := make([]int, len(live))
	for j := range live {
		if takenBy[j] == index.None {
			rest, sizes[j] = append(rest, j), len(value.Canonical(live[j]))
		}
	}
	// Of several that contain an element, the one with the least added is the most like it.
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })

	var find func(i int, tried map[int]bool) bool
	find = func(i int, tried map[int]bool) bool {
		below := sets.InElement(i)
		for _, takesOver := range []bool{false, true} {
			for _, j := range rest {
				if tried[j] || takesOver != (takenBy[j] != index.None) || !contains(below, live[j], want[i]) {
					continue
				}
				tried[j] = true
				if !takesOver || find(takenBy[j], tried) {
					pairs[i], takenBy[j] = j, i
					return true
				}
			}
		}
		return false
	}
	for i := range want {
		if pairs[i] == index.None {
			find(i, map[int]bool{})
		}
	}
	return pairs
}

// special is the paths that get special treatment, from some place in a value on.
type special struct{ ignored, writeOnly, sets value.Paths }

func (m *Model) special() special { return special{m.ignore, m.WriteOnly, m.Sets} }

func (s special) inField(name string) special {
	return special{s.ignored.InField(name), s.writeOnly.InField(name), s.sets.InField(name)}
}

func (s special) inElement(i int) special {
	return special{s.ignored.InElement(i), s.writeOnly.InElement(i), s.sets.InElement(i)}
}

func (s special) uncompared() value.Paths { return slices.Concat(s.ignored, s.writeOnly) }

// follow finds each wanted element of a list among the live ones, by the fields
// that are compared and never by its index. It gives index.None for a new element.
func (s special) follow(want, live []any) []int {
	want, live = s.comparedElements(want), s.comparedElements(live)
	pairs := pairUp(s.sets, want, live)

	// A group whose list of users has changed is still that group, if nothing else
	// could be. Otherwise the users that stay in it would lose their ignored fields.
	taken := make([]bool, len(live))
	for _, j := range pairs {
		if j != index.None {
			taken[j] = true
		}
	}
	candidates, suitors := map[int][]int{}, map[int]int{}
	for i := range want {
		if pairs[i] != index.None {
			continue
		}
		below := s.inElement(i)
		outer := withoutInnerLists(below.uncompared(), want[i])
		for j := range live {
			if !taken[j] && contains(below.sets, live[j], outer) {
				candidates[i] = append(candidates[i], j)
				suitors[j]++
			}
		}
	}
	for i, found := range candidates {
		if len(found) == 1 && suitors[found[0]] == 1 {
			pairs[i] = found[0]
		}
	}
	return pairs
}

func (s special) comparedElements(list []any) []any {
	out := slices.Clone(list)
	for i := range out {
		for _, path := range s.inElement(i).uncompared() {
			out[i] = path.Map(out[i], func(any) any { return nil })
		}
	}
	return out
}

// withoutInnerLists returns v without the lists through which the paths go.
func withoutInnerLists(paths value.Paths, v any) any {
	object, ok := v.(value.Object)
	if !ok {
		return v
	}
	for _, name := range paths.Fields() {
		field := withoutInnerLists(paths.InField(name), object[name])
		if _, isList := field.([]any); isList {
			field = nil
		}
		object = value.Path{name}.With(object, field)
	}
	return object
}
