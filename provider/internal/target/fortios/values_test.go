package fortios_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func TestSpellingsOfAValue(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	plain := policy("334", object{"service": names("DNS", "SSH"), "nat": "enable", "session-ttl": "300", "vlan-cos-fwd": 3.0, "sgt": names(7.0)})
	w.Up(targettest.Owning(plain))
	for _, spelling := range []object{
		{"service": names("SSH", "DNS", "SSH")},
		{"service": names(object{"name": "SSH"}, object{"name": "DNS", "q_origin_key": "DNS"})},
		{"dstaddr": "all", "sgt": names(object{"id": "7"})},
		{"name": 334.0, "session-ttl": 300.0, "vlan-cos-fwd": " 3"},
		{"action": " Accept\r\n", "nat": true, "status": "ENABLE", "utm-status": false},
		{"ssl-ssh-profile": "", "tos": "", "users": names(), "groups": "", "comments": ""},
		{"policyid": 0.0, "uuid": "pasted", "uuid-idx": 1.0},
		{"policyid": "1"},
		d.Rows()[0].Value,
	} {
		require.Zero(t, w.Up(targettest.Owning(with(plain, spelling))).Writes(), spelling)
	}
}

func TestFaultsInAValue(t *testing.T) {
	t.Parallel()
	for want, fields := range map[string]object{
		"action: give one of deny, accept, ipsec":                       {"action": "allow"},
		"status: give one of enable, disable":                           {"status": "off"},
		"global_label: FortiOS would ignore this spelling; write globa": {"global_label": "x"},
		"utmStatus: FortiOS would ignore this spelling; write utm-stat": {"utmStatus": "enable"},
		`schedule: firewall/policy needs it; write "always"`:            {"schedule": nil},
		`srcintf: firewall/policy needs it; name an interface`:          {"srcintf": names()},
		"schedule: give text, not a list":                               {"schedule": names("always")},
		"name: longer than the 35 characters":                           {"name": strings.Repeat("n", 36)},
		"comments: longer than the 1023 characters":                     {"comments": strings.Repeat("n", 1024)},
		"comments: this text marks a temporary stand-in":                {"comments": "pulumi-ordered stand-in 0123abcd"},
		"policyid: give a whole number from 1 to 4294967294":            {"policyid": 4294967295.0},
		"policyid: give a whole number":                                 {"policyid": 1.5},
		"tcp-mss-sender: give a whole number":                           {"tcp-mss-sender": "big"},
		"srcaddr: give a list of names":                                 {"srcaddr": names(object{"id": 1.0})},
		"dstaddr: give a list of names":                                 {"dstaddr": names("")},
		"natip: give an IPv4 subnet":                                    {"natip": "10.0.0.0/33"},
		"sgt: give a list of numbers":                                   {"sgt": names("staff")},
	} {
		_, faults := open(t, fortios.Spec{}, fortios.Config{}, nil).Normalize(policy("A", fields))
		require.Len(t, faults, 1, want)
		require.ErrorContains(t, faults[0], want)
	}
	_, faults := open(t, fortios.Spec{Table: "router/policy"}, fortios.Config{}, nil).Normalize(object{"name": "A"})
	require.ErrorContains(t, errors.Join(faults...), "name: rows of router/policy have no name; tell them apart by seq-num")
}

func TestValuesAtTheLimits(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	name := strings.Repeat("é", 30) + "&?/#%"
	w.Up(targettest.Owning(policy(name, object{"policyid": 4294967294.0, "comments": strings.Repeat("\"\\\n", 341)})))
	require.Equal(t, []string{"4294967294", name}, []string{d.Rows()[0].ID, d.Rows()[0].Name})
	w.Destroy()
	require.Empty(t, d.Rows())
}

func TestFieldsThatAreNoLongerDeclaredAreReset(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{Extra: object{"later-mode": "auto", "later-list": names()}})
	w.Up(targettest.Owning(policy("A")))
	plain := d.Rows()
	w.Up(targettest.Owning(policy("A", object{
		"nat": "enable", "logtraffic": "all", "groups": names("staff"), "session-ttl": "60", "match-vip": "disable",
		"later-mode": "manual", "later-list": names("b", "a"),
	})))
	require.Equal(t, 1, w.Up(targettest.Owning(policy("A"))).Writes())
	require.Equal(t, plain, d.Rows())
}

func TestWhichUndeclaredFieldsAreDrift(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	spec := targettest.Owning(policy("A", object{"action": nil}))
	w.Up(spec)
	d.Edit("A", object{"comments": "seen", "logtraffic": "all", "global-label": "Blocks", "nat": "enable"})
	require.False(t, w.Refresh(spec))
	kept := d.Rows()
	for _, byHand := range []object{
		{"status": "disable"}, {"action": "accept"}, {"srcaddr-negate": "enable"}, {"groups": names("staff")}, {"tos-mask": "0xff"},
		{"srcaddr6": names("all")}, {"internet-service": "enable"}, {"policy-expiry": "enable"}, {"vlan-filter": "7"}, {"match-vip-only": "enable"},
		{"scim": "enable"}, {"scim-users": names("ann")}, {"scim-groups": names("staff")}, {"ztna-ems-tag6": names("tag")},
		{"ztna-destination": names("app")}, {"http-policy-redirect": "legacy"},
	} {
		d.Edit("A", byHand)
		require.True(t, w.Refresh(spec), byHand)
		require.Equal(t, 1, w.Up(spec).Writes(), byHand)
		require.Equal(t, kept, d.Rows())
	}
}

func TestPoolsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	w, d := world(t, fortiosfake.Options{})
	for _, pools := range [][]string{{"z", "a"}, {"a", "z"}} {
		w.Up(targettest.Owning(policy("A", object{"nat": "enable", "ippool": "enable", "poolname": names(pools[0], pools[1])})))
		require.Equal(t, pools, listed(d.Rows()[0].Value, "poolname"))
	}
}

// Normalizing is stable, leaves its input alone, and gives a rule that is itself.
func FuzzNormalize(f *testing.F) {
	f.Add(value.Canonical(policy("A", object{"sgt": names(1.0, object{"id": "2"}), "nat": true, "policyid": "7"})))
	f.Add(`{"anomaly":[{"name":"b","threshold":1},{"name":"a"},null,[1]],"srcaddr":{"name":1},"x-negate":"enable","action":{}}`)
	f.Add(`{"later":[{"id":1},{"name":"1"},{"subnet":"::/0"}],"internet-service":"enable","srcaddr6":"all"}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := value.DecodeObject([]byte(text))
		if err != nil {
			return
		}
		for _, table := range []string{"firewall/policy", "router/policy6"} {
			list, before := open(t, fortios.Spec{Table: table}, fortios.Config{}, nil), value.Canonical(v)
			normal, faults := list.Normalize(v)
			require.Equal(t, before, value.Canonical(v))
			require.True(t, meanTheSame(list, normal, with(normal, object{"comments": "x"})))
			if len(faults) == 0 {
				again, faults := list.Normalize(normal)
				require.Empty(t, faults)
				require.Equal(t, normal, again)
			}
		}
	})
}
