package twingate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The API allows 60 reads a minute, so one request asks about many objects.
const (
	perRequest       = 50
	groupsPerRequest = 10 // each brings a page of pages
)

// What is asked of an object. $after stands for its cursor.
const (
	paging     = `totalCount pageInfo { hasNextPage endCursor }`
	accessPage = paging + ` edges { node { __typename ... on Group { id } ... on ServiceAccount { id } }` +
		` securityPolicy { id } expiresAt accessPolicy { mode durationSeconds } approvalMode }`
)

var selections = map[kind]string{
	resource:       `access(first: 100, after: $after) { ` + accessPage + ` }`,
	serviceAccount: `resources(first: 100, after: $after) { ` + paging + ` edges { node { id } } }`,
	// A group's edges show their settings only from the resource's side.
	group: `resources(first: 100, after: $after) { ` + paging + ` edges { node { id access(first: 100) { ` + accessPage + ` } } } }`,
}

type object struct {
	Typename  string `json:"__typename"`
	ID        string
	Access    *page
	Resources *page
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
	Node           object
	SecurityPolicy struct{ ID string }
	ExpiresAt      string
	AccessPolicy   struct {
		Mode            string
		DurationSeconds float64
	}
	ApprovalMode string
}

// fetch asks the same of each object in one request, and returns nil for one that
// does not exist. With cursors, selection goes on from that of each.
func (c *client) fetch(ctx context.Context, ends []end, selection string, cursors map[end]string) ([]*object, error) {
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
	if err := c.send(ctx, "query("+strings.Join(parameters, ", ")+") { "+strings.Join(parts, " ")+" }", variables, about, &data); err != nil {
		return nil, err
	}
	objects := make([]*object, len(ends))
	for i := range ends {
		var answered bool
		objects[i], answered = data[fmt.Sprintf("o%d", i)]
		if !answered {
			return nil, errNotTheAPI
		}
	}
	return objects, nil
}

// listing is one full read.
type listing struct {
	*client
	requests int
}

// edges returns all edges of each object that exists, by the id at their other end.
// Cursors are offsets, so a change between two pages hides an edge or repeats one.
func (l *listing) edges(ctx context.Context, k kind, ids []string) (map[string]map[string]edge, error) {
	found, totals, cursors := map[string]map[string]edge{}, map[end]int{}, map[end]string{}
	queue, most := make([]end, len(ids)), perRequest
	for i, id := range ids {
		queue[i] = end{k, id}
	}
	if k == group {
		most = groupsPerRequest
	}
	for len(queue) > 0 {
		l.requests++
		if l.requests > value.MaxPages {
			return nil, value.ErrTooManyPages
		}
		batch := queue[:min(len(queue), most)]
		queue = queue[len(batch):]
		objects, err := l.fetch(ctx, batch, selections[k], cursors)
		if err != nil {
			return nil, err
		}
		for i, e := range batch {
			if objects[i] == nil {
				delete(found, e.id)
				continue
			}
			p := cmp.Or(objects[i].Access, objects[i].Resources)
			if !p.whole() {
				return nil, errNotTheAPI
			}
			if found[e.id] == nil {
				found[e.id], totals[e] = map[string]edge{}, *p.TotalCount
			}
			fits := p.addTo(found[e.id], totals[e])
			if !fits {
				return nil, fmt.Errorf("the pages of %s %q do not add up: %w", k.words(), e.id, target.ErrStale)
			}
			if p.PageInfo.HasNextPage {
				queue, cursors[e] = slices.Insert(queue, 0, e), p.PageInfo.EndCursor
			}
		}
	}
	return found, nil
}

func (p *page) whole() bool {
	return p != nil && p.TotalCount != nil && !slices.ContainsFunc(p.Edges, func(e edge) bool { return e.Node.ID == "" })
}

