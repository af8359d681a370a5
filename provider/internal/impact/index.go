package impact

import "slices"

// maxBuckets is how finely the index divides an axis.
const maxBuckets = 256

// index finds the clauses that may meet a box without trying them all.
type index struct {
	fields []fieldIndex

	// A condition that is not understood, and that no clause wants false, helps
	// no request past a clause by being true. So a search takes it for false
	// unless its goal names it, and can skip the clauses that need it.
	harmless []bool    // by variable
	needing  [][]int32 // by variable, clauses that need it or one of a few others
	needless Set
}

// fieldIndex holds, for each bucket of ranks, the clauses that start in or before
// it, and those that end in or after it.
type fieldIndex struct {
	size, buckets int64
	started       []Set
	unfinished    []Set
}

func (f *fieldIndex) bucket(rank int32) int64 { return int64(rank) * f.buckets / f.size }

func newIndex(b *builder, clauses []clause) *index {
	x := &index{fields: make([]fieldIndex, b.fields), needless: newSet(len(clauses))}
	for v := range x.fields {
		f := &x.fields[v]
		f.size = int64(b.domains[v].size())
		f.buckets = min(f.size, maxBuckets)
		for range f.buckets {
			f.started, f.unfinished = append(f.started, newSet(len(clauses))), append(f.unfinished, newSet(len(clauses)))
		}
	}
	for id, c := range clauses {
		for v := range x.fields {
			f, hull := &x.fields[v], b.hull(c.when, count32(v))
			if hull.lo <= hull.hi {
				f.started[f.bucket(hull.lo)].Add(id)
				f.unfinished[f.bucket(hull.hi)].Add(id)
			}
		}
	}
	for _, f := range x.fields {
		for i := int64(1); i < f.buckets; i++ {
			f.started[i].addAll(f.started[i-1])
			f.unfinished[f.buckets-1-i].addAll(f.unfinished[f.buckets-i])
		}
	}
	x.noteNeeds(len(b.domains), clauses)
	return x
}

// hull returns a span that has every rank of a field for which f can hold.
func (b *builder) hull(f *formula, field int32) span {
	hull := b.domains[field][0]
	switch f.op {
	case opAnd:
		for _, part := range f.parts {
			h := b.hull(part, field)
			hull = span{max(hull.lo, h.lo), min(hull.hi, h.hi)}
		}
	case opOr:
		hull = span{hull.hi + 1, -1}
		for _, part := range f.parts {
			h := b.hull(part, field)
			hull = span{min(hull.lo, h.lo), max(hull.hi, h.hi)}
		}
	default:
		if f.variable == field {
			return f.ranks.hull()
		}
	}
	return hull
}

func (x *index) noteNeeds(variables int, clauses []clause) {
	x.harmless, x.needing = slices.Repeat([]bool{true}, variables), make([][]int32, variables)
	uses := make([]int, variables)
	for _, c := range clauses {
		c.when.eachUnknown(func(test *formula) {
			uses[test.variable]++
			x.harmless[test.variable] = x.harmless[test.variable] && test.ranks.has(1)
		})
	}
	for id, c := range clauses {
		needs, _ := x.needs(c.when, uses)
		if needs == nil {
			x.needless.Add(id)
		}
		for _, v := range needs {
			x.needing[v] = append(x.needing[v], count32(id))
		}
	}
}

// needs returns harmless variables of which f needs at least one, or nil. It
// prefers those that few clauses use, and returns that number too.
func (x *index) needs(f *formula, uses []int) (variables []int32, cost int) {
	if !f.unknown {
		return nil, 0
	}
	if f.op == opRanges && x.harmless[f.variable] {
		return []int32{f.variable}, uses[f.variable]
	}
	for _, part := range f.parts {
		some, n := x.needs(part, uses)
		switch {
		case f.op == opOr && some == nil:
			return nil, 0
		case f.op == opOr:
			variables, cost = append(variables, some...), cost+n
		case some != nil && (variables == nil || n < cost):
			variables, cost = some, n
		}
	}
	return variables, cost
}

// narrow takes out of s clauses that cannot hold where a field is within hull.
func (x *index) narrow(s Set, field int, hull span) {
	f := &x.fields[field]
	if last := f.bucket(hull.hi); last < f.buckets-1 {
		s.keep(f.started[last])
	}
	if first := f.bucket(hull.lo); first > 0 {
		s.keep(f.unfinished[first])
	}
}
