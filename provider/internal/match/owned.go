package match

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func (m *matcher) unowned(live index.Item) bool { return m.RecordOf[live] == index.None }

// findOwned finds the live item of each record.
func (m *matcher) findOwned() {
	if m.NoIDs {
		m.findByPlace()
	} else {
		m.ownRound(m.byRecordedID)
		if m.OtherEndpoint {
			return
		}
	}
	f, namesakes := m.finder(m.unowned), m.picker(m.unowned)
	m.ownRound(func(_ index.Record, r *state.Record) index.Item {
		for _, v := range r.Contents() {
			if live := f.equal(r.Partition, m.Name(v), v); live != index.None && !r.Has(state.Deleting) {
				return live
			}
		}
		return index.None
	})
	m.ownRound(func(i index.Record, r *state.Record) index.Item {
		for _, v := range r.Contents() {
			if name := m.Name(v); name != "" && !r.Has(state.Deleting) && !m.OtherEndpoint {
				live := namesakes.only(m.named(r.Partition, name), aboutRecord(i))
				if live != index.None {
					return live
				}
			}
		}
		return index.None
	})
}

// ownRound tries one kind of evidence for each record that has no item yet. Records
// with a key go first, so that an item that awaits deletion never takes their twin.
func (m *matcher) ownRound(find func(i index.Record, r *state.Record) index.Item) {
	for _, keyed := range []bool{true, false} {
		for i := range index.Record(len(m.Records)) {
			r := &m.Records[i]
			if m.itemOf[i] != index.None || (r.Key.Key != "") != keyed {
				continue
			}
			live := find(i, r)
			if live != index.None && m.unowned(live) {
				m.itemOf[i], m.RecordOf[live] = live, i
			}
		}
	}
}

// byRecordedID wants a second witness beside the id, since some systems give ids out again.
func (m *matcher) byRecordedID(_ index.Record, r *state.Record) index.Item {
	live, found := m.byID[entry{r.Partition, r.ID}]
	if !found || r.ID == "" || m.Live[live].Fixed {
		return index.None
	}
	item := &m.Live[live]
	sameContent := func(v value.Object) bool { return m.same(v, live) }
	sameName := func(v value.Object) bool { return item.Name != "" && m.Fold(m.Name(v)) == m.Fold(item.Name) }
	var proven bool
	switch {
	case m.OtherEndpoint:
		proven = slices.ContainsFunc(r.Contents(), sameContent)
	case r.UID != "" && item.UID != "":
		proven = r.UID == item.UID
	default:
		proven = r.Has(state.Created) || slices.ContainsFunc(r.Contents(), sameName) || slices.ContainsFunc(r.Contents(), sameContent)
	}
	if !proven {
		return index.None
	}
	return live
}
