package nftables

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// snapshotOf returns a read of an input chain with the policy drop. The text of each
// rule is its index.
func snapshotOf(t *testing.T, s Spec, statements ...string) target.Snapshot {
	entries := []string{chainEntry}
	for i, list := range statements {
		entries = append(entries, fmt.Sprintf(`{"rule": {"chain": "c", "handle": %d, "expr": [%s]}}`, i+2, list))
	}
	m := &memo{table: tableOf(t, entries...), session: &session{
		client: netip.MustParseAddrPort("198.51.100.7:50000"), server: netip.MustParseAddrPort("192.0.2.1:22"), device: "eth0",
	}}
	snapshot := target.Snapshot{Memo: m}
	for i, r := range m.table.chains["c"].rules {
		r.text = fmt.Sprint(i)
		snapshot.Items = append(snapshot.Items, target.Item{Value: valueOf(r.text, "")})
	}
	snapshot.Rules = newMeaning(newSpeller(nft{}, s, m.table, target.Query{}, nil))
	return snapshot
}

const (
	toPort22 = `{"match": {"op": "==", "left": {"payload": {"protocol": "tcp", "field": "dport"}}, "right": 22}}, `
	accept   = `{"accept": null}`
)

func TestRemovingTheLastWayInIsRefused(t *testing.T) {
	c := &chain{spec: Spec{Family: "inet", Table: "t", Chain: "c"}}
	on := snapshotOf(t, c.spec, toPort22+accept, `{"limit": {"rate": 1}}, `+accept, `{"counter": "hits"}`)
	keeping := func(row int) error {
		_, err := c.Vet(on, target.Step{List: []target.Row{{From: row}}})
		return err
	}
	require.NoError(t, keeping(0))
	require.NoError(t, keeping(1), "the limit may let the connection in")
	require.ErrorContains(t, keeping(2), "would deny a new connection from 198.51.100.7 to 192.0.2.1:22")
}

// Each second rule only seems to be covered by the first.
func TestARuleAboutOtherBytesIsNotDead(t *testing.T) {
	for family, second := range map[string]string{
		"inet":   `{"match": {"op": "==", "left": {"payload": {"tunnel": "vxlan", "protocol": "tcp", "field": "dport"}}, "right": 22}}, `,
		"bridge": `{"match": {"op": "==", "left": {"payload": {"protocol": "vlan", "field": "id"}}, "right": 5}}, ` + toPort22,
	} {
		on := snapshotOf(t, Spec{Family: family, Table: "t", Chain: "c"}, toPort22+`{"drop": null}`, second+accept)
		list := impact.List{Fallback: on.Rules.Fallback()}
		for _, item := range on.Items {
			list.Rules = append(list.Rules, on.Rules.Rule(item.Value))
		}
		require.Empty(t, requests(family).Dead(list), family)
	}
}
