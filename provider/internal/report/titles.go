package report

import (
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Title returns what follows an opaque id in a message, as in " (Engineering)", or ""
// if the id has no name. A name would give a secret id away, so a list with a secret
// shows none.
func (r Report) Title(id string) string {
	title := r.plan.Snapshot.Titles[id]
	if title == "" || r.plan.HasSecret {
		return ""
	}
	// Quoting keeps a line break in the server's text from forging a line of the plan.
	return " (" + strings.Trim(value.Quote(title), `"`) + ")"
}

// titled is the label of a declared item, with the names of its ids.
func (r Report) titled(d *match.Declared) string {
	if len(r.plan.Snapshot.Titles) == 0 {
		return d.Label
	}
	label, partition := cutPartition(d)
	return label + r.Title(d.Name) + partition + r.Title(d.Partition)
}

// cutPartition splits a label before the words that name the partition, if it has any.
func cutPartition(d *match.Declared) (label, partition string) {
	if d.Partition == "" {
		return d.Label, ""
	}
	partition = " on " + d.Partition
	return strings.TrimSuffix(d.Label, partition), partition
}
