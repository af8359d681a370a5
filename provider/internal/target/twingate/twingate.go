// Package twingate is the target for access in Twingate: an unordered set of
// edges between resources and principals, which are groups or service accounts.
// A target sees it from one side. The ids listed for that side are its scopes,
// and an item is named by the id at the other end.
package twingate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// end is one end of an edge.
type end struct {
	kind kind
	id   string
}

type access struct {
	*client
	base     string
	unusable error // what is wrong with the config

	side    kind
	scopes  []string
	reached map[string]bool // the scopes, as edge ids spell them
	covered []string        // the scopes, and those that were widened to
	exists  map[string]bool // which of these the latest List found
}

// New returns the target, or the faults of the spec.
func New(s Spec, config Config, http *httpapi.Client) (target.Target, []error) {
	side, scopes, faults := s.side()
	if side == "" {
		return nil, faults
	}
	a := &access{side: side, scopes: scopes, covered: scopes, reached: map[string]bool{}}
	for _, scope := range scopes {
		a.reached[escaper.Replace(scope)] = true
	}
	a.base, a.unusable = config.check()
	a.client = &client{http: http, url: a.base + "/api/graphql/", token: config.Token}
	return a, faults
}

func (a *access) Traits() target.Traits {
	return target.Traits{
		Location:   target.Location{ID: resourceID(a.side, a.scopes), Address: "twingate:" + string(a.side), Endpoint: a.base},
		Order:      target.Order{Ordering: target.Unordered},
		Identity:   target.Identity{UniqueNames: true},
		Content:    target.Content{Fields: fields},
		Partitions: a, Briefer: a,
	}
}

func (a *access) Normalize(v value.Object) (value.Object, []error) { return a.side.normalize(v) }

func (a *access) Name(v value.Object) string { return a.side.otherEnd(v).id }

func (a *access) All() []string { return a.scopes }

func (a *access) widen(scopes []string) {
	a.covered = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.covered, scopes))))
}

// ends puts an item's scope and name in the order of the API.
func (a *access) ends(scope, name string) (resourceID, principalID string) {
	if a.side == resource {
		return scope, name
	}
	return name, scope
}

func (a *access) ItemID(scope, name string) string {
	resourceID, principalID := a.ends(scope, name)
	return escaper.Replace(resourceID) + ":" + escaper.Replace(principalID)
}

func (a *access) Holds(edge string) bool {
	resourceID, principalID, _ := strings.Cut(edge, ":")
	scope, _ := a.ends(resourceID, principalID)
	return a.reached[scope]
}

// Brief keeps approvalMode only beside an access policy that uses it.
func (*access) Brief(_ context.Context, items []target.Item) ([]value.Object, error) {
	values := make([]value.Object, len(items))
	for i := range items {
		values[i] = maps.Clone(items[i].Value)
		if mode := (value.Path{accessPolicy, "mode"}).Get(values[i]); mode == nil || mode == "MANUAL" {
			delete(values[i], approval)
		}
	}
	return values, nil
}
