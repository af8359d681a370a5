package twingate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// What is asked of an object. $after stands for its cursor.
const (
	paging    = `totalCount pageInfo { hasNextPage endCursor }`
	inherited = `securityPolicy { id name policyType } accessPolicy { mode durationSeconds } approvalMode`

	ofResource = `id name ` + inherited + ` access(first: 50, after: $after) { ` + paging +
		` edges { node { __typename ... on Group { id name } ... on ServiceAccount { id name } } expiresAt ` + inherited + ` } }`
	ofPrincipal = `id name resources(first: 50, after: $after) { ` + paging + ` edges { node { id name } } }`
)

// node is an object with all of its edges, by the id at their other end.
type node struct {
	*object
	edges map[string]edge
	total int // as its first page counted them
}

// nodes reads each of the objects that exists. Cursors are offsets, so a change
// between two pages hides an edge or repeats one, which the counts then show.
func (r *reading) nodes(ctx context.Context, k kind, ids []string) (map[string]node, error) {
	found, cursors, queue := map[string]node{}, map[end]string{}, make([]end, len(ids))
	for i, id := range ids {
		queue[i] = end{k, id}
	}
	selection := ofPrincipal
	if k == resource {
		selection = ofResource
	}
	for len(queue) > 0 {
		objects, err := r.fetch(ctx, queue, selection, cursors)
		if err != nil {
			return nil, err
		}
		var unfinished []end
		for i, o := range objects {
			e := queue[i]
			if o == nil {
				delete(found, e.id)
				continue
			}
			p := cmp.Or(o.Access, o.Resources)
			if !p.whole() {
				return nil, errNotTheAPI
			}
			if found[e.id].object == nil {
				found[e.id] = node{o, map[string]edge{}, *p.TotalCount}
			}
			fits := p.addTo(found[e.id].edges, found[e.id].total)
			if !fits {
				return nil, fmt.Errorf("the pages of %s %q do not add up: %w", k.words(), e.id, target.ErrStale)
			}
			if p.PageInfo.HasNextPage {
				unfinished, cursors[e] = append(unfinished, e), p.PageInfo.EndCursor
			}
		}
		queue = slices.Concat(unfinished, queue[len(objects):])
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

// resourcesOf reads the resources that some groups may reach, since an edge shows
// its settings only from that side.
func (r *reading) resourcesOf(ctx context.Context, groups map[string]node) (map[string]node, error) {
	var ids []string
	for _, g := range groups {
		ids = slices.AppendSeq(ids, maps.Keys(g.edges))
	}
	slices.Sort(ids)
	resources, err := r.nodes(ctx, resource, slices.Compact(ids))
	if err != nil {
		return nil, err
	}
	for groupID, g := range groups {
		for resourceID := range g.edges {
			if _, listed := resources[resourceID].edges[groupID]; !listed {
				return nil, fmt.Errorf("group %q lists resource %q, which does not list it: %w", groupID, resourceID, target.ErrStale)
			}
		}
	}
	return resources, nil
}
