package collection

import (
	"errors"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/claims"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"
)

// holdToExpectations fails a preview for the expectations that its plan breaks, and for
// those of its own that another resource's plan breaks.
func (c *Collection) holdToExpectations(p *engine.Plan, log Log) error {
	policy := c.provider.policy()
	if len(p.Program.Expect) > 0 && !p.Program.Known() {
		log.Warn(policy.ExpectNotKnown())
	}
	failures := []error{c.failIfSure(policy.Of(p).Breaches(), c.owner, p, log)}
	for _, b := range c.provider.claims.Breaches(c.owner.ID, p.Program.Model) {
		failures = append(failures, c.failIfSure(c.breachError(b), b.Writer.Owner, b.Plan, log))
	}
	return errors.Join(failures...)
}

// failIfSure returns the breaches of a previewed plan. Where the update will plan on
// another list than the preview did, it only warns of them, and the update decides.
func (c *Collection) failIfSure(breaches error, planner Owner, p *engine.Plan, log Log) error {
	if breaches == nil {
		return nil
	}
	writer := c.provider.claims.WrittenBy(planner.ID, p.Program.Model)
	switch {
	case writer != "":
		log.Warn(report.UnlessWrittenFirst(c.show(breaches), writer))
	case p.LacksItems():
		log.Warn(report.UnlessMadeFirst(c.show(breaches)))
	default:
		return breaches
	}
	return nil
}

// holdToWatchers refuses an update whose first plan breaks another resource's expectation.
func (c *Collection) holdToWatchers(p *engine.Plan) error {
	var failures []error
	for _, b := range c.provider.claims.Breaches(c.owner.ID, p.Program.Model) {
		if b.Plan == p {
			failures = append(failures, c.breachError(b))
		}
	}
	return errors.Join(failures...)
}

// isBreached reports whether another resource's plan breaks an expectation of this one.
func (c *Collection) isBreached() bool {
	return slices.ContainsFunc(c.provider.claims.Breaches(c.owner.ID, c.outline.Model), func(b claims.Breach) bool { return b.Watcher.ID == c.owner.ID })
}

func (c *Collection) breachError(b claims.Breach) error {
	return c.provider.policy().Of(b.Plan).BreachesOfAnother(b.Writer.Label, b.Watcher.Label, b.Watcher.Expect, b.Broken)
}

// warnOfBreaches tells a refresh's reader what breaks an expectation. The state says
// only that it is broken, since it holds nothing of foreign items.
func (c *Collection) warnOfBreaches(p *engine.Plan, log Log) {
	if breaches := c.provider.policy().Of(p).Breaches(); breaches != nil {
		log.Warn(c.show(breaches).Error())
	}
}
