package claims

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// neighbours is what some wishes say of one read of their list.
type neighbours struct {
	wishes []*wish
	heir   string          // the owner whose refs count as owned
	reader *engine.Program // whose target made the read
	live   []target.Item
	takers map[*wish][]int
}

func newNeighbours(wishes []*wish, reader *engine.Program, live []target.Item) *neighbours {
	return &neighbours{wishes: wishes, reader: reader, live: live, takers: map[*wish][]int{}}
}

func among(wishes []*wish, reader *engine.Program, heir string) engine.Others {
	return func(live []target.Item) engine.Neighbours {
		n := newNeighbours(wishes, reader, live)
		n.heir = heir
		return n
	}
}

// name is what a wish's own target would call a live item.
func (n *neighbours) name(w *wish, live int) string {
	if item := &n.live[live]; w.p.Model.Settings == n.reader.Model.Settings || item.Opaque {
		return item.Name
	}
	return w.p.Model.Name(n.live[live].Value)
}

// find returns what a wish calls a live item.
func (n *neighbours) find(w *wish, live int) identity {
	m, id := w.p.Model, n.live[live].ID
	if _, ok := w.labels[identity{byID, id}]; ok {
		return identity{byID, id}
	}
	if m.Partitions != nil {
		return identity{byEdge, id}
	}
	if w.byContent {
		// Only the matcher can tell which item that is.
		if n.takers[w] == nil {
			named := slices.Clone(n.live)
			for i := range named {
				named[i].Name = n.name(w, i)
			}
			n.takers[w] = match.Takers(m, w.p.Declared, named)
		}
		if declared := n.takers[w][live]; declared != match.None {
			return w.items[declared]
		}
	}
	return identity{byName, m.Fold(n.name(w, live))}
}

func (n *neighbours) Need(live int) string {
	for _, w := range n.wishes {
		if _, named := w.labels[n.find(w, live)]; named {
			return w.Label
		}
	}
	return ""
}

func (n *neighbours) Own(live int) bool {
	return slices.ContainsFunc(n.wishes, func(w *wish) bool {
		id := n.find(w, live)
		_, declared := w.declared[id]
		return w.owns(id) || declared && w.ID == n.heir
	})
}

func (n *neighbours) Order(live int) bool {
	return slices.ContainsFunc(n.wishes, func(w *wish) bool {
		_, ok := w.place[n.find(w, live)]
		return ok && len(w.order) > 1
	})
}

func (n *neighbours) Glue(live int) (glue plan.Glue) {
	for _, w := range n.wishes {
		if at, ok := w.place[n.find(w, live)]; ok && w.touching {
			glue.Above, glue.Below = glue.Above || at > 0, glue.Below || at < len(w.order)-1
		}
	}
	return glue
}

func (n *neighbours) Secret() bool {
	return slices.ContainsFunc(n.wishes, func(w *wish) bool { return w.secret })
}
