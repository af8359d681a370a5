//go:build servers && unix

package pghba_test

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/file/pghba"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func TestRealServerGivesTheVerdictsOfTheDeclaredOrder(t *testing.T) {
	c, s := startCluster(t), clitest.New(t)
	original := strings.Replace(c.content(), "# IPv6 local", "host\tall\tall\t127.1.0.0 255.255.0.0\tpassword # theirs\n# IPv6 local", 1)
	c.load(original)
	s.Example("postgres")
	s.Config(map[string]string{"file": c.file(), "superuser": c.superuser(), "office": "127.1.0.0/16", "guests": "127.1.9.0/24"})
	verdicts := func() string {
		return strings.Join([]string{
			c.verdict(connection{kind: "host", database: "shop", user: "app", address: "127.1.0.1"}),
			c.verdict(connection{kind: "hostssl", database: "stock", user: "app", address: "127.1.9.1"}),
			c.verdict(connection{kind: "host", database: "shop", user: "other", address: "127.1.0.1"}),
			c.verdict(connection{kind: "host", user: "standby", address: "127.1.0.1", replication: true}),
		}, " ")
	}
	require.Equal(t, "password password password reject", verdicts())

	s.Up()
	require.Equal(t, "scram-sha-256 reject password scram-sha-256", verdicts())

	program := s.Read("Pulumi.yaml")
	guests := program[strings.Index(program, "        - key: guests"):strings.Index(program, "        - key: app")]
	program = strings.Replace(program, guests, "", 1) + guests
	s.Program(program)
	require.Regexp(t, `deny -> allow .*user=app`, s.Preview())
	s.Up()
	require.Equal(t, "scram-sha-256 scram-sha-256 password scram-sha-256", verdicts())

	// Only the server can know that a file of names is missing.
	before := c.content()
	s.Program(strings.Replace(program, "user: standby", `user: "@missing"`, 1))
	require.Contains(t, s.UpFails(), "of pg_hba.conf is not valid")
	require.Equal(t, before, c.content())
	require.Equal(t, "scram-sha-256 scram-sha-256 password scram-sha-256", verdicts())

	s.Destroy()
	require.Equal(t, original, c.content())
	require.Equal(t, "password password password reject", verdicts())
}

// rule returns a valid rule that is understood in full, and names no host.
func (g generator) rule() string {
	kind, address := g.pick("local", "host", "host", "host", "hostssl", "hostnossl", "hostnogssenc", "hostgssenc"), ""
	if kind != "local" {
		address = g.pick("all", "0.0.0.0/0", "127.1.1.0/30", "127.1.1.2/31", "127.1.1.1/32", "127.1.1.1 255.255.255.253", "::/0")
	}
	return strings.Join([]string{
		kind, g.pick("all", "all", "a", "a,b", "sameuser", "replication", "all,replication", `"replication"`, `"all"`),
		g.pick("all", "all", "a", "b", "a,b", `"all"`), address, g.pick("trust", "reject", "reject", "password", "md5", "scram-sha-256"),
	}, " ")
}

func meaningOf(lines []string) impact.List {
	list := impact.List{Fallback: pghba.Rules{}.Fallback()}
	for _, item := range pghba.Parse([]byte(strings.Join(lines, "\n"))).Items() {
		list.Rules = append(list.Rules, pghba.Rules{}.Rule(item.Value))
	}
	return list
}

// outside stands for the addresses that no prefix of a generated rule holds.
const outside = "127.2.0.1"

// connectionOf returns an example as a connection, unless it needs GSS or IPv6.
func connectionOf(e impact.Example) (connection, bool) {
	to := connection{
		kind: cmp.Or(value.Text(e["type"]), "host"), database: cmp.Or(value.Text(e["database"]), "any"), user: cmp.Or(value.Text(e["user"]), "anyone"),
		address: cmp.Or(value.Text(e["address"]), outside), replication: e["replication"] == true,
	}
	address := netip.MustParseAddr(to.address)
	if !netip.MustParsePrefix("127.1.1.0/30").Contains(address) {
		to.address = outside
	}
	return to, address.Is4() && to.kind != "hostgssenc"
}

// decider returns the rule that decides a connection according to the model.
func decider(t *testing.T, list impact.List, to connection) impact.Decider {
	request := map[string]any{"type": to.kind, "user": to.user, "replication": to.replication}
	if !to.replication {
		request["database"] = to.database
	}
	if to.kind != "local" {
		request["address"] = to.address
	}
	when, faults := pghba.Requests.Parse(request)
	require.Empty(t, faults)
	// No generated rule has this method, so the breach names whichever decides.
	return pghba.Requests.Check(list, impact.Expectation{When: when, Verdict: "pam"}).Decider
}

func (g generator) connection() connection {
	return connection{
		kind: g.pick("local", "host", "host", "hostssl"), database: g.pick("a", "b", "c", "all", "replication"), user: g.pick("a", "b", "c", "all"),
		address: g.pick("127.1.1.0", "127.1.1.1", "127.1.1.2", "127.1.1.3", outside), replication: g.IntN(4) == 0,
	}
}

func TestRealServerAgreesWithTheImpactOfRandomChanges(t *testing.T) {
	c, g := startCluster(t), newGenerator(2)
	examples, untried, changed := 0, 0, 0
	for range 40 {
		var before []string
		for range 3 + g.IntN(6) {
			before = append(before, g.rule())
		}
		after := slices.Insert(slices.Delete(slices.Clone(before), 0, g.IntN(2)), g.IntN(2), g.rule())
		i, j := g.IntN(len(after)), g.IntN(len(after))
		after[i], after[j] = after[j], after[i]
		lists := [2]impact.List{meaningOf(before), meaningOf(after)}
		changes := pghba.Requests.Compare(lists[0], lists[1])
		context := fmt.Sprintf("before:\n%s\nafter:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))

		var probes []connection
		var claims [][2]impact.Decider
		for _, change := range changes {
			require.Equal(t, impact.Certain, change.Certainty, context)
			if to, possible := connectionOf(change.Example); possible {
				probes, claims = append(probes, to), append(claims, [2]impact.Decider{change.Old, change.New})
			} else {
				untried++
			}
		}
		examples += len(probes)
		for range 50 {
			to := g.connection()
			probes, claims = append(probes, to), append(claims, [2]impact.Decider{decider(t, lists[0], to), decider(t, lists[1], to)})
		}

		for side, lines := range [][]string{before, after} {
			c.load(strings.Join(lines, "\n"))
			for i, to := range probes {
				require.Equal(t, claims[i][side].Verdict.Word, c.verdict(to), "%+v on side %d\n%s", to, side, context)
			}
		}
		for i, claim := range claims {
			if claim[0].Verdict.Word != claim[1].Verdict.Word {
				changed++
				reported := slices.ContainsFunc(changes, func(c impact.Change) bool { return c.Old == claim[0] && c.New == claim[1] })
				require.True(t, reported, "%+v changes unreported\n%s", probes[i], context)
			}
		}
	}
	t.Logf("%d examples were tried, %d need GSS or IPv6, and %d probes changed their verdict", examples, untried, changed-examples)
	require.Greater(t, examples, max(40, 2*untried))
	require.Greater(t, changed-examples, 100)
}
