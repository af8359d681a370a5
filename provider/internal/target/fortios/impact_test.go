package fortios_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	ff "github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

// universeObjects are the objects of universe_test.go as a device holds them.
var universeObjects = []ff.Object{
	ff.Address("one", "10.0.0.1/32"), ff.Address("two", "10.0.0.2/32"), ff.Group("firewall/addrgrp", "low", "one", "two"),
	ff.NewObject("firewall/address", "high", object{"type": "iprange", "start-ip": "10.0.0.2", "end-ip": "10.0.0.3"}),
	ff.Address("four", "fd00::4/128"), ff.Address("both6", "fd00::4/127"),
	ff.NewObject("firewall/vip", "vip", object{"extip": "203.0.113.9"}),
	ff.Service("SSH", "22"), ff.Service("HTTP", "80"), ff.Service("TLS", "443"), ff.Group("firewall.service/group", "Web", "HTTP", "TLS"),
	ff.Zone("lan", "port1"), ff.Interface("dmz"), ff.Interface("wan"), ff.NewObject("firewall.schedule/recurring", "day", nil),
}

func (r request) spelled() object {
	host := map[rune]string{'1': "10.0.0.1", '2': "10.0.0.2", '3': "10.0.0.3", '4': "fd00::4", '5': "fd00::5", 'v': "203.0.113.9"}
	return object{
		"protocol": "tcp", "src": host[r.src], "dst": host[r.dst], "dstPort": map[rune]float64{'s': 22, 'w': 80, 't': 443}[r.port],
		"in": strings.Replace(r.in, "lan", "port1", 1), "out": r.out,
	}
}

// deciders returns, for each request of the universe, the index of the row that decides it.
func deciders(rows []fake.Row) []int {
	found := slices.Repeat([]int{impact.Fallback}, len(universe))
	for at, row := range slices.Backward(rows) {
		for i, match := range matches(row.Value) {
			if match {
				found[i] = at
			}
		}
	}
	return found
}

func TestMeaningAgainstBruteForce(t *testing.T) {
	t.Parallel()
	for name, o := range map[string]ff.Options{"objects read": {Objects: universeObjects}, "objects hidden": {PolicyOnly: true}} {
		rng, d := rand.New(rand.NewPCG(1, 1)), ff.Start(t, o)
		for i := range 240 {
			d.Add(randomPolicy(rng, strconv.Itoa(i)))
		}
		table := opener(t, d)()
		snapshot, err := table.List(t.Context(), target.Query{Objects: true})
		require.NoError(t, err)
		requests, all := table.Traits().Requests, d.Rows()
		some := func(at ...int) (rows []fake.Row, list impact.List) {
			list.Fallback = snapshot.Rules.Fallback()
			for _, i := range at {
				rows, list.Rules = append(rows, all[i]), append(list.Rules, snapshot.Rules.Rule(snapshot.Items[i].Value))
			}
			return rows, list
		}
		var changed, proved int
		for i := 0; i < len(all); i += 6 {
			oldRows, before := some(i, i+1, i+2, i+3, i+4)
			newRows, after := some(i+3, i, i+5, i+2, i+4)
			was, _ := evaluate(oldRows)
			will, _ := evaluate(newRows)
			changes, from, to := requests.Compare(before, after), deciders(oldRows), deciders(newRows)
			for r := range universe {
				reported := slices.ContainsFunc(changes, func(c impact.Change) bool { return c.Old.Index == from[r] && c.New.Index == to[r] })
				if was[r] != will[r] {
					changed++
					require.True(t, reported, "%s: the change of %v among rows %d on is not reported", name, universe[r], i)
				}
			}
			for _, shadow := range requests.Dead(after) {
				require.NotContains(t, to, shadow.Index, "%s: rows %d on", name, i)
			}
			var wrong []impact.Expectation
			for range 20 {
				r := rng.IntN(len(universe))
				when, faults := requests.Parse(universe[r].spelled())
				require.Empty(t, faults)
				wrong = append(wrong, impact.Expectation{When: when, Verdict: map[string]string{"accept": "deny", "deny": "accept"}[will[r]]})
			}
			for _, breach := range requests.CheckAll(after, wrong) {
				require.NotNil(t, breach, "%s: a wrong verdict is proved among rows %d on", name, i)
				if breach.Certainty == impact.Certain {
					proved++
				}
			}
		}
		require.Greater(t, changed, 1000, name)
		if o.Objects != nil {
			require.Greater(t, proved, 300, "many verdicts are certain")
		}
	}
}

