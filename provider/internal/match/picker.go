package match

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
)

// picker chooses among namesakes. An item that is not free must stay so, which
// lets it look at each name's items once.
type picker struct {
	*matcher
	free func(index.Item) bool
	left map[index.Item][]index.Item // of the candidates, by their first
}

func (m *matcher) picker(free func(index.Item) bool) picker {
	return picker{m, free, map[index.Item][]index.Item{}}
}

// first returns the first free candidate.
func (p picker) first(candidates []index.Item) index.Item { return p.pick(candidates, nil) }

// only is first if all free candidates are identical. If they differ it notes the
// fault, once.
func (p picker) only(candidates []index.Item, fault Fault) index.Item {
	return p.pick(candidates, &fault)
}

func (p picker) pick(candidates []index.Item, ifDifferent *Fault) index.Item {
	left := candidates
	if len(candidates) > 1 {
		left = p.remaining(candidates, ifDifferent)
	}
	for len(left) > 0 && !p.free(left[0]) {
		left = left[1:]
	}
	if len(candidates) > 1 {
		p.left[candidates[0]] = left
	}
	if len(left) == 0 {
		return index.None
	}
	return left[0]
}

func (p picker) remaining(candidates []index.Item, ifDifferent *Fault) []index.Item {
	left, known := p.left[candidates[0]]
	if known {
		return left
	}
	left = slices.DeleteFunc(slices.Clone(candidates), func(live index.Item) bool { return !p.free(live) })
	differs := func(live index.Item) bool { return !p.Alike(p.Live[left[0]].Value, p.Live[live].Value) }
	if ifDifferent != nil && slices.ContainsFunc(left, differs) {
		ifDifferent.Candidates = left
		p.note(Ambiguous, *ifDifferent)
		return nil
	}
	return left
}

// namesake returns the free item that has the name of a declared one.
func (p picker) namesake(declared index.Declared) index.Item {
	d := &p.Declared[declared]
	if d.Name == "" {
		return index.None
	}
	return p.only(p.named(d.Partition, d.Name), aboutDeclared(declared))
}
