package twingate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// directory has the name of each object that is known to exist.
type directory map[end]string

// List sorts the edges, which have no order of their own. A deleted object among
// others merely has none: ErrNotFound would make a refresh forget theirs too.
func (a *access) List(ctx context.Context, q target.Query) (target.Snapshot, error) {
	if a.configErr != nil {
		return target.Snapshot{}, a.configErr
	}
	r := &reading{client: a.client, batchSize: perRequest}
	partitions, err := r.nodes(ctx, a.side, slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.partitions, q.Partitions)))))
	if err != nil {
		return target.Snapshot{}, err
	}
	if len(partitions) == 0 && len(a.partitions) > 0 {
		return target.Snapshot{}, fmt.Errorf("%w: Twingate has no %s %q", target.ErrNotFound, a.side.words(), a.partitions[0])
	}
	resources := partitions
	if a.side == group {
		resources, err = r.resourcesOf(ctx, partitions)
		if err != nil {
			return target.Snapshot{}, err
		}
	}
	items, known := a.items(partitions, resources)
	if err := r.lookUp(ctx, a.named(q.Declared), known); err != nil {
		return target.Snapshot{}, err
	}
	return target.Snapshot{Items: items, Objections: a.objections(ctx, q.Declared, known), Titles: known.titles()}, nil
}

// items returns the edges of the partitions, and the objects that these show to exist.
func (a *access) items(partitions, resources map[string]node) (items []target.Item, known directory) {
	known = directory{}
	for _, partition := range slices.Sorted(maps.Keys(partitions)) {
		n := partitions[partition]
		known[end{a.side, partition}] = n.Name
		for _, name := range slices.Sorted(maps.Keys(n.edges)) {
			other := end{a.side.otherEnds()[0], name}
			if n.edges[name].Node.Typename == "ServiceAccount" {
				other.kind = serviceAccount
			}
			known[other] = n.edges[name].Node.Name
			id := a.ItemID(partition, name)
			item := target.Item{ID: id, UID: id, Name: name, Partition: partition, Value: value.Object{other.kind.field(): name}}
			if a.side == group || other.kind == group {
				resourceID, groupID := a.ends(partition, name)
				e := resources[resourceID].edges[groupID]
				maps.Copy(item.Value, e.settings())
				item.Inherited = e.sameAs(resources[resourceID].edgeSettings)
				if e.SecurityPolicy.ID != "" {
					known[end{policy, e.SecurityPolicy.ID}] = e.SecurityPolicy.Name
				}
			}
			items = append(items, item)
		}
	}
	return items, known
}

// settings returns those of an edge to a group, as a value has them.
func (e edge) settings() value.Object {
	expires, _ := instant(e.ExpiresAt)
	v := value.Object{securityPolicy: e.SecurityPolicy.ID, expiry: expires, approval: e.ApprovalMode}
	maps.DeleteFunc(v, func(_ string, field any) bool { return field == "" })
	if p := e.AccessPolicy; p.DurationSeconds != 0 && p.Mode != "MANUAL" {
		v[accessPolicy] = value.Object{"mode": p.Mode, "durationSeconds": p.DurationSeconds}
	} else if p.Mode != "" {
		v[accessPolicy] = value.Object{"mode": p.Mode}
	}
	return v
}

// sameAs lists the settings that an edge may only inherit from its resource. The
// schema says that an edge shows just its own, but the vendor's provider has had to
// allow for the effective ones. A resource without a policy has the default one.
func (e edge) sameAs(parent edgeSettings) (names []string) {
	byDefault := parent.SecurityPolicy.ID == "" && e.SecurityPolicy.PolicyType == "DEFAULT_RESOURCE"
	if e.SecurityPolicy.ID != "" && (e.SecurityPolicy.ID == parent.SecurityPolicy.ID || byDefault) {
		names = append(names, securityPolicy)
	}
	if e.AccessPolicy.Mode != "" && e.AccessPolicy == parent.AccessPolicy {
		names = append(names, accessPolicy)
	}
	if e.ApprovalMode != "" && e.ApprovalMode == parent.ApprovalMode {
		names = append(names, approval)
	}
	return names
}

// titles is Snapshot.Titles.
func (d directory) titles() map[string]string {
	titles := make(map[string]string, len(d))
	for e, name := range d {
		if name != "" && name != e.id {
			titles[e.id] = name
		}
	}
	return titles
}
