package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
)

// EndpointChange is what a read at another endpoint has found of the records.
type EndpointChange struct {
	// Was and Now name the two endpoints. Either is "" if it is secret or not known.
	Was, Now       string
	Found, Missing []index.Record
	// Unconfirmed has the writes whose outcome was never learned.
	Unconfirmed []index.Record
}

func (e EndpointChange) was() string { return cmp.Or(e.Was, "the former one") }

func (e EndpointChange) words() string {
	return fmt.Sprintf("this points to another endpoint than before (%s, and not %s)", cmp.Or(e.Now, "a secret one"), e.was())
}

// NotDestroyedThere is the error for a destroy that finds only some of its items.
func (r Report) NotDestroyedThere(e EndpointChange) error {
	return diag.New(diag.Refused, "%s, and these items are not there as they were made: %s; nothing was deleted. "+
		"Point it back, or forget the resource with `[[pulumi state delete]]`", e.words(), r.records(e.Missing))
}

// DestroyedThere warns of a destroy that finds all its items.
func (r Report) DestroyedThere(e EndpointChange) string {
	text := e.words() + "; every item is there as it was made, so it is taken for the same list"
	if len(e.Unconfirmed) > 0 {
		text += ". These may be left from a failed run: " + r.records(e.Unconfirmed)
	}
	return text
}

// LeftBehind warns of the items that may remain at the former endpoint.
func (r Report) LeftBehind(e EndpointChange) string {
	return fmt.Sprintf("%s; an item stays owned only if its id and its content both agree. Nothing is deleted at %s, where these may be left: %s",
		e.words(), e.was(), r.records(slices.Concat(e.Missing, e.Unconfirmed, e.Found)))
}
