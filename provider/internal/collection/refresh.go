package collection

import (
	"context"
	"errors"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/apply"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// Refresh compares the live list with the program. It writes nothing and adopts
// nothing, so no foreign item can pass for one of ours later.
func (c *Collection) Refresh(ctx context.Context, old State, log Log) (Outcome, error) {
	job, err := c.wholeJob(old)
	if err != nil {
		return Outcome{}, c.show(err, old.Inputs)
	}
	situation, err := apply.Look(ctx, job)
	if errors.Is(err, target.ErrNotFound) && !job.OtherEndpoint {
		log.Warn(c.show(err).Error())
		return Outcome{Gone: true}, nil
	}
	if err != nil {
		return Outcome{}, c.show(err, old.Inputs)
	}
	situation.Effort = engine.SkipSafety
	p := engine.Decide(job.Program, situation)
	for _, warning := range job.Policy.Of(p).Objections() {
		c.masked(log).Warn(warning)
	}
	records, trouble := ledger.Owned(p), ""
	if err := job.Policy.Of(p).Problems(); err != nil {
		// Nothing is forgotten while it is not clear which item is which.
		records, trouble = job.Records, c.show(err).Error()
	}
	if job.OtherEndpoint {
		// Config that is wrong for one run must not cost the ownership of anything.
		records = job.Records
	}
	o := c.outcome(records, p, trouble)
	o.State.Endpoint = old.Endpoint
	return o, nil
}
