package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Label is what messages call an item.
func (r Report) Label(i index.Item) string {
	item := &r.plan.Items[i]
	switch {
	case item.Declared != index.None:
		return r.declared(item.Declared)
	case item.StandsIn != index.None:
		return "a stand-in for " + r.declared(r.plan.Items[item.StandsIn].Taker)
	case item.Replaces != index.None:
		return r.Label(item.Replaces)
	case item.Taker != index.None:
		return "the old " + r.declared(item.Taker)
	case item.Record != index.None && r.plan.RecordOf(i).Hash == "":
		return r.live(i, r.plan.RecordOf(i).Secret)
	case r.policy.ForeignByPlace:
		return place(i)
	default:
		// A foreign item may be our secret, edited.
		return r.live(i, r.plan.HasSecret)
	}
}

func (r Report) declared(i index.Declared) string { return r.titled(&r.plan.Program.Declared[i]) }

func place(item index.Item) string { return fmt.Sprintf("item %d of the list", item+1) }

func (r Report) live(i index.Item, secret bool) string {
	item, label := &r.plan.Live[i], ""
	switch {
	case secret:
		return place(i) + " (secret)"
	case r.hidesName(item):
		return place(i)
	case item.Name != "":
		label = value.Quote(item.Name) + r.Title(item.Name)
	case item.ID != "":
		label = "id " + value.Quote(item.ID)
	default:
		label = value.Quote(value.Canonical(item.Value))
	}
	if item.Partition != "" {
		label += " on " + item.Partition + r.Title(item.Partition)
	}
	return label
}

// distinct tells a live item from its namesakes.
func (r Report) distinct(i index.Item) string {
	label := r.live(i, r.plan.HasSecret)
	switch item := &r.plan.Live[i]; {
	case r.plan.HasSecret || r.hidesName(item) || item.Name == "" && item.ID != "":
		return label
	case item.ID != "":
		return fmt.Sprintf("%s (id %s)", label, item.ID)
	default:
		return fmt.Sprintf("%s (item %d)", label, i+1)
	}
}

func (r Report) record(i index.Record) string {
	record := &r.plan.Records[i]
	if record.Secret {
		return "an owned item (secret)"
	}
	if r.plan.Program.HidesNames() {
		return "an owned item"
	}
	return value.Quote(cmp.Or(record.Key.Key, r.plan.Program.Model.Name(record.Value), record.ID))
}

func (r Report) anchor() string {
	return strings.TrimSpace("the anchor " + r.plan.Program.AnchorName())
}

// Missing names the refs and the anchor that are not in the list.
func (r Report) Missing() (labels []string) {
	for _, ref := range r.plan.Missing {
		labels = append(labels, "the ref "+r.declared(ref))
	}
	if r.plan.MissingAnchor {
		labels = append(labels, r.anchor())
	}
	return labels
}