func TestWhichObjectsAreUnderstood(t *testing.T) {
	t.Parallel()
	address := func(name string, fields object) ff.Object { return ff.NewObject("firewall/address", name, fields) }
	service := func(name string, fields object) ff.Object {
		return ff.NewObject("firewall.service/custom", name, fields)
	}
	d := ff.Start(t, ff.Options{Objects: []ff.Object{
		ff.Address("net", "10.0.0.0/24"), ff.Address("host", "10.0.0.7/32"), ff.Address("net6", "fd00::/64"),
		address("name", object{"type": "fqdn", "fqdn": "example.com"}), address("holes", object{"subnet": "10.0.0.7 255.0.255.255"}),
		address("tied", object{"subnet": "10.0.0.0 255.0.0.0", "associated-interface": "dmz"}),
		ff.NewObject("firewall/addrgrp", "but-host", object{"member": ff.Members("name", "net"), "exclude": "enable", "exclude-member": ff.Members("name", "host")}),
		ff.Group("firewall/addrgrp", "inner", "name", "host"), ff.Group("firewall/addrgrp", "outer", "inner"),
		ff.Service("ranges", "22 400-500"), ff.Service("from-low", "443:1-1023"), ff.Service("from-high", "443:1024-65535"),
		service("udp", object{"udp-portrange": "443"}), service("any-tcp", object{"protocol": "IP"}), service("ping", object{"protocol": "ICMP", "icmptype": 8.0}),
		service("there", object{"tcp-portrange": "443", "iprange": "192.0.2.2-192.0.2.9"}), service("named", object{"tcp-portrange": "443", "fqdn": "example.com"}),
		ff.Zone("lan", "port1", "port2"), ff.SDWANZone("wan", "wan1"), ff.Interface("dmz"), ff.NewObject("firewall.schedule/onetime", "once", nil),
	}})
	table := opener(t, d)()
	requests := table.Traits().Requests
	request := object{"protocol": "tcp", "src": "10.0.0.7", "dst": "192.0.2.1", "srcPort": 2000.0, "dstPort": 443.0, "in": "port2", "out": "wan1"}
	for _, c := range []struct {
		policy, request object
		want            string
	}{
		{object{"srcaddr": "net"}, nil, "surely"},
		{object{"srcaddr": "net"}, object{"in": "lan", "out": "wan"}, "surely"},
		{object{"srcaddr": "net", "srcaddr-negate": true}, nil, "never"},
		{object{"srcaddr": "but-host"}, nil, "never"},
		{object{"srcaddr": "but-host"}, object{"src": "10.0.0.8"}, "surely"},
		{object{"srcaddr": "outer"}, nil, "surely"},
		{object{"srcaddr": "outer"}, object{"src": "10.0.0.8"}, "possibly"},
		{object{"srcaddr": "holes"}, nil, "possibly"},
		{object{"srcaddr": "tied"}, nil, "possibly"},
		{object{"srcaddr": "tied", "srcintf": "any"}, object{"in": "dmz"}, "surely"},
		{object{"srcaddr": "not-made-yet"}, nil, "possibly"},
		{nil, object{"src": "fd00::1", "dst": "fd00::2"}, "never"},
		{object{"srcaddr6": "net6", "dstaddr6": "all"}, object{"src": "fd00::1", "dst": "fd00::2"}, "surely"},
		{object{"service": "ranges"}, nil, "surely"},
		{object{"service": "ranges", "service-negate": true}, nil, "never"},
		{object{"service": "from-low"}, nil, "never"},
		{object{"service": "from-high"}, nil, "surely"},
		{object{"service": "udp"}, nil, "never"},
		{object{"service": "any-tcp"}, nil, "surely"},
		{object{"service": "ping"}, nil, "never"},
		{object{"service": "ping"}, object{"protocol": "icmp", "srcPort": nil, "dstPort": nil}, "possibly"},
		{object{"service": "there"}, nil, "never"},
		{object{"service": "named"}, nil, "possibly"},
		{object{"srcintf": "dmz"}, nil, "never"},
		{object{"srcintf": "port1"}, object{"in": "lan"}, "possibly"},
		{object{"schedule": "once"}, nil, "possibly"},
		{object{"groups": "staff"}, nil, "possibly"},
	} {
		v, faults := table.Normalize(policy("p", object{"srcaddr": "all"}, c.policy))
		require.Empty(t, faults)
		snapshot, err := table.List(t.Context(), target.Query{Objects: true, Declared: []object{v}})
		require.NoError(t, err)
		when, faults := requests.Parse(with(request, c.request))
		require.Empty(t, faults)
		list, got := impact.List{Rules: []impact.Rule{snapshot.Rules.Rule(v)}, Fallback: snapshot.Rules.Fallback()}, "possibly"
		for verdict, word := range map[string]string{"allow": "surely", "deny": "never"} {
			if requests.Check(list, impact.Expectation{When: when, Verdict: verdict}) == nil {
				got = word
			}
		}
		assert.Equal(t, c.want, got, "%v takes %v", c.policy, c.request)
	}
}

