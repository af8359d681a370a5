//go:build servers && linux

package host_test

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host/hosttest"
)

func TestRealServerOpenSSH(t *testing.T) {
	server := hosttest.StartOpenSSH(t)
	pool := server.Pool()
	as := func(user string, sudo bool) host.Host {
		spec := server.SSH()
		spec.User, spec.Sudo = user, sudo
		return connect(t, pool, spec)
	}
	deploy, root := as("deploy", false), as("deploy", true)

	t.Run("sudo keeps the access of a file that the user cannot read", func(t *testing.T) {
		const facts = "stat -c '%U %G %a' private/list; getfacl -c private/list"
		before := server.AsRoot("mkdir -m 700 private; echo old >private/list; chown guest private/list; chmod 600 private/list; setfacl -m u:sshd:r private/list;" + facts)
		path := server.Dir + "/private/list"
		_, err := deploy.Read(t.Context(), path)
		require.ErrorContains(t, err, "Permission denied; set ssh.sudo", "it must not pass for missing")
		replace(t, root, path, "new\n", 0)
		require.Equal(t, "new\n"+before, server.AsRoot("cat private/list;"+facts))
	})

	t.Run("the home folder is the user's, also with sudo", func(t *testing.T) {
		for _, h := range []host.Host{deploy, root} {
			file, err := h.Read(t.Context(), "~/.bashrc")
			require.NoError(t, err)
			require.Equal(t, host.File{Path: server.Dir + "/deploy/.bashrc", Exists: true, Data: []byte("echo Welcome\n"), Links: 1}, file)
		}
	})

	t.Run("a file is not taken from its owner", func(t *testing.T) {
		server.AsRoot("mkdir -m 777 shared; echo old >shared/list; chown guest shared/list; chmod 666 shared/list")
		_, err := deploy.Stage(t.Context(), server.Dir+"/shared/list", []byte("new"), 0)
		require.ErrorContains(t, err, "cannot be kept")
		require.Equal(t, "list\n", server.AsRoot("ls -A shared"))
	})

	t.Run("a mount point", func(t *testing.T) {
		server.AsRoot("touch source mounted; mount --bind source mounted")
		defer server.AsRoot("umount mounted")
		candidate, err := root.Stage(t.Context(), server.Dir+"/mounted", []byte("new"), 0)
		require.NoError(t, err)
		require.ErrorContains(t, root.Rename(t.Context(), candidate, server.Dir+"/mounted"), "is a mount point")
	})

	t.Run("sudo with a password", func(t *testing.T) {
		_, err := as("guest", true).Read(t.Context(), "list")
		require.ErrorContains(t, err, "sudo: a password is required")
	})

	t.Run("a command that hangs", func(t *testing.T) {
		result, err := root.Run(t.Context(), host.Command{Args: []string{"sh", "-c", "sleep 60 & echo $!; wait"}, Limit: 2 * time.Second, Combined: true})
		require.ErrorIs(t, err, host.ErrTimeLimit)
		require.NotContains(t, server.AsRoot(fmt.Sprintf("pid=%scat /proc/$pid/cmdline || true", result.Stdout)), "sleep")
	})

	t.Run("more writers than sessions", func(t *testing.T) {
		var writers sync.WaitGroup
		for i := range 30 {
			writers.Go(func() { replace(t, deploy, fmt.Sprintf("%s/deploy/%d/list", server.Dir, i%6), "new", 0) })
		}
		writers.Wait()
	})

	t.Run("the connection's addresses", func(t *testing.T) {
		connection, err := root.Connection(t.Context())
		require.NoError(t, err)
		require.Equal(t, server.Address.String(), connection.Server.String())
	})
}

// The test runs itself again in a mount namespace, where it may mount a file.
func TestRealServerLocalMountPoint(t *testing.T) {
	const inside = "ORDERED_TEST_MOUNTED"
	path := os.Getenv(inside)
	if path == "" {
		cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-ec",
			`touch "$`+inside+`"; mount --bind "$`+inside+`" "$`+inside+`"; exec "$@"`, "sh", os.Args[0], "-test.v", "-test.run", t.Name())
		cmd.Env = append(os.Environ(), inside+"="+t.TempDir()+"/list")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	h := connect(t, nil, nil)
	candidate, err := h.Stage(t.Context(), path, []byte("new"), 0)
	require.NoError(t, err)
	require.ErrorContains(t, h.Rename(t.Context(), candidate, path), "is a mount point")
}
