package twingate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/twingate/twingatefake"
)

// read lists the edges of the resources a and b for a program of these values.
func (n tenant) read(declared ...object) target.Snapshot {
	n.t.Helper()
	live, err := open(n.t, resources("a", "b"), config(n.URL), n.Client(n.t)).List(n.t.Context(), target.Query{Declared: declared})
	require.NoError(n.t, err)
	return live
}

func TestEveryIDComesWithItsName(t *testing.T) {
	n := newTenant(t, twingatefake.Options{})
	titles := map[string]string{"a": "Database", "b": "Wiki", "eng": "Engineering", "ci": "Builds", "mfa": "Two factors", "hr": "People", "vpn": "On the VPN"}
	for id, name := range titles {
		n.Name(id, name)
	}
	n.Add(object{"resourceId": "a", "groupId": "eng", "securityPolicyId": "mfa"}, object{"resourceId": "b", "serviceAccountId": "ci"})
	require.Equal(t, titles, n.read(object{"groupId": "hr", "securityPolicyId": "vpn"}).Titles)
	require.Equal(t, 2, n.Take().Requests)

	n.read(object{"groupId": "eng", "securityPolicyId": "mfa"}, nil)
	require.Equal(t, 1, n.Take().Requests, "the edges show that these exist")
}

func TestANameGivenAsAnID(t *testing.T) {
	n := newTenant(t, twingatefake.Options{})
	n.Name("eng", "Engineering")
	n.Name("mfa", "Two factors")
	var said []string
	for _, o := range n.read(object{"groupId": "sec"}, object{"groupId": "Engineering", "securityPolicyId": "Two factors"}).Objections {
		said = append(said, fmt.Sprintf("%d: %v; %s", o.Declared, o.Err, o.Hint))
	}
	require.Equal(t, []string{
		`1: there is no group "Engineering"; correct the groupId, or remove the item; that is the name of the group whose id is eng`,
		`1: there is no security policy "Two factors"; correct the securityPolicyId, or remove the item; that is the name of the security policy whose id is mfa`,
	}, said)
}

func TestAQueryThatIsTooLargeIsSplit(t *testing.T) {
	n := newTenant(t, twingatefake.Options{MaxObjects: 10})
	many := targettest.Series("r", 60)
	n.Make(twingatefake.Resource, many...)
	for _, id := range many {
		n.Add(object{"resourceId": id, "groupId": "eng"})
	}
	live, err := open(t, resources(many...), config(n.URL), n.Client(t)).List(t.Context(), target.Query{})
	require.NoError(t, err)
	require.Len(t, live.Items, 60)
	require.Equal(t, 1+60/5, n.Take().Requests)
}
