package collection

import "github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"

// holdToExpectations fails a preview whose plan breaks an expectation. Where the update
// will plan on another list than this one, it only warns, and the update decides.
func (c *Collection) holdToExpectations(p *engine.Plan, log Log) error {
	policy := c.provider.policy()
	if len(p.Program.Expect) > 0 && !p.Program.Known() {
		log.Warn(policy.Sprintf("[[expect]] is checked in the update, before its first write, since some values are not known yet"))
	}
	breaches := policy.Of(p).Breaches()
	if breaches == nil {
		return nil
	}
	writer := c.provider.claims.WrittenBy(c.owner.ID, p.Program.Model)
	switch {
	case writer != "":
		log.Warn(c.show(breaches).Error() + "\nthe update decides, since " + writer + " may change the list first")
	case p.LacksItems():
		log.Warn(c.show(breaches).Error() + "\nthe update decides, since the list lacks items that may be made first")
	default:
		return breaches
	}
	return nil
}

// warnOfBreaches tells a refresh's reader what breaks an expectation. The state says
// only that it is broken, since it holds nothing of foreign items.
func (c *Collection) warnOfBreaches(p *engine.Plan, log Log) {
	if breaches := c.provider.policy().Of(p).Breaches(); breaches != nil {
		log.Warn(c.show(breaches).Error())
	}
}
