package impact

// maxBuckets is how finely the index divides an axis.
const maxBuckets = 256

// index finds the clauses that may meet a box without trying them all.
type index struct {
	fields []fieldIndex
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
	x := &index{fields: make([]fieldIndex, b.fields)}
	for v := range x.fields {
		f := &x.fields[v]
		f.size = int64(b.domains[v].size())
		f.buckets = min(f.size, maxBuckets)
		for range f.buckets {
			f.started, f.unfinished = append(f.started, NewSet(len(clauses))), append(f.unfinished, NewSet(len(clauses)))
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
