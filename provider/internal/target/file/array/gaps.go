package array

import (
	"slices"
	"sort"
)

// placeGaps returns the text that goes above each part, and last the text that
// goes below them all.
//
// A gap is the blank lines and loose comments above an old member. It does not
// move with that member, but stays among those that stay. So do remains, the
// comments directly above a member, if that member is deleted. A new member comes
// before any gap, so that deleting it restores the old text. Where all members
// are parted by the same blank lines, new ones are too.
func placeGaps(parts []part, gaps, remains []string) []string {
	placed := make([]string, len(parts)+1)
	if len(gaps) == 0 {
		return placed
	}
	kept := make([]bool, len(gaps))
	for _, p := range parts {
		if p.from != added {
			kept[p.from] = true
		}
	}
	usual := ""
	if len(gaps) > 1 && isBlank(gaps[1]) && !slices.ContainsFunc(gaps[1:], func(gap string) bool { return gap != gaps[1] }) {
		usual = gaps[1]
	}
	for i := 1; i < len(parts); i++ {
		placed[i] = usual
	}
	next := 0 // the first old member whose gap has no place yet
	place := func(at, until int, own string) {
		var comments []byte
		blank := ""
		for ; next < until; next++ {
			left := gaps[next]
			if next == 0 {
				left = ""
			}
			if !kept[next] {
				left += remains[next]
			}
			if !isBlank(left) {
				comments = append(comments, left...)
			} else if left != "" {
				blank = left
			}
		}
		if own == "" && at < len(parts) {
			own = blank
		}
		if at == 0 && len(comments) == 0 && isBlank(own) {
			own = ""
		}
		placed[at] = string(comments) + own
	}
	for _, at := range staying(parts) {
		from, own := parts[at].from, placed[at]
		if from > 0 {
			own = gaps[from]
		}
		place(at, from, own)
		next++
	}
	place(len(parts), len(gaps), "")
	placed[0] = gaps[0] + placed[0]
	return placed
}

// staying returns the places of as many old parts as can be said not to move: a
// longest increasing subsequence of their old indexes.
func staying(parts []part) []int {
	var ends []int // ends[k] is the place where the best run of k+1 parts ends
	previous := make([]int, len(parts))
	for at, p := range parts {
		if p.from == added {
			continue
		}
		k := sort.Search(len(ends), func(k int) bool { return parts[ends[k]].from > p.from })
		if k > 0 {
			previous[at] = ends[k-1]
		}
		if k == len(ends) {
			ends = append(ends, at)
		}
		ends[k] = at
	}
	for k := len(ends) - 1; k > 0; k-- {
		ends[k-1] = previous[ends[k]]
	}
	return ends
}
