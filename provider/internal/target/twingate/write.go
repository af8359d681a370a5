package twingate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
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
func (a *access) Write(ctx context.Context, on target.Snapshot, commit target.Step) (string, error) {
	exists, _ := on.Memo.(existing)
	if err := a.vet(ctx, exists, commit.Steps); err != nil {
		return "", err
	}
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

// vet refuses edges that cannot be made. Twingate skips a deleted principal without
// a word, and the removals of the same batch would then go ahead.
func (a *access) vet(ctx context.Context, exists existing, steps []target.Step) error {
	var faults []error
	var ends []end
	seen := map[end]bool{}
	isNew := func(e end) bool {
		known := seen[e]
		seen[e] = true
		return !known
	}
	for _, step := range steps {
		partition, other := end{a.side, step.Item.Partition}, a.side.otherEnd(step.Value)
		if step.Op == target.Create && !exists[partition.id] && isNew(partition) {
			faults = append(faults, diag.New(diag.Missing, "there is no %s %q; correct the id in %s, or remove it", a.side.words(), partition.id, a.side.input()))
		}
		if step.Op == target.Create && isNew(other) {
			ends = append(ends, other)
		}
		if at, err := time.Parse(time.RFC3339, value.Text(a.change(step).settings[expiry])); err == nil && at.Before(time.Now()) {
			faults = append(faults, fmt.Errorf("the edge to %q on %s expired at %s; remove the item, or give a later %s", other.id, partition.id, step.Value[expiry], expiry))
		}
	}
	for batch := range slices.Chunk(ends, perRequest) {
		objects, err := a.fetch(ctx, batch, "id", nil)
		if err != nil {
			return err
		}
		for i, e := range batch {
			if objects[i] == nil {
				faults = append(faults, fmt.Errorf("there is no %s %q; correct the %s, or remove the item", e.kind.words(), e.id, e.kind.field()))
			}
		}
	}
	return errors.Join(faults...)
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
