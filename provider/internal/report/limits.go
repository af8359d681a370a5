package report

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

func (r Report) overMaxItems(p engine.OverMaxItems) error {
	limit := r.plan.Program.MaxItems
	if !p.Passing {
		return diag.New(diag.Refused, "the list would hold %d items, foreign ones included, and [[maxItems]] is %d; declare fewer, or remove some of the others", p.Count, limit)
	}
	return diag.New(diag.Refused, "the list would hold %d items during the update, and [[maxItems]] is %d; deleting an item sooner could open a window, "+
		"so remove the items that go in one run, and add or move the others in the next", p.Count, limit)
}

// uncheckedEdits warns that strict safety has no effect on a plan that could have a
// window, since the target does not know what its rules mean.
func (r Report) uncheckedEdits() []string {
	p := r.plan
	changesMeaning := func(s engine.Step) bool {
		return s.Op == target.Edit || s.Purpose == engine.Replacement || s.Op == target.Delete && !s.Late ||
			s.Purpose == engine.Copy && len(p.Items[s.Item].Changed) > 0
	}
	if !p.Program.Strict || p.Effort == engine.SkipSafety || p.Program.Model.Rules != nil || p.Snapshot.Rules != nil || p.Writes() < 2 || !slices.ContainsFunc(p.Steps, changesMeaning) {
		return nil
	}
	return []string{r.policy.Sprintf("[[safety]]: strict cannot check edits here, since this target does not know what its rules mean, so this change may have a window; " +
		"describe them with [[firstMatch]] if the target takes it")}
}
