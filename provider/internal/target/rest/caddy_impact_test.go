//go:build servers && unix

package rest_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/firstmatch"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const pathField = "match[0].path"

// describedRoutes returns a stack on a Caddy's routes that knows what they mean.
func describedRoutes(t *testing.T, c *caddy) *targettest.World {
	client, err := httpapi.New(httpapi.Options{})
	require.NoError(t, err)
	open := func() target.Target {
		list, faults := rest.New(rest.Spec{
			URL: c.admin + routesPath, Ordering: "replace", Replace: &rest.Request{Method: http.MethodPatch}, NameField: "@id", Exact: true,
			FirstMatch: &firstmatch.Spec{VerdictField: "handle", CommentFields: []string{"@id"}, Conditions: map[string]string{pathField: "pattern"}},
		}, rest.Config{}, client)
		require.Empty(t, faults)
		return list
	}
	return targettest.NewWorld(t, targettest.Harness{Start: func(testing.TB) (targettest.Backend, func() target.Target) { return nil, open }})
}

// namedRoute answers with its own name.
func namedRoute(name string, paths ...any) value.Object {
	return value.Object{"@id": name, "match": []any{value.Object{"path": paths}}, "handle": []any{value.Object{"handler": "static_response", "body": name}}}
}

// ask returns the name of the route that answers each path, or "" if none does.
func (c *caddy) ask(paths ...string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		// The server of the config before may hang up.
		require.EventuallyWithT(c.t, func(collect *assert.CollectT) {
			var err error
			_, names[i], err = exchange(c.t.Context(), http.MethodGet, c.site+path, "", "")
			assert.NoError(collect, err)
		}, 10*time.Second, 10*time.Millisecond)
	}
	return names
}

func TestRealServerCaddyRouteBelowAWiderOneIsDead(t *testing.T) {
	t.Parallel()
	c := startCaddy(t)
	w, api, v2 := describedRoutes(t, c), namedRoute("api", "/api/*"), namedRoute("v2", "/api/v2/*")
	require.NoError(t, w.Try(t.Context(), targettest.Owning(api, v2)))
	require.Len(t, w.Warnings, 1)
	assert.Contains(t, w.Warnings[0], `"v2" is shadowed by "api"`)
	assert.Equal(t, []string{"api", "api"}, c.ask("/api/v2/", "/api/v2/users"))

	require.NoError(t, w.Try(t.Context(), targettest.Owning(v2, api)))
	assert.Empty(t, w.Warnings)
	assert.Equal(t, []string{"v2", "api"}, c.ask("/api/v2/users", "/api/v1/users"))
}

func TestRealServerCaddyAnswersAsTheImpactSays(t *testing.T) {
	t.Parallel()
	c, rng := startCaddy(t), rand.New(rand.NewPCG(1, 1))
	w := describedRoutes(t, c)
	patterns := []any{"/api/*", "/api/v2/*", "/api/v2", "/api/v2/keys", "/api*", "/docs/*", "/docs/a", "/*"}
	paths := []string{"/", "/api", "/apis", "/api/", "/api/v1", "/api/v2", "/api/v2/", "/api/v2/keys", "/api/v2/keys/1", "/docs/", "/docs/a", "/docs/b"}
	examples := 0
	for range 20 {
		var spec program.Spec
		for _, n := range rng.Perm(6)[:4] {
			route := namedRoute("r"+strconv.Itoa(n), patterns[rng.IntN(len(patterns))], patterns[rng.IntN(4)])
			spec.Items = append(spec.Items, program.Item{Value: route})
		}
		plan := w.Preview(spec)
		name := func(d engine.Decider) string {
			if d.Item < 0 {
				return ""
			}
			return plan.FinalName(d.Item)
		}
		var claimed [][2]string
		var probes []string
		for _, change := range plan.Impact.Changes {
			// What Caddy does when no route matches is not described, so that alone is not certain.
			require.Equal(t, name(change.Old) != "" && name(change.New) != "", change.Certainty == impact.Certain)
			claimed, probes = append(claimed, [2]string{name(change.Old), name(change.New)}), append(probes, change.Example[pathField].(string))
		}
		probes = append(probes, paths...)
		before := c.ask(probes...)
		require.NoError(t, w.Try(t.Context(), spec))
		for i, after := range c.ask(probes...) {
			pair := [2]string{before[i], after}
			if i < len(claimed) {
				require.Equal(t, claimed[i], pair, probes[i])
			}
			require.True(t, before[i] == after || slices.Contains(claimed, pair), "%s goes from %q to %q, which was not reported", probes[i], before[i], after)
		}
		examples += len(claimed)
	}
	require.Greater(t, examples, 20)
}
