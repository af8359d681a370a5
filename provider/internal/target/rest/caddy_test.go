//go:build servers && unix

package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const routesPath = "/config/apps/http/servers/srv0/routes"

// probes are requests that the routes of these tests tell apart.
var probes = []string{"/api/health", "/api/internal/keys", "/api/users", "/docs/a", "/legacy/a", "/other"}

// caddy is a real one. The provider reaches its admin API through a proxy, which
// lets a test act before a write and asks the site for every probe after it.
type caddy struct {
	t                  *testing.T
	admin, site, proxy string

	mu        sync.Mutex
	before    func() // runs once
	states    [][]string
	conflicts int
}

func route(name, path, body string) string {
	return fmt.Sprintf(`{"group": %q, "match": [{"path": [%q]}], "handle": [{"handler": "static_response", "body": %q}]}`, name, path, body)
}

func startCaddy(t *testing.T, routes ...string) *caddy {
	home, admin, site := t.TempDir(), freeAddress(t), freeAddress(t)
	config := fmt.Sprintf(`{"admin": {"listen": %q, "config": {"persist": false}}, "apps": {"http": {"servers": {"srv0":
		{"listen": [%q], "automatic_https": {"disable": true}, "routes": [%s]}}}}}`, admin, site, strings.Join(routes, ","))
	require.NoError(t, os.WriteFile(filepath.Join(home, "caddy.json"), []byte(config), 0o600))
	c := &caddy{t: t, admin: "http://" + admin, site: "http://" + site}
	serve(t, command(t, home, "caddy", "run", "--config", "caddy.json"), c.site)

	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: direct,
		Rewrite: func(r *httputil.ProxyRequest) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if r.SetURL(&url.URL{Scheme: "http", Host: admin}); r.In.Method != http.MethodGet && c.before != nil {
				c.before()
				c.before = nil
			}
		},
		ModifyResponse: func(r *http.Response) error {
			c.mu.Lock()
			defer c.mu.Unlock()
			if r.StatusCode == http.StatusPreconditionFailed {
				c.conflicts++
			} else if r.Request.Method != http.MethodGet {
				c.states = append(c.states, c.answers())
			}
			return nil
		},
	})
	t.Cleanup(proxy.Close)
	c.proxy = proxy.URL
	return c
}

// answers asks again if the server of the config before hangs up.
func (c *caddy) answers() []string {
	answers := make([]string, len(probes))
	for i, path := range probes {
		assert.EventuallyWithT(c.t, func(collect *assert.CollectT) {
			var err error
			_, answers[i], err = exchange(c.t.Context(), http.MethodGet, c.site+path, "", "")
			assert.NoError(collect, err)
		}, 10*time.Second, 10*time.Millisecond)
	}
	return answers
}

// meddle makes another writer insert a route just before the next write.
func (c *caddy) meddle(route string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.before = func() {
		status, reply, err := exchange(c.t.Context(), http.MethodPut, c.admin+routesPath+"/0", "", route)
		assert.Equal(c.t, http.StatusOK, status, "%s %v", reply, err)
	}
}

// take returns the answers after each write since the last take, and the count of writes refused as stale.
func (c *caddy) take() (states [][]string, conflicts int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	states, conflicts, c.states, c.conflicts = c.states, c.conflicts, nil, 0
	return states, conflicts
}

func (c *caddy) holds(names string) {
	c.t.Helper()
	var routes []value.Object
	byHand(c.t, http.MethodGet, c.admin+routesPath, "", "", &routes)
	var found []string
	for _, r := range routes {
		found = append(found, value.Text(r["@id"])+value.Text(r["group"]))
	}
	require.Equal(c.t, names, strings.Join(found, " "))
}

// watched requires that a run makes so many writes, and that after each of them
// every probe gets its old or its new answer.
func (c *caddy) watched(writes int, answers string, run func()) {
	c.t.Helper()
	old := c.answers()
	run()
	states, _ := c.take()
	wanted := strings.Fields(answers)
	require.Equal(c.t, wanted, c.answers())
	require.Len(c.t, states, writes)
	for n, state := range states {
		for i, answer := range state {
			require.Contains(c.t, []string{old[i], wanted[i]}, answer, "%s after write %d", probes[i], n+1)
		}
	}
}