// addTo reports whether the page fits those before it.
func (p *page) addTo(edges map[string]edge, total int) bool {
	expected := len(edges) + len(p.Edges)
	for _, e := range p.Edges {
		edges[e.Node.ID] = e
	}
	if *p.TotalCount != total || len(edges) != expected {
		return false
	}
	return p.PageInfo.HasNextPage && len(p.Edges) > 0 || len(edges) == total && !p.PageInfo.HasNextPage
}

// groupEdges is edges for groups, with each edge's settings.
func (l *listing) groupEdges(ctx context.Context, ids []string) (map[string]map[string]edge, error) {
	found, err := l.edges(ctx, group, ids)
	if err != nil {
		return nil, err
	}
	further := map[string][]string{} // for a resource, the groups that are not on its first page
	for groupID, edges := range found {
		for resourceID, e := range edges {
			if !e.Node.Access.whole() {
				return nil, errNotTheAPI
			}
			if at := slices.IndexFunc(e.Node.Access.Edges, func(e edge) bool { return e.Node.ID == groupID }); at >= 0 {
				edges[resourceID] = e.Node.Access.Edges[at]
			} else {
				further[resourceID] = append(further[resourceID], groupID)
			}
		}
	}
	rest, err := l.edges(ctx, resource, slices.Sorted(maps.Keys(further)))
	if err != nil {
		return nil, err
	}
	for resourceID, groupIDs := range further {
		for _, groupID := range groupIDs {
			var ok bool
			found[groupID][resourceID], ok = rest[resourceID][groupID]
			if !ok {
				return nil, fmt.Errorf("group %q lists resource %q, which does not list it: %w", groupID, resourceID, target.ErrStale)
			}
		}
	}
	return found, nil
}

// List sorts the edges, which have no order of their own. A deleted object among
// others merely has none: ErrNotFound would make a refresh forget theirs too.
func (a *access) List(ctx context.Context, q target.Query) (target.Snapshot, error) {
	if a.configErr != nil {
		return target.Snapshot{}, a.configErr
	}
	ids := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.partitions, q.Partitions))))
	l := listing{client: a.client}
	var found map[string]map[string]edge
	var err error
	if a.side == group {
		found, err = l.groupEdges(ctx, ids)
	} else {
		found, err = l.edges(ctx, a.side, ids)
	}
	if err != nil {
		return target.Snapshot{}, err
	}
	if len(found) == 0 && len(a.partitions) > 0 {
		return target.Snapshot{}, fmt.Errorf("%w: Twingate has no %s %q", target.ErrNotFound, a.side.words(), a.partitions[0])
	}
	var items []target.Item
	exists := existing{}
	for _, partition := range slices.Sorted(maps.Keys(found)) {
		exists[partition] = true
		for _, name := range slices.Sorted(maps.Keys(found[partition])) {
			id := a.ItemID(partition, name)
			items = append(items, target.Item{ID: id, UID: id, Name: name, Partition: partition, Value: a.valueOf(name, found[partition][name])})
		}
	}
	return target.Snapshot{Items: items, Memo: exists}, nil
}

// existing has the partitions that a read found.
type existing map[string]bool

func (existing) IsMemo() {}

func (a *access) valueOf(name string, e edge) value.Object {
	other := a.side.otherEnds()[0]
	if e.Node.Typename == "ServiceAccount" {
		return value.Object{serviceAccount.field(): name}
	}
	expires, _ := instant(e.ExpiresAt)
	v := value.Object{other.field(): name, securityPolicy: e.SecurityPolicy.ID, expiry: expires, approval: e.ApprovalMode}
	maps.DeleteFunc(v, func(_ string, field any) bool { return field == "" })
	if p := e.AccessPolicy; p.DurationSeconds != 0 && p.Mode != "MANUAL" {
		v[accessPolicy] = value.Object{"mode": p.Mode, "durationSeconds": p.DurationSeconds}
	} else if p.Mode != "" {
		v[accessPolicy] = value.Object{"mode": p.Mode}
	}
	return v
}
