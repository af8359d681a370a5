package report

import (
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// renameHints points out each item that comes while an almost equal one goes. Most often
// that is a rename, which need not cost the item its id and its counters.
func (r Report) renameHints() (hints []string) {
	const mostPairs = 10_000 // past this, the change is no rename but a new list
	p, deletes, creates := r.plan, r.findings(engine.Deletes), r.changes(engine.Create)
	if len(deletes)*len(creates) > mostPairs {
		return nil
	}
	for _, gone := range deletes {
		key := r.Key(gone.Item)
		at := slices.IndexFunc(creates, func(c engine.Change) bool { return r.couldBecome(gone.Item, c.Item) })
		if at == index.None || key.Text != p.RecordOf(gone.Item).Key.Key || value.IsContent(key.Text) {
			continue
		}
		hints = append(hints, fmt.Sprintf("hint: %s is almost the same as %s, which is deleted; give it `key: %s` to rename that one in place",
			r.Label(creates[at].Item), r.Label(gone.Item), value.Quote(key.Text)))
		creates = slices.Delete(creates, at, at+1)
	}
	return hints
}

// couldBecome reports whether an edit of its name, and of at most one among several other
// fields, would make an owned item into a new one.
func (r Report) couldBecome(old, next index.Item) bool {
	p, m := r.plan, r.plan.Program.Model
	record, declared := p.RecordOf(old), p.DeclaredAs(next)
	if m.NameIsContent || declared == nil || declared.Secret || record.Secret || p.Items[next].Lost != index.None || record.Partition != declared.Partition {
		return false
	}
	changed := m.Changed(declared.Value, record.Value, record)
	return len(declared.Value) > 1 && len(changed) <= 1+min(len(declared.Value)/4, 1) && len(m.Immutable(changed)) == 0 &&
		(m.NameField == "" || slices.Contains(changed, m.NameField))
}
