package match

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
)

// findByPlace finds the items of records where there are no ids. Of identical
// items, such as the blank lines of a file, it takes the one that stands where
// ours stood: beside our other items, whatever has been added above them.
func (m *matcher) findByPlace() {
	records := index.Record(len(m.Records))
	twins, claimants := make([][]index.Item, len(m.Records)), make([]int, len(m.Live))
	for i := range records {
		twins[i] = m.named(m.Records[i].Partition, m.Name(m.Records[i].Value))
		if len(twins[i]) > 0 {
			claimants[twins[i][0]]++
		}
	}
	var found []index.Record // records whose neighbours have not been tried
	take := func(i index.Record, live index.Item) {
		if _, namesake := slices.BinarySearch(twins[i], live); namesake && m.itemOf[i] == index.None && m.RecordOf[live] == index.None && m.same(m.Records[i].Value, live) {
			m.itemOf[i], m.RecordOf[live], found = live, i, append(found, i)
		}
	}
	// Breadth first, so that the nearest item that is sure decides.
	spread := func() {
		for ; len(found) > 0; found = found[1:] {
			i := found[0]
			if i+1 < records && m.Records[i+1].Joins {
				take(i+1, m.itemOf[i]+1)
			}
			if i > 0 && m.Records[i].Joins {
				take(i-1, m.itemOf[i]-1)
			}
		}
	}
	for i := range records {
		if len(twins[i]) == 1 && claimants[twins[i][0]] == 1 {
			take(i, twins[i][0])
		}
	}
	spread()

	// below[i] is the first item found for a record from i on.
	below := append(make([]index.Item, len(m.Records)), index.Item(len(m.Live)))
	for i := range slices.Backward(m.Records) {
		below[i] = m.itemOf[i]
		if below[i] == index.None {
			below[i] = below[i+1]
		}
	}
	above := index.Item(index.None)
	for i := range records {
		if m.itemOf[i] == index.None && len(twins[i]) > 0 {
			first, _ := slices.BinarySearch(twins[i], above+1)
			end, _ := slices.BinarySearch(twins[i], below[i])
			if first < end {
				take(i, twins[i][min(max(m.Records[i].Nth, first), end-1)])
				spread()
			}
		}
		if m.itemOf[i] != index.None {
			above = m.itemOf[i]
		}
	}
	for i := range records {
		if nth := m.Records[i].Nth; nth < len(twins[i]) {
			take(i, twins[i][nth])
		}
	}
}
