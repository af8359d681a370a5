package claims

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Others is what the other resources wanted of a list at one moment. Its zero value
// says that there are none.
type Others struct {
	demands     []*demand
	reader      *match.Model // of the target that reads the list
	replacement string       // the owner whose refs count as owned
}

// Values returns the values that they declare.
func (o Others) Values() (values []value.Object) {
	for _, w := range o.demands {
		for i := range w.Items {
			if w.Items[i].Ref == nil {
				values = append(values, w.Items[i].Value)
			}
		}
	}
	return values
}

// Resolve says what they want of each item of one read.
func (o Others) Resolve(live []target.Item) (n engine.Neighbours) {
	if len(o.demands) == 0 {
		return n
	}
	n.Wants = make([]engine.Want, len(live))
	for _, w := range o.demands {
		n.Secret = n.Secret || w.secret
		for i, id := range w.identifyLive(o.reader, live) {
			want := &n.Wants[i]
			_, declared := w.declared[id]
			want.Owned = want.Owned || w.owns(id) || declared && w.ID == o.replacement
			if _, named := w.labels[id]; named && want.NeededBy == "" {
				want.NeededBy = w.Label
			}
			at, placed := w.place[id]
			want.Ordered = want.Ordered || placed && len(w.order) > 1
			if placed && w.touching {
				want.Glue.Above, want.Glue.Below = want.Glue.Above || at > 0, want.Glue.Below || at < len(w.order)-1
			}
		}
	}
	return n
}

// identifyLive returns what a demand calls each live item.
func (w *demand) identifyLive(reader *match.Model, live []target.Item) []identity {
	m := w.Model
	if m.Settings != reader.Settings {
		// Its own target may give the same items other names.
		live = slices.Clone(live)
		for i := range live {
			if !live[i].Opaque {
				live[i].Name = m.Name(live[i].Value)
			}
		}
	}
	var takers []index.Declared
	if w.byContent {
		takers = match.Takers(m, w.Items, live) // only the matcher can tell which item is which
	}
	identities := make([]identity, len(live))
	for i := range live {
		_, knownByID := w.labels[identity{byID, live[i].ID}]
		switch {
		case knownByID:
			identities[i] = identity{byID, live[i].ID}
		case m.Partitions != nil:
			identities[i] = identity{inPartition, live[i].ID}
		case takers != nil && takers[i] != index.None:
			identities[i] = w.identities[takers[i]]
		default:
			identities[i] = identity{byName, m.Fold(live[i].Name)}
		}
	}
	return identities
}
