package fortios_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func ids(rows []fake.Row) string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return strings.Join(ids, " ")
}

// Each table is filled, reordered, edited under cover and emptied, beside a policy that must not be touched.
func TestOtherTables(t *testing.T) {
	t.Parallel()
	local := object{"intf": "wan1", "dstaddr": "all", "service": "ALL", "schedule": "always"}
	subnets := map[string]string{"x": "10.1.0.0/16", "y": "10.2.0.0/16", "z": "10.3.0.0/16"} // which do as names too
	for _, c := range []struct {
		table, version, varies string
		value                  object
	}{
		{"firewall/local-in-policy", "v7.4.1", "srcaddr", local},
		{"firewall/local-in-policy", "v7.4.2", "srcaddr", local},
		{"firewall/central-snat-map", "", "orig-addr", object{"srcintf": "lan", "dstintf": "wan", "dst-addr": "all", "nat-ippool": "pool", "nat-port": 5000.0}},
		{"firewall/shaping-policy", "", "srcaddr", object{"dstintf": "wan", "dstaddr": "all", "service": "ALL", "application": names(15832.0), "class-id": 2.0}},
		{"router/policy", "", "src", object{"input-device": "lan", "gateway": "192.0.2.1", "output-device": "wan2", "start-port": 80.0}},
	} {
		t.Run(c.table+c.version, func(t *testing.T) {
			w, d := world(t, fortiosfake.Options{Table: c.table, Version: c.version, VDOM: "dmz"})
			others := []fake.Row{{Table: "root/" + c.table, ID: "1"}, {Table: "dmz/firewall/policy", ID: "2"}}
			d.Change(func([]fake.Row) []fake.Row { return slices.Clone(others) })
			list := func(keys, members string) (spec program.Spec) {
				for i, key := range strings.Fields(keys) {
					spec.Items = append(spec.Items, program.Item{Key: key, Value: with(c.value, object{c.varies: subnets[strings.Fields(members)[i]]})})
				}
				spec.Strict = true
				return spec
			}
			require.Equal(t, 3, w.Up(list("a b c", "x y z")).Writes())
			require.False(t, w.Refresh(list("a b c", "x y z")))
			require.Equal(t, 1, w.Up(list("c a b", "z x y")).Writes())
			w.Up(list("c a b", "z y x"))
			require.Contains(t, w.Plans[0], "a stand-in for")
			require.Equal(t, "3 1 2", ids(d.Rows()[2:]))
			w.Destroy()
			require.Equal(t, others, d.Rows())
		})
	}
}

func TestRowsWithoutNamesOrKeys(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{Table: "router/policy"})
	a, b := object{"src": "10.1.0.0/255.255.0.0"}, object{"src": "10.2.0.0/255.255.0.0"}
	w.OnWrite(targettest.At(1, fake.LostReply))
	w.Up(targettest.Owning(a, b))
	require.Equal(t, 1, w.Up(targettest.Owning(b, a)).Writes())
	require.Equal(t, "2 1", ids(d.Rows()))

	// This table has no uuids, so only the content tells that 2 is now another row.
	d.Change(func(rows []fake.Row) []fake.Row { return rows[1:] })
	d.Add(object{"src": names("10.9.0.0/255.255.0.0")})
	w.Destroy()
	require.Equal(t, "2", ids(d.Rows()))
}

func TestAnIDGivenOutAgainToAnUnnamedPolicy(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	spec := program.Spec{Items: []program.Item{{Key: "ours", Value: policy("")}}}
	w.Up(spec)
	d.Change(func([]fake.Row) []fake.Row { return nil })
	d.Add(policy("", object{"service": names("SSH")}))
	theirs := d.Rows()
	w.Up(spec)
	require.Equal(t, "2 1", ids(d.Rows()), "ours goes back to the top, where it stood")
	w.Destroy()
	require.Equal(t, theirs, d.Rows())
}

func TestNamesAreSwapped(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	list := func(first, second string) program.Spec {
		return program.Spec{Items: []program.Item{{Key: "1", Value: policy("A", object{"name": first})}, {Key: "2", Value: policy("B", object{"name": second})}}}
	}
	w.Up(list("A", "B"))
	require.Equal(t, 3, w.Up(list("B", "A")).Writes())
	w.Holds("B A")
	require.Equal(t, "1 2", ids(d.Rows()))
}

func TestADeclaredIDIsKeptFree(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	w.Up(targettest.Owning(policy("A"), policy("B", object{"policyid": 1.0}), policy("C")))
	require.Equal(t, "2 1 3", ids(d.Rows()))
}

func TestDeclaredIDs(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	list := func(first string, a, b float64) program.Spec {
		return targettest.Owning(policy("A", object{"name": first, "policyid": a, "action": "deny"}), policy("B", object{"policyid": b}))
	}
	d.Add(policy("f"))
	w.Up(list("A", 5, 6))
	uuid := d.Rows()[1].Value["uuid"]
	require.Equal(t, 1, w.Up(list("renamed", 5, 6)).Writes())
	require.Equal(t, uuid, d.Rows()[1].Value["uuid"])

	// The old row would go first, to free its name.
	for id, holder := range map[float64]string{1: "f", 6: "B"} {
		w.Take()
		require.ErrorContains(t, w.Try(t.Context(), list("renamed", id, 6)), `the policyid of "renamed" is taken by "`+holder)
		require.Zero(t, w.Take().Writes())
	}
	require.ErrorContains(t, w.Try(t.Context(), list("renamed", 7, 7)), `the policyid of "B" is taken by "renamed"`)

	w.Up(list("renamed", 6, 5))
	w.Holds("f renamed B")
	require.Equal(t, "1 6 5", ids(d.Rows()))

	d.Change(func(rows []fake.Row) []fake.Row { return rows[:2] })
	d.Add(policy("theirs", object{"policyid": 5.0}))
	require.ErrorContains(t, w.Try(t.Context(), list("renamed", 6, 5)), `the policyid of "B" is taken by "theirs"`)
	w.Destroy()
	w.Holds("f theirs")
}

func TestRefusalsOfTheDevice(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{Room: 3})
	d.Add(policy("f"))
	spec := targettest.Owning(policy("A", object{"srcaddr": fortiosfake.Missing + "address"}))
	spec.Authoritative = true
	require.Regexp(t, `(?s)^create "A".*error -3 .*no-such-address`, w.Try(t.Context(), spec).Error())
	require.Equal(t, 1, w.Take().Writes())
	w.Holds("f")

	require.Regexp(t, `(?s)^create "D".*the table is full.*already done: create "B"`, w.Try(t.Context(), targettest.Owning(policies("B C D")...)).Error())
	w.Destroy()
	w.Holds("f")
}
