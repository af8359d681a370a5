package report

import (
	"cmp"
	"errors"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Breaches returns the error for the expectations that do not hold, or nil.
func (r Report) Breaches() error {
	var errs []error
	for _, b := range r.plan.Breaches {
		errs = append(errs, diag.New(diag.Guarded, "%s: %s", r.expectation(b), r.breach(b)))
	}
	return errors.Join(errs...)
}

// breachNotes says the same for the state, which holds nothing of foreign items.
func (r Report) breachNotes() (notes []string) {
	for _, b := range r.plan.Breaches {
		notes = append(notes, r.policy.Sprintf("%s", r.expectation(b)))
	}
	return notes
}

func (r Report) expectation(b engine.Breach) diag.Text {
	e, name := r.plan.Program.Expect[b.Expectation], ""
	if e.Name != "" && !e.Secret {
		name = " " + value.Quote(e.Name)
	}
	fate := "would not hold"
	if b.Certainty != impact.Certain {
		fate = "cannot be proved"
	} else if r.plan.Effort == engine.SkipSafety || len(r.plan.Steps) == 0 {
		fate = "does not hold"
	}
	return diag.Textf("%s%s %s", diag.Input(program.ExpectPath(b.Expectation)), name, fate)
}

func (r Report) breach(b engine.Breach) string {
	e := r.plan.Program.Expect[b.Expectation]
	text := cmp.Or(r.example(b.Evidence, e.Secret), "a request")
	if b.Certainty == impact.Certain {
		text += " gets "
	} else {
		text += " may get "
	}
	if b.Decider.Verdict.Word == "" {
		text += "a verdict that is not known"
	} else {
		text += r.verdict(b.Decider.Verdict, e.Verdict != string(impact.Allow) && e.Verdict != string(impact.Deny))
	}
	if b.Decider.Item == index.None {
		text += " by default"
	} else {
		text += " from " + r.foreignOrOurs(b.Decider.Item)
	}
	if b.Decider.Verdict.Word != "" {
		text += r.doubt(b.Evidence)
	}
	return text + "; change the list or the expectation"
}
