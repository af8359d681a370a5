package collection

import (
	"errors"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// These two keep a target.MovedError from standing in the way of its own cure, which
// is to point the resource at the items' new place.

// movedAsDrift returns the outcome of a refresh whose read says that the items have
// moved. The state stays as it is, and the update that follows decides.
func (c *Collection) movedAsDrift(old State, err error) (Outcome, bool) {
	moved, isMoved := errors.AsType[*target.MovedError](err)
	if !isMoved {
		return Outcome{}, false
	}
	trouble := c.show(moved, old.Inputs).Error()
	return Outcome{State: old, Listing: c.listing(report.UnreadListing(trouble)), Drift: []string{trouble}}, true
}

// unlessFollowed returns the error of a destroy, or nil if that says that the items have
// moved to a list that this resource's replacement has claimed. It has adopted them there.
func (c *Collection) unlessFollowed(err error) error {
	moved, isMoved := errors.AsType[*target.MovedError](err)
	claimed := func(address string) bool {
		there := *c.outline.Model
		there.Address = address
		return c.provider.claims.Has(c.owner.ID, &there)
	}
	if isMoved && slices.ContainsFunc(moved.Addresses, claimed) {
		return nil
	}
	return err
}
