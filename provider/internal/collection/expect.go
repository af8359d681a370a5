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
	policy, registry, model := c.provider.policy(), c.provider.claims, p.Program.Model
	if len(p.Program.Expect) > 0 && !p.Program.Known() {
		log.Warn(policy.ExpectNotKnown())
	}
	failure := policy.Of(p).Breaches()
	if failure != nil && registry.Others(c.owner.ID, model, nil).HaveItems() {
		failure = report.MayBeMended(failure)
	}
	failure = errors.Join(failure, c.holdToWatchers(p))
	if reason := policy.Of(p).WhyListMayDiffer(c.writer); failure != nil && reason != "" {
		log.Warn(report.UpdateDecides(c.show(failure), reason))
		failure = nil
	}
	// These cannot be left to the update, in which the writer would again come before it knows of them.
	for _, b := range registry.UnseenBreaches(c.owner.ID, model) {
		if !b.Done {
			failure = errors.Join(failure, c.breachError(b))
		}
	}
	return failure
}

// holdToWatchers refuses a plan that breaks another resource's expectation.
func (c *Collection) holdToWatchers(p *engine.Plan) error {
	var failures []error
	for _, b := range c.provider.claims.BreachesBy(c.owner.ID, p.Program.Model) {
		failures = append(failures, c.breachError(b))
	}
	return errors.Join(failures...)
}

// holdRenameToWatchers is holdToWatchers for a destroy that leaves items to another resource.
// The list stays in use then, and no preview has shown what is deleted from it.
func (c *Collection) holdRenameToWatchers(others claims.Others, p *engine.Plan, log Log) error {
	if !slices.ContainsFunc(p.Changes, func(change engine.Change) bool { return change.Kind == engine.HandOver }) {
		return nil
	}
	words := c.provider.policy().Of(p)
	if text := words.NotTakenOver(); text != "" {
		log.Warn(text)
	}
	var failures []error
	for _, b := range others.Breaches(p) {
		failures = append(failures, words.BreachesOfRemoval(b.Watcher.Label, b.Watcher.Expect, b.Broken))
	}
	return errors.Join(failures...)
}

// isBreached reports whether another resource's plan breaks an expectation of this one, and does not know.
func (c *Collection) isBreached() bool {
	return len(c.provider.claims.UnseenBreaches(c.owner.ID, c.outline.Model)) > 0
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
