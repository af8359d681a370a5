package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// isContent reports whether a name is the JSON of a whole item.
func isContent(name string) bool { return strings.HasPrefix(name, `{"`) }

// quote makes a name fit for one line of a message.
func quote(name string) string {
	const most = 200
	if runes := []rune(name); len(runes) > most {
		name = string(runes[:most]) + "..."
	}
	if isContent(name) && strconv.CanBackquote(name) {
		return name
	}
	return strconv.Quote(name)
}

// masked reports whether a live item that is not declared may show a secret. A
// foreign one may be our secret, edited.
func (d *Decision) masked(h int) bool {
	if r := d.recordOf(h); r != nil {
		return r.Secret
	}
	return d.secret
}

// label is what messages call a node.
func (d *Decision) label(h int) string {
	n := &d.nodes[h]
	switch {
	case n.declared != none:
		return d.p.Declared[n.declared].Label
	case n.standsIn != none:
		return "a stand-in for " + d.p.Declared[d.match.Taker[n.standsIn]].Label
	case n.replaces != none:
		return d.label(n.replaces)
	case d.match.Taker[h] != none:
		return "the old " + d.p.Declared[d.match.Taker[h]].Label
	case d.discreet && d.recordOf(h) == nil:
		return fmt.Sprintf("item %d of the list", h+1)
	}
	return d.liveLabel(h, d.masked(h))
}

func (d *Decision) liveLabel(h int, masked bool) string {
	item, label := &d.s.Live[h], ""
	switch {
	case masked:
		return fmt.Sprintf("item %d of the list (secret)", h+1)
	case item.Name != "":
		label = quote(item.Name)
	case item.ID != "":
		label = "id " + quote(item.ID)
	default:
		label = quote(value.Canonical(item.Value))
	}
	if item.Partition != "" {
		label += " on " + item.Partition
	}
	return label
}

// describe tells a live item from its namesakes.
func (d *Decision) describe(h int) string {
	label := d.liveLabel(h, d.secret)
	switch item := &d.s.Live[h]; {
	case d.secret || item.Name == "" && item.ID != "":
		return label
	case item.ID != "":
		return fmt.Sprintf("%s (id %s)", label, item.ID)
	default:
		return fmt.Sprintf("%s (item %d)", label, h+1)
	}
}

func (d *Decision) recordLabel(record int) string {
	r := &d.s.Records[record]
	if r.Secret {
		return "an owned item (secret)"
	}
	return quote(d.p.Model.Name(r.Value))
}
