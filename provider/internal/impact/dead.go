package impact

import "slices"

// Shadow is a dead rule: no request that it matches reaches it.
type Shadow struct {
	Index int
	// By holds the indexes of rules above it that together take all its requests.
	By []int
	// NotDecided says that the search ran out of steps, so that the rule may be
	// alive. By is then empty.
	NotDecided bool
}

// maxCoversPruned is the most covering clauses of which each is tested for need.
const maxCoversPruned = 16

// Dead returns the dead rules of a list, in order. A rule that matches nothing by
// itself, as a disabled one does, is not among them.
func (r *Requests) Dead(list List) []Shadow {
	s, flat := newSpace(r, []List{list})
	entries := s.addList(flat[0], list.Fallback)
	s.seal()
	var shadows []Shadow
	above, ruleOf := s.newSet(), make([]int, len(s.clauses))
	for i, rule := range flat[0] {
		result := s.find(above, rule.matches)
		if result == undecided {
			shadows = append(shadows, Shadow{Index: i, NotDecided: true})
		}
		if result == none {
			var by []int
			for _, id := range s.covers(rule.matches) {
				by = append(by, ruleOf[id])
			}
			if by != nil {
				shadows = append(shadows, Shadow{Index: i, By: slices.Compact(by)})
			}
		}
		// A dead rule takes no request, so it is never named as a cover.
		for ; entries[0].rule == i; entries = entries[1:] {
			if ruleOf[entries[0].clause] = i; result != none {
				above.Add(entries[0].clause)
			}
		}
	}
	return shadows
}

// covers returns the clauses that the last search needed to cover f, in order.
func (s *space) covers(f *formula) []int {
	used := slices.Compact(slices.Sorted(slices.Values(s.search.used)))
	if len(used) > maxCoversPruned {
		return used
	}
	for i := len(used) - 1; i >= 0; i-- {
		others := s.newSet()
		for _, id := range used {
			if id != used[i] {
				others.Add(id)
			}
		}
		if s.find(others, f) == none {
			used = slices.Delete(used, i, i+1)
		}
	}
	return used
}
