package claims

import (
	"slices"
	"strconv"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

type claim struct {
	Owner
	p    *engine.Program
	wish *wish // nil until another owner needs it
}

// identity is an item as all owners can know it, before any has read the list.
type identity struct {
	kind byte
	text string
}

const (
	byName byte = iota
	byID
	byContent
	byEdge
	anEnd
)

var top, bottom = identity{anEnd, "the top of the list"}, identity{anEnd, "the end of the list"}

// wish is a claim in terms of identities. It does not change once it is made.
type wish struct {
	Owner
	p *engine.Program

	items    []identity          // of each declared item
	labels   map[identity]string // of those, and of the anchor
	declared map[identity]int
	// unsure says that it may declare items which it cannot name yet.
	unsure bool
	// byContent says that some item is known by its content rather than a name.
	byContent bool
	secret    bool
	// order is the items that must come one after another, with any anchor or end.
	order    []identity
	touching bool // with nothing between
	place    map[identity]int
}

func (c *claim) read(names map[string]string) *wish {
	if c.wish != nil {
		return c.wish
	}
	p := c.p
	w := &wish{Owner: c.Owner, p: p, declared: map[identity]int{}, place: map[identity]int{}, unsure: p.Vague > 0}
	w.labels = map[identity]string{top: top.text, bottom: bottom.text}
	for i := range p.Declared {
		d := &p.Declared[i]
		id := w.identify(d, names)
		if _, repeated := w.declared[id]; !repeated {
			w.declared[id], w.labels[id] = i, d.Label
		}
		w.items, w.unsure = append(w.items, id), w.unsure || id.kind == byID && names == nil
		w.byContent = w.byContent || id.kind == byContent || p.Model.ContentNamed && p.Model.NameField == ""
		w.secret = w.secret || d.Secret
	}
	if !p.IgnoreOrder && p.Model.Ordering != target.Unordered {
		w.arrange(names)
	}
	c.wish = w
	return w
}

func (w *wish) identify(d *match.Declared, names map[string]string) identity {
	m, name := w.p.Model, d.Name
	if d.Ref != nil && d.Ref.ID != "" {
		switch name = names[d.Ref.ID]; {
		case m.NoIDs:
			name = d.Ref.ID
		case name == "":
			return identity{byID, d.Ref.ID}
		}
	}
	switch {
	case name == "" && len(d.Unknown) > 0:
		w.unsure = true
		return identity{byContent, w.ID + d.Partition + d.Key.Key}
	case m.Partitions != nil:
		return identity{byEdge, m.Partitions.ItemID(d.Partition, name)}
	case name != "":
		return identity{byName, m.Fold(name)}
	default:
		return identity{byContent, value.Canonical(m.Compared(d.Value))}
	}
}

func (w *wish) arrange(names map[string]string) {
	p := w.p
	inOrder := make([]int, len(p.Declared))
	for i := range inOrder {
		inOrder[i] = i
	}
	if p.SortBy != nil {
		inOrder = p.Sort(p.Declared)
	}
	count := map[identity]int{}
	for _, id := range w.items {
		count[id]++
	}
	for _, i := range inOrder {
		// Namesakes cannot be told apart from here, so their order says nothing.
		if d := &p.Declared[i]; count[w.items[i]] == 1 && (d.Ref != nil || p.Model.IsPlaced(d.Value)) {
			w.order = append(w.order, w.items[i])
		}
	}
	if len(p.Items) == 0 || len(w.order) == 0 && len(inOrder) == len(p.Items) && len(count) == len(w.items) {
		return
	}
	edge := map[plan.Position]identity{plan.First: top, plan.Last: bottom}[p.Position()]
	w.touching = edge.kind == anEnd
	if pl := p.Placement; pl != nil && pl.Anchor != nil {
		edge, w.touching = w.identify(&match.Declared{Name: pl.Anchor.Name, Ref: pl.Anchor}, names), pl.Directly
		w.labels[edge] = strconv.Quote(pl.Anchor.Name + pl.Anchor.ID)
	}
	if len(w.order) == 0 {
		// It holds its place with items that cannot be named.
		own := identity{byContent, w.ID}
		w.order, w.labels[own] = []identity{own}, "its items"
	}
	switch p.Position() {
	case plan.First, plan.After:
		w.order = slices.Insert(w.order, 0, edge)
	case plan.Last, plan.Before:
		w.order = append(w.order, edge)
	case plan.Anywhere:
	}
	for i, id := range w.order {
		w.place[id] = i
	}
}

func (w *wish) owns(id identity) bool {
	i, ok := w.declared[id]
	return ok && w.p.Declared[i].Ref == nil
}
