package twingate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The API allows 60 reads a minute, so one request asks about many objects. A page
// for each is as many edges as the vendor's provider asks for at once. The limit on
// a query's size is not documented, so one that fails is tried again in small parts.
const (
	perRequest      = 50
	perSmallRequest = 5
)

// object is a resource, a principal or a policy, with the fields that were asked for.
type object struct {
	Typename     string `json:"__typename"`
	ID, Name     string
	edgeSettings // of a resource: those that its edges inherit
	Access       *page
	Resources    *page
}

// edgeSettings are the settings that a resource has, and an edge may override.
type edgeSettings struct {
	SecurityPolicy struct{ ID, Name, PolicyType string }
	AccessPolicy   struct {
		Mode            string
		DurationSeconds float64
	}
	ApprovalMode string
}

type page struct {
	TotalCount *int
	PageInfo   struct {
		HasNextPage bool
		EndCursor   string
	}
	Edges []edge
}

type edge struct {
	Node      object
	ExpiresAt string
	edgeSettings
}

// reading is the requests of one List.
type reading struct {
	*client
	batchSize, requests int
}

// fetch asks the same of as many of the objects as fit in one request, and returns
// them, with nil for one that does not exist. With cursors, selection goes on from
// that of each. The objects are returned beside malformedIDs too.
func (r *reading) fetch(ctx context.Context, ends []end, selection string, cursors map[end]string) ([]*object, error) {
	r.requests++
	if r.requests > value.MaxPages {
		return nil, value.ErrTooManyPages
	}
	batch := ends[:min(len(ends), r.batchSize)]
	objects, err := r.query(ctx, batch, selection, cursors)
	if objects != nil || len(batch) <= perSmallRequest || errors.Is(err, target.ErrDenied) {
		return objects, err
	}
	r.batchSize = perSmallRequest
	return r.fetch(ctx, ends, selection, cursors)
}

// query is one request of fetch. Each object has an alias and variables of its own.
func (c *client) query(ctx context.Context, ends []end, selection string, cursors map[end]string) ([]*object, error) {
	var parameters, parts []string
	variables, about := value.Object{}, map[string]end{}
	for i, e := range ends {
		alias, after := fmt.Sprintf("o%d", i), "null"
		parameters, variables[alias], about[alias] = append(parameters, "$"+alias+": ID!"), e.id, e
		if cursor, ok := cursors[e]; ok {
			after = "$" + alias + "after"
			parameters, variables[after[1:]] = append(parameters, after+": String"), cursor
		}
		parts = append(parts, fmt.Sprintf("%s: %s(id: $%[1]s) { %[3]s }", alias, e.kind, strings.Replace(selection, "$after", after, 1)))
	}
	var data map[string]*object
	err := c.send(ctx, "query("+strings.Join(parameters, ", ")+") { "+strings.Join(parts, " ")+" }", variables, about, &data)
	if _, answered := errors.AsType[malformedIDs](err); err != nil && !answered {
		return nil, err
	}
	objects := make([]*object, len(ends))
	for i := range ends {
		found, answered := data[fmt.Sprintf("o%d", i)]
		if !answered {
			return nil, cmp.Or(err, errNotTheAPI)
		}
		objects[i] = found
	}
	return objects, err
}

// idsNamed returns the ids of up to two objects of a kind that have this name.
func (c *client) idsNamed(ctx context.Context, k kind, name string) ([]string, error) {
	var data struct{ Found page }
	document := "query($name: String) { found: " + k.plural() + "(first: 2, filter: {name: {eq: $name}}) { edges { node { id } } } }"
	err := c.send(ctx, document, value.Object{"name": name}, nil, &data)
	var ids []string
	for i := range data.Found.Edges {
		ids = append(ids, data.Found.Edges[i].Node.ID)
	}
	return ids, err
}