var office = []ff.Object{
	ff.Address("lab", "10.0.9.0/24"), ff.Address("staff", "10.0.0.0/24"), ff.Address("guests", "10.0.1.0/24"), ff.Address("printers", "10.0.2.0/24"),
	ff.Address("servers", "10.2.0.0/16"), ff.Service("HTTPS", "443"), ff.Interface("lan"), ff.Interface("wan"),
}

var (
	blockLab = policy("block-lab", catchAll, object{"srcaddr": names("lab")})
	web      = policy("web", object{"srcintf": names("any"), "dstintf": names("any"), "srcaddr": names("all"), "dstaddr": names("servers"), "service": names("HTTPS")})
)

func TestAnUpdateReadsObjectsOnlyWhereTheyCanStopItAndEachTableOnce(t *testing.T) {
	t.Parallel()
	w, d := world(t, ff.Options{Objects: office})
	require.NoError(t, w.Try(t.Context(), targettest.Owning(blockLab, web)))
	assert.Empty(t, d.ObjectReads())

	spec := targettest.Owning(blockLab, policy("staff", object{"srcaddr": "staff"}), web)
	spec.Expect = []program.Expect{{Request: object{"src": "10.0.9.0/24"}, Verdict: "deny"}}
	require.NoError(t, w.Try(t.Context(), spec))
	reads := d.ObjectReads()
	assert.Contains(t, reads, "firewall/address")
	assert.NotContains(t, reads, "firewall/address6")
	for table, n := range reads {
		assert.Equal(t, 1, n, table)
	}
}

func TestEditsOfAcceptsThatCannotMeetOpenNoWindow(t *testing.T) {
	t.Parallel()
	accepts := func(first, second string) program.Spec {
		return targettest.Owning(policy("A", object{"srcaddr": first}), policy("B", object{"srcaddr": second}))
	}
	w, _ := world(t, ff.Options{Objects: office})
	w.Up(accepts("staff", "guests"))
	assert.Empty(t, w.Preview(accepts("lab", "printers")).Unsafe())
	w.Up(accepts("lab", "printers"))
	assert.Empty(t, w.Warnings)

	assert.Len(t, w.Preview(accepts("printers", "lab")).Unsafe(), 1)
	w.Up(accepts("printers", "lab"))
	assert.Contains(t, strings.Join(w.Warnings, "\n"), "window", "the names alone show this one")
}

func TestAnObjectThatTheDeviceLacksIsObjectedTo(t *testing.T) {
	t.Parallel()
	for field, kind := range map[string]string{"srcaddr": "address", "dstaddr": "address", "service": "service", "dstintf": "interface", "schedule": "schedule"} {
		for _, hidden := range []bool{false, true} {
			table := opener(t, ff.Start(t, ff.Options{Objects: office, PolicyOnly: hidden}))()
			sound, _ := table.Normalize(web)
			misspelt, _ := table.Normalize(with(web, object{field: "labb"}))
			snapshot, err := table.List(t.Context(), target.Query{Objects: true, Declared: []object{sound, nil, misspelt}})
			require.NoError(t, err)
			if hidden {
				assert.Empty(t, snapshot.Objections, "a table that cannot be read may hold any name")
				continue
			}
			require.Len(t, snapshot.Objections, 1, field)
			assert.Equal(t, 2, snapshot.Objections[0].Declared)
			assert.Equal(t, target.Warn, snapshot.Objections[0].Severity)
			assert.ErrorContains(t, snapshot.Objections[0].Err, field+": the device has no "+kind)
		}
	}
}
