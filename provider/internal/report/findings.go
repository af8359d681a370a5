package report

import (
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
)

// Warnings names the windows of the plan, the shadowed items of the wanted list, and lookalikes.
func (r Report) Warnings() []string {
	var windows []string
	for _, f := range r.findings(engine.HasWindow) {
		windows = append(windows, r.window(r.plan.Steps, f.Window))
	}
	if last := len(windows) - 1; last >= 0 {
		windows[last] += r.policy.Sprintf("; with [[safety]]: strict it is closed or the change is refused")
	}
	return slices.Concat(r.Objections(), windows, r.uncheckedEdits(), shorten(r.findings(engine.Shadow), r.shadow, "%d more items are shadowed"), r.lookalikes())
}

func (r Report) findings(kind engine.FindingKind) (found []engine.Finding) {
	for _, f := range r.plan.Findings {
		if f.Kind == kind {
			found = append(found, f)
		}
	}
	return found
}

func (r Report) window(steps []engine.Step, w engine.Window) string {
	inOld, inNew := r.decider(w.InOld), r.decider(w.InNew)
	meant := fmt.Sprintf("the old list gives to %s and the new list to %s", inOld, inNew)
	if inOld == inNew {
		meant = "both lists give to " + inOld
	}
	return fmt.Sprintf("window from step %d (%s) until step %d: %s may decide a request that %s",
		w.From+1, r.step(&steps[w.From]), w.Until+1, r.decider(w.Decider), meant)
}

// decider calls an old and a new item of one key alike, since both decide for it.
func (r Report) decider(item index.Item) string {
	switch {
	case item == index.None:
		return "the default verdict"
	case r.plan.Items[item].Taker != index.None:
		return r.declared(r.plan.Items[item].Taker)
	default:
		return r.Label(item)
	}
}

func (r Report) isForeign(item index.Item) bool { return r.plan.Items[item].Declared == index.None }

func (r Report) shadow(f engine.Finding) string {
	text := r.shadowed(f)
	switch {
	case r.plan.Program.SortBy != nil || f.Covering.Redundant || f.Other == index.None:
		return text
	case r.isForeign(f.Other):
		return text + "; to put it above, set " + r.placement(plan.First, plan.Before, f.Other)
	case r.isForeign(f.Item):
		return text + "; to stay below it, set " + r.placement(plan.Last, plan.After, f.Item)
	default:
		return text + "; declare it earlier"
	}
}

func (r Report) placement(end, side plan.Position, anchor index.Item) string {
	text, item := r.policy.Sprintf("[[placement]]: {position: %s}", end), r.plan.Items[anchor].Listed
	switch {
	case r.plan.HasSecret || r.hidesName(item):
		return text
	case item.Name != "":
		return fmt.Sprintf("%s or {position: %s, anchor: {name: %q}}", text, side, item.Name)
	default:
		return fmt.Sprintf("%s or {position: %s, anchor: {id: %q}}", text, side, item.ID)
	}
}

// lookalikes gives the foreign item's place, since its name may be near a secret.
func (r Report) lookalikes() []string {
	return shorten(r.findings(engine.Lookalike), func(f engine.Finding) string {
		var sought string
		if f.Sought == index.None {
			sought = r.anchor()
		} else {
			sought = r.declared(f.Sought)
		}
		return fmt.Sprintf("%s differs from %s only in spaces, letter case or the encoding of accents; if that item is meant, spell the two alike",
			sought, place(f.Other))
	}, "%d more items are much like foreign ones")
}
