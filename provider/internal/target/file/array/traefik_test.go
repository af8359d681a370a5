//go:build servers && unix

package array_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
)

// startTraefik serves a file on loopback until the test ends, and returns its URL.
func startTraefik(t *testing.T, file string) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	cmd := exec.CommandContext(t.Context(), "traefik",
		"--global.checkNewVersion=false", "--global.sendAnonymousUsage=false", "--entryPoints.web.address="+address,
		"--providers.file.filename="+file, "--providers.providersThrottleDuration=50ms")
	var log strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &log, &log
	cmd.Env = []string{"HOME=" + cmd.Dir}
	require.NoError(t, cmd.Start(), "install traefik, from conda-forge for instance")
	t.Cleanup(func() {
		_ = cmd.Wait() // the end of the test's context has killed it
		assert.NotContains(t, log.String(), "ERR")
	})
	return "http://" + address
}

func TestRealServerTraefikPassesRequestsInTheDeclaredOrder(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
	defer backend.Close()
	example, err := os.ReadFile(filepath.Join(clitest.Root(), "examples", "traefik", "dynamic.yaml"))
	require.NoError(t, err)
	original := strings.Replace(string(example), "http://127.0.0.1:8080", backend.URL, 1)

	s := clitest.New(t)
	s.Example("traefik")
	s.Write("dynamic.yaml", original)
	url := startTraefik(t, filepath.Join(s.Dir, "dynamic.yaml"))
	arrivesAs := func(want string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/api/users", nil)
			require.NoError(c, err)
			reply, err := backend.Client().Do(request)
			require.NoError(c, err)
			defer reply.Body.Close()
			path, _ := io.ReadAll(reply.Body)
			assert.Equal(c, want, string(path))
		}, time.Minute, 50*time.Millisecond)
	}
	arrivesAs("/api/users")

	s.Up()
	arrivesAs("/v2/users")

	s.Program(strings.NewReplacer("strip-api", "add-version", "add-version", "strip-api").Replace(s.Read("Pulumi.yaml")))
	s.Up()
	arrivesAs("/v2/api/users")

	s.Destroy()
	arrivesAs("/api/users")
	require.Equal(t, original, s.Read("dynamic.yaml"))
}
