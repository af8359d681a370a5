package match

import (
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// A run is a series of records whose lines touched each other. In a file of lines it is
// better evidence than any one of them, since many blocks have the same lines.

// runs calls visit with the first record of each run, and the one after its last.
func (m *matcher) runs(visit func(first, end index.Record)) {
	for first, end := index.Record(0), index.Record(1); int(first) < len(m.Records); first, end = end, end+1 {
		for int(end) < len(m.Records) && m.Records[end].Joins {
			end++
		}
		visit(first, end)
	}
}

// findWholeRuns takes a run of several lines that stands whole in exactly one place.
func (m *matcher) findWholeRuns() {
	m.runs(func(first, end index.Record) {
		rarest := first
		for i := first; i < end; i++ {
			if !m.seeks(i) || !m.Records[i].Owns() {
				return
			}
			if len(m.namesakesOf(i)) < len(m.namesakesOf(rarest)) {
				rarest = i
			}
		}
		var starts []index.Item
		for _, live := range m.namesakesOf(rarest) {
			if start := live - index.Item(rarest-first); end-first > 1 && len(starts) < 2 && m.runStandsAt(first, end, start) {
				starts = append(starts, start)
			}
		}
		if len(starts) == 1 {
			m.spread(m.take(first, starts[0], nil))
		}
	})
}

func (m *matcher) runStandsAt(first, end index.Record, start index.Item) bool {
	if start < 0 || int(start)+int(end-first) > len(m.Live) {
		return false
	}
	for i := first; i < end; i++ {
		if live := start + index.Item(i-first); !m.unowned(live) || !m.same(m.Records[i].Value, live) {
			return false
		}
	}
	return true
}

// releaseHeadless lets go of the fragments whose opening line is gone, if another line
// now opens their block. That block is someone else's, and to delete them would break it.
func (m *matcher) releaseHeadless() {
	m.runs(func(first, end index.Record) {
		var headless, inForeignBlock bool
		var head *state.Record
		for i := first; i < end; i++ {
			r, live := &m.Records[i], m.ItemOf[i]
			if !m.IsFragment(r.Value) {
				head, headless, inForeignBlock = r, live == index.None, false
				continue
			}
			if !headless || live == index.None || strings.TrimSpace(m.Live[live].Name) == "" {
				continue
			}
			inForeignBlock = inForeignBlock || m.hasOtherHead(live, head)
			if inForeignBlock {
				m.RecordOf[live], m.ItemOf[i], m.InDoubt = index.None, index.None, append(m.InDoubt, i)
			}
		}
	})
}

// hasOtherHead reports whether a fragment stands below a foreign line that was not above
// the head of its block before.
func (m *matcher) hasOtherHead(fragment index.Item, head *state.Record) bool {
	if fragment == 0 || !m.unowned(fragment-1) {
		return false
	}
	return !strings.HasPrefix(string(head.Above), string(m.Landmark(&m.Live[fragment-1])))
}

// Landmark returns what a record calls a foreign item.
func (m *Model) Landmark(item *target.Item) state.Landmark {
	switch {
	case m.NoIDs:
		return state.ByContent(item.Name + value.Canonical(m.Brief(item.Value)))
	case item.ID == item.Name:
		return state.ByContent(item.ID)
	default:
		return state.ByID(item.ID)
	}
}
