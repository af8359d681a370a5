package twingate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The mutations name only the edges that change. Those that set a whole list
// would also remove whatever another writer has just added.
const (
	addAccess    = `mutation($id: ID!, $added: [AccessInput!]!) { resourceAccessAdd(resourceId: $id, access: $added) { ok error } }`
	removeAccess = `mutation($id: ID!, $removed: [ID!]!) { resourceAccessRemove(resourceId: $id, principalIds: $removed) { ok error } }`
	// update takes the kind of the principal.
	update = `mutation($id: ID!, $added: [ID], $removed: [ID]) { %sUpdate(id: $id, addedResourceIds: $added, removedResourceIds: $removed) { ok error } }`
)

// change is what becomes of one edge.
type change struct {
	resourceID, principalID string
	removes                 bool
	settings                value.Object // absent ones are kept, and nil ones cleared
}

// mutation is one write.
type mutation struct {
	document       string
	on             end
	added, removed []any
}

// Write takes a Commit. The API allows 20 writes a minute, so it sends the fewest.
func (a *access) Write(ctx context.Context, _ target.Snapshot, commit target.Step) (string, error) {
	changes := make([]change, len(commit.Steps))
	for i, step := range commit.Steps {
		changes[i] = a.change(step)
	}
	mutations := a.batch(changes, false)
	if fromPrincipals := a.batch(changes, a.side != resource); len(fromPrincipals) < len(mutations) {
		mutations = fromPrincipals
	}
	for i, m := range mutations {
		if err := a.mutate(ctx, m); err != nil {
			if i > 0 {
				err = fmt.Errorf("%w (%d of the batch's %d writes were made before that)", err, i, len(mutations))
			}
			return "", fmt.Errorf("%s %q: %w", m.on.kind.words(), m.on.id, err)
		}
	}
	return "", nil
}

func (a *access) change(step target.Step) change {
	c := change{removes: step.Op == target.Delete, settings: value.Object{}}
	c.resourceID, c.principalID = a.ends(step.Item.Partition, step.Item.Name)
	for _, name := range settings {
		if step.Op == target.Create && step.Value[name] != nil || step.Op == target.Edit && slices.Contains(step.Changed, name) {
			c.settings[name] = step.Value[name]
		}
	}
	return c
}

// batch makes at most one Add and one Remove for each resource, and puts those
// that remove last. With byPrincipal it makes one update for each principal
// instead, but for the edges of resources that need an Add for their settings.
func (a *access) batch(changes []change, byPrincipal bool) []*mutation {
	type key struct{ document, id string }
	var mutations []*mutation
	made := map[key]*mutation{}
	find := func(document string, on end) *mutation {
		k := key{document, on.id}
		if made[k] == nil {
			made[k] = &mutation{document: document, on: on}
			mutations = append(mutations, made[k])
		}
		return made[k]
	}
	hasSettings := map[string]bool{}
	for _, c := range changes {
		hasSettings[c.resourceID] = hasSettings[c.resourceID] || len(c.settings) > 0
	}
	for _, c := range changes {
		switch {
		case byPrincipal && c.removes:
			m := find(fmt.Sprintf(update, a.side), end{a.side, c.principalID})
			m.removed = append(m.removed, c.resourceID)
		case byPrincipal && !hasSettings[c.resourceID]:
			m := find(fmt.Sprintf(update, a.side), end{a.side, c.principalID})
			m.added = append(m.added, c.resourceID)
		case c.removes:
			m := find(removeAccess, end{resource, c.resourceID})
			m.removed = append(m.removed, c.principalID)
		default:
			input := value.Object{"principalId": c.principalID}
			maps.Copy(input, c.settings)
			m := find(addAccess, end{resource, c.resourceID})
			m.added = append(m.added, input)
		}
	}
	turn := func(m *mutation) int { return min(len(m.removed), 1) - min(len(m.added), 1) }
	slices.SortStableFunc(mutations, func(x, y *mutation) int { return turn(x) - turn(y) })
	return mutations
}

func (c *client) mutate(ctx context.Context, m *mutation) error {
	variables := value.Object{"id": m.on.id}
	if m.added != nil {
		variables["added"] = m.added
	}
	if m.removed != nil {
		variables["removed"] = m.removed
	}
	var data map[string]struct {
		OK    bool
		Error string
	}
	err := c.send(ctx, m.document, variables, nil, &data)
	if err == nil && len(data) == 0 {
		err = errNotTheAPI
	}
	if errors.Is(err, errNotTheAPI) {
		return fmt.Errorf("%w; %w", err, target.ErrUnsure)
	}
	for _, result := range data {
		if err == nil && !result.OK {
			err = errors.New(cmp.Or(result.Error, "refused without a reason"))
		}
	}
	return err
}