func TestRealServerCaddyExample(t *testing.T) {
	t.Parallel()
	c := startCaddy(t, route("docs", "/docs/*", "docs"), route("rest", "*", "site"))
	s := example(t, "caddy", map[string]string{"admin": c.proxy})
	var foreign, left value.Object
	byHand(t, http.MethodGet, c.admin+"/config/", "", "", &foreign)

	c.watched(1, "ok forbidden api docs site site", func() { s.Run("up", "--yes") })
	c.holds("health internal api docs rest")
	s.Settled()

	editItems(t, s, lastFirst)
	c.watched(1, "api api api docs site site", func() { s.Up() })
	c.holds("api health internal docs rest")

	byHand(t, http.MethodDelete, c.admin+"/id/health", "", "", nil)
	byHand(t, http.MethodPut, c.admin+"/id/api/terminal", "", "true", nil)
	require.Contains(t, s.Drifted(), "terminal")
	c.meddle(route("legacy", "/legacy/*", "legacy"))
	s.Up("--refresh")
	c.holds("api health internal legacy docs rest")
	_, conflicts := c.take()
	require.Equal(t, 1, conflicts)
	s.Settled()

	s.Destroy()
	c.holds("legacy docs rest")
	byHand(t, http.MethodDelete, c.admin+routesPath+"/0", "", "", nil)
	byHand(t, http.MethodGet, c.admin+"/config/", "", "", &left)
	require.Equal(t, foreign, left)
}

// documented returns the description in docs/targets/rest.md that follows a comment.
func documented(t *testing.T, comment string) value.Object {
	page, err := os.ReadFile(filepath.Join(clitest.Root(), "docs", "targets", "rest.md"))
	require.NoError(t, err)
	_, block, found := strings.Cut(string(page), comment)
	require.True(t, found)
	block, _, _ = strings.Cut(block, "```")
	var properties value.Object
	require.NoError(t, yaml.Unmarshal([]byte(block), &properties))
	return value.Path{"target", "rest"}.Get(properties).(value.Object)
}

func TestRealServerCaddyByIndex(t *testing.T) {
	t.Parallel()
	c := startCaddy(t, route("docs", "/docs/*", "docs"), route("rest", "*", "site"))
	s, description := clitest.New(t), documented(t, "# Caddy's routes, one at a time\n")
	description["url"] = c.proxy + routesPath
	routes := map[string]string{
		"health": route("health", "/api/health", "ok"), "internal": route("internal", "/api/internal/*", "forbidden"),
		"api": route("api", "/api/*", "api"), "api2": route("api", "/api/*", "api2"), "tail": route("tail", "/other", "unseen"),
	}
	declare := func(names string, placement clitest.Map) {
		var values []clitest.Map
		for name := range strings.FieldsSeq(names) {
			v, err := value.DecodeObject([]byte(routes[name]))
			require.NoError(t, err)
			values = append(values, v)
		}
		s.List(clitest.Map{"target": clitest.Map{"rest": description}, "items": clitest.Values(values...), "placement": placement})
	}
	up := func() { s.Up() }
	aboveRest := clitest.Map{"position": "before", "anchor": clitest.Map{"name": "rest"}}

	// Made in any other order, api would for a moment answer for the internal pages.
	declare("health internal api", aboveRest)
	c.watched(3, "ok forbidden api docs site site", up)
	c.holds("docs health internal api rest")
	s.Settled()

	declare("internal health api", aboveRest)
	c.watched(2, "ok forbidden api docs site site", up)
	c.holds("docs internal health api rest")

	// The copy that moves api carries its edit too.
	declare("internal api2 health", aboveRest)
	c.watched(2, "api2 forbidden api2 docs site site", up)
	c.holds("docs internal api health rest")

	byHand(t, http.MethodDelete, c.admin+routesPath+"/1", "", "", nil)
	byHand(t, http.MethodPost, c.admin+routesPath, "", routes["internal"], nil)
	require.Contains(t, s.Drifted(), "internal")
	c.watched(2, "api2 forbidden api2 docs site site", func() { s.Up("--refresh") })
	c.holds("docs internal api health rest")

	// The newcomer shifts every index, so the planned delete would hit another route.
	declare("internal api2", aboveRest)
	c.meddle(route("legacy", "/legacy/*", "legacy"))
	s.Up()
	c.holds("legacy docs internal api rest")
	_, conflicts := c.take()
	require.Equal(t, 1, conflicts)
	s.Settled()

	c.watched(2, "site site site docs legacy site", func() { s.Destroy() })
	c.holds("legacy docs rest")

	declare("tail", clitest.Map{"position": "last"})
	c.watched(1, "site site site docs legacy site", up)
	c.holds("legacy docs rest tail")
}

func TestRealServerCaddyRefusesAMisspeltHandler(t *testing.T) {
	t.Parallel()
	c := startCaddy(t, route("docs", "/docs/*", "docs"))
	s := example(t, "caddy", map[string]string{"admin": c.proxy})
	editItems(t, s, func(items []any) []any {
		valueOf(items[0])["handle"] = []any{value.Object{"handler": "static_respons"}}
		return items
	})
	output := s.UpFails()
	require.Contains(t, output, "static_respons")
	require.Contains(t, output, "refuses the value")
	require.NotContains(t, output, "finishes the job")
	states, _ := c.take()
	require.Len(t, states, 2)
	c.holds("docs")
}
