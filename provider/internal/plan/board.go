package plan

import (
	"math/bits"
	"slices"
)

// board is a list in motion. Every place that an item will hold is a slot, laid
// out in order beforehand, and a Fenwick tree counts the slots in use. That
// gives a step its indexes and neighbours in O(log n).
type board struct {
	evicts     map[int]int
	item       []int   // of each slot
	priority   []int64 // of each slot, with ByPriority
	tree       []int
	used       int
	start, end []int // each item's first and last slot; a new one may lack the first
	at         []int // each item's slot now, or None

	descending bool
	steps      []Step
}

func newBoard(p Problem) *board {
	none := func() []int { return slices.Repeat([]int{None}, len(p.Items)) }
	return &board{evicts: p.Evicts, start: none(), end: none(), at: none()}
}

// slot adds a slot for item below all others.
func (b *board) slot(item int) int {
	b.item = append(b.item, item)
	return len(b.item) - 1
}

// fill ends the layout and puts the items of list in their first slots.
func (b *board) fill(list []int) {
	b.tree = make([]int, len(b.item)+1)
	b.steps = make([]Step, 0, max(len(b.item)-len(list), 0))
	for _, item := range list {
		b.put(item, b.start[item])
	}
}

func (b *board) count(slot, change int) {
	b.used += change
	for i := slot + 1; i < len(b.tree); i += i & -i {
		b.tree[i] += change
	}
}

// put moves item to slot, which may be None.
func (b *board) put(item, slot int) {
	if b.at[item] != None {
		b.count(b.at[item], -1)
	}
	b.at[item] = slot
	if slot != None {
		b.count(slot, +1)
	}
}

func (b *board) index(item int) int {
	if b.at[item] == None {
		return None
	}
	above := 0
	for i := b.at[item]; i > 0; i -= i & -i {
		above += b.tree[i]
	}
	return above
}

func (b *board) itemAt(index int) int {
	if index < 0 || index >= b.used {
		return None
	}
	slot := 0
	for step := 1 << bits.Len(uint(len(b.tree))); step > 0; step >>= 1 {
		if slot+step < len(b.tree) && b.tree[slot+step] <= index {
			slot += step
			index -= b.tree[slot]
		}
	}
	return b.item[slot]
}

func (b *board) record(op Op, item, slot int) {
	s := Step{Op: op, Descending: b.descending, Item: item, From: b.index(item), After: None, Before: None}
	b.put(item, slot)
	s.To = b.index(item)
	if s.To != None {
		s.After, s.Before = b.itemAt(s.To-1), b.itemAt(s.To+1)
		if b.priority != nil {
			s.Priority = b.priority[slot]
		}
	}
	b.steps = append(b.steps, s)
}

// enter adds item in slot, or in its last slot if slot is None.
func (b *board) enter(item, slot int) {
	if doomed, ok := b.evicts[item]; ok {
		b.leave(doomed)
	}
	if slot == None {
		slot = b.end[item]
	}
	b.record(Enter, item, slot)
}

func (b *board) edit(item int) { b.record(Edit, item, b.at[item]) }

// move takes item to its last slot, unless it is there.
func (b *board) move(item int) {
	if b.at[item] != b.end[item] {
		b.record(Move, item, b.end[item])
	}
}

// leave takes item out, unless it is gone.
func (b *board) leave(item int) {
	if b.at[item] != None {
		b.record(Leave, item, None)
	}
}
