package match

import "slices"

// findByPlace finds the items of records where there are no ids. Of identical
// items, such as the blank lines of a file, it takes the one that stands where
// ours stood: beside our other items, whatever has been added above them.
func (m *matcher) findByPlace() {
	twins, claimants := make([][]int, len(m.Records)), make([]int, len(m.Live))
	for i := range m.Records {
		if twins[i] = m.named(m.Records[i].Partition, m.Name(m.Records[i].Value)); len(twins[i]) > 0 {
			claimants[twins[i][0]]++
		}
	}
	var found []int // records whose neighbours have not been tried
	take := func(i, live int) {
		if _, namesake := slices.BinarySearch(twins[i], live); namesake && m.item[i] == None && m.Owner[live] == None && m.same(m.Records[i].Value, live) {
			m.item[i], m.Owner[live], found = live, i, append(found, i)
		}
	}
	// Breadth first, so that the nearest item that is sure decides.
	spread := func() {
		for ; len(found) > 0; found = found[1:] {
			i := found[0]
			if i+1 < len(m.Records) && m.Records[i+1].Joins {
				take(i+1, m.item[i]+1)
			}
			if i > 0 && m.Records[i].Joins {
				take(i-1, m.item[i]-1)
			}
		}
	}
	for i := range m.Records {
		if len(twins[i]) == 1 && claimants[twins[i][0]] == 1 {
			take(i, twins[i][0])
		}
	}
	spread()

	// below[i] is the first item found for a record from i on.
	below := append(make([]int, len(m.Records)), len(m.Live))
	for i := range slices.Backward(m.Records) {
		if below[i] = m.item[i]; below[i] == None {
			below[i] = below[i+1]
		}
	}
	above := None
	for i := range m.Records {
		if m.item[i] == None && len(twins[i]) > 0 {
			first, _ := slices.BinarySearch(twins[i], above+1)
			end, _ := slices.BinarySearch(twins[i], below[i])
			if first < end {
				take(i, twins[i][min(max(m.Records[i].Nth, first), end-1)])
				spread()
			}
		}
		if m.item[i] != None {
			above = m.item[i]
		}
	}
	for i := range m.Records {
		if nth := m.Records[i].Nth; nth < len(twins[i]) {
			take(i, twins[i][nth])
		}
	}
}
