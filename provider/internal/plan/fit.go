package plan

import "slices"

// Fit returns the list that Wanted made of l, changed so that no gap between two
// foreign items has more declared ones than it has priorities.
//
// Foreign items are never renumbered. So an item that finds no room goes to the
// nearest gap below that has some, or else above, as far as the position allows.
// An item that is in its gap already stays there: a new neighbour is no reason for
// a live rule to pass someone else's. What cannot be helped is left for Plan to refuse.
func Fit(l Layout, wanted []int, priority func(item int) int64, r Range) []int {
	inDeclared, inLive := positions(l.Declared, l.Items), positions(l.Live, l.Items)
	isForeign := func(item int) bool { return inDeclared[item] == None }
	foreign := slices.DeleteFunc(slices.Clone(wanted), func(item int) bool { return !isForeign(item) })
	was, will := countAbove(l.Live, l.Items, isForeign), countAbove(wanted, l.Items, isForeign)
	gaps := make([][]int, len(foreign)+1)
	for _, item := range wanted {
		if !isForeign(item) {
			gaps[will[item]] = append(gaps[will[item]], item)
		}
	}

	r, sign := r.ascending()
	room := make([]int64, len(gaps))
	for g := range gaps {
		low, high, glued := r.Min, r.Max, false
		if g > 0 {
			low, glued = max(low, sign*priority(foreign[g-1])+1), l.Glue(foreign[g-1]).Below
		}
		if g < len(foreign) {
			high, glued = min(high, sign*priority(foreign[g])-1), glued || l.Glue(foreign[g]).Above
		}
		room[g] = max(high-low+1, 0)
		if glued { // nothing more may split another owner's block
			room[g] = min(room[g], int64(len(gaps[g])))
		}
	}
	overflow := func(g int) int { return int(max(int64(len(gaps[g]))-room[g], 0)) }
	stays := func(item int) bool { return inLive[item] != None && was[item] == will[item] }

	low, high, _ := l.gaps(foreign)
	for g := low; g < high; g++ {
		cut := len(gaps[g])
		for n := overflow(g); n > 0 && !stays(gaps[g][cut-1]); n-- {
			cut--
		}
		gaps[g], gaps[g+1] = gaps[g][:cut], slices.Concat(gaps[g][cut:], gaps[g+1])
	}
	for g := high; g > low; g-- {
		cut := 0
		for n := overflow(g); n > 0 && !stays(gaps[g][cut]); n-- {
			cut++
		}
		gaps[g-1], gaps[g] = slices.Concat(gaps[g-1], gaps[g][:cut]), gaps[g][cut:]
	}

	fitted := make([]int, 0, len(wanted))
	for g, items := range gaps {
		fitted = append(append(fitted, items...), foreign[g:min(g+1, len(foreign))]...)
	}
	return fitted
}
