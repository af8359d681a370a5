package match

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// flow reads the fields of a YAML flow map that holds no numbers.
func flow(t *testing.T, text string) (o value.Object) {
	require.NoError(t, yaml.Unmarshal([]byte("{"+text+"}"), &o))
	return o
}

func pathsOf(t *testing.T, texts string) (paths value.Paths) {
	for text := range strings.FieldsSeq(texts) {
		path, err := value.ParsePath(text)
		require.NoError(t, err)
		paths = append(paths, path)
	}
	return paths
}

func TestAnIgnoredFieldFollowsItsElement(t *testing.T) {
	const both = "users: [{name: alice, hash: a}, {name: bob, hash: b}]"
	for _, c := range []struct{ ignore, live, want, edited string }{
		{"users[*].hash", both, "users: [{name: bob}]", "users: [{name: bob, hash: b}]"},
		{"users.hash", both, "users: [{name: bob, hash: x}, {name: alice}]", "users: [{name: bob, hash: b}, {name: alice, hash: a}]"},
		{"users[0].hash", both, "users: [{name: bob}]", "users: [{name: bob, hash: b}]"},
		{"users[*].hash", both, "users: [{name: carol}, {name: dave, hash: d}]", "users: [{name: carol}, {name: dave, hash: d}]"},
		{"users[*].hash users[*].seen", "users: [{name: alice}, {name: bob, hash: b, seen: today, href: x}]", "users: [{name: bob}]", "users: [{name: bob, hash: b, seen: today}]"},
		{"groups[*].users[*].hash", "groups: [{name: g, " + both + "}]", "groups: [{name: h, users: [{name: bob}]}, {name: g, users: [{name: bob}]}]",
			"groups: [{name: h, users: [{name: bob}]}, {name: g, users: [{name: bob, hash: b}]}]"},
		{"users[*].auth.hash", "users: [{auth: {login: alice, hash: a}}]", "users: [{auth: {login: bob}}]", "users: [{auth: {login: bob}}]"},
		{"log.level", "log: {to: x, level: high}", "log: {to: z, level: low}", "log: {to: z, level: high}"},
		{"log.level", "log: {to: x}", "log: {to: z, level: low}", "log: {to: z}"},
	} {
		m := &Model{ignore: pathsOf(t, c.ignore)}
		live, want := flow(t, c.live), flow(t, c.want)
		require.Equal(t, flow(t, c.edited), m.Edited(live, want, m.Changed(want, live, nil), nil), "%+v", c)
		require.Equal(t, flow(t, c.live), live, "the live value was changed in place")
	}
}

func TestMembersOfASetMayHoldMore(t *testing.T) {
	m := &Model{Traits: target.Traits{Content: target.Content{Sets: pathsOf(t, "teams")}}}
	for _, c := range []struct {
		live, want string
		same       bool
	}{
		{"teams: [{href: a, id: two}, {href: b, id: one}]", "teams: [{id: one}, {id: two}]", true},
		{"teams: [{a: x, b: x}, {a: x, long: x}]", "teams: [{a: x}, {b: x}]", true},
		{"teams: [{a: x, b: x}, {c: x}]", "teams: [{a: x}, {b: x}]", false},
		{"teams: [{href: a, id: two}, {href: b, id: one}]", "teams: [{id: one}]", false},
		{"steps: [{id: two}, {id: one}]", "steps: [{id: one}, {id: two}]", false},
	} {
		require.Equal(t, c.same, len(m.Changed(flow(t, c.want), flow(t, c.live), nil)) == 0, "%+v", c)
	}
}

func TestWhatNoReadReturnsIsSentAgain(t *testing.T) {
	m := &Model{
		Traits: target.Traits{Content: target.Content{UnknownAPI: true, WriteOnly: pathsOf(t, "auth.key users[*].password")}},
		ignore: pathsOf(t, "secret note"),
	}
	want := flow(t, "secret: s, note: ours, auth: {key: k}, users: [{name: alice, password: a}, {name: bob, password: b}]")
	live := flow(t, "note: theirs, users: [{name: alice, password: '***'}, {name: bob}]")
	require.Empty(t, m.Changed(want, live, nil))
	require.Equal(t, []string{"auth", "users"}, m.ToChange(want, live, nil))
	require.Equal(t, value.Path{"note"}.With(want, "theirs"), m.Completed(live, want))
	require.Nil(t, m.Completed(live, flow(t, "note: ours")))
}
