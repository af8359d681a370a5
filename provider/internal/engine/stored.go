package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// onTrial reports whether the latest write was the first create on a server that
// may add to values, which is found out before more are made.
func (r *Run) onTrial() bool {
	return r.d.p.Model.Unproven &&
		slices.IndexFunc(r.d.Steps[:r.done], func(s Step) bool { return s.Kind == target.Create }) == r.done-1
}

// noteStored records the form in which new items read back, if it is not the
// declared one. A later run would not know them otherwise, and make them again.
func (l *ledger) noteStored(fresh []target.Item) {
	m := l.d.p.Model
	if len(fresh) != len(l.order) {
		return
	}
	for at, h := range l.order {
		r, found := l.records[h], &fresh[at]
		if r == nil || l.d.isLive(h) || !l.d.owns(h) || len(m.Changed(r.Value, found.Value, nil)) == 0 {
			continue
		}
		if r.ID != "" && r.ID == found.ID || r.ID == "" && m.Unproven && m.Contains(found.Value, r.Value) {
			r.Stored = m.Brief(found.Value)
		}
	}
}

// unexcused refuses to go on while an item holds what the server added to it,
// which no edit would take away.
func (d *Decision) unexcused() error {
	m := d.p.Model
	for i, pair := range d.match.Pairs {
		h := max(pair.Live, pair.Replaces)
		if !m.Unproven || h == none || len(pair.Changed) == 0 {
			continue
		}
		r, live := d.recordOf(h), d.s.Live[h].Value
		if r != nil && r.Stored != nil && m.Alike(r.Stored, live) && value.Equal(r.Value, d.p.Declared[i].Value) && m.Contains(live, r.Value) {
			return fmt.Errorf("%s was made, but reads back with other content in %s; declare it as the server stores it, or %s",
				d.p.Declared[i].Label, strings.Join(pair.Changed, ", "), m.ServerFieldsHint)
		}
	}
	return nil
}
