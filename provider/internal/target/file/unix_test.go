//go:build unix

package file_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

func TestModeOwnerAndLinksAreKept(t *testing.T) {
	o := newStack(t, "f\n")
	path, link := o.path, filepath.Join(t.TempDir(), "link")
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 { // only root can give a file away
		uid, gid = 1234, 5678
	}
	require.NoError(t, os.Chown(path, uid, gid))
	require.NoError(t, os.Chmod(path, 0o664)) // a mode that the usual umask would change
	require.NoError(t, os.Symlink(path, link))
	o.file["path"] = link
	require.Equal(t, "f\nA\n", o.up("A"))

	to, err := os.Readlink(link)
	require.NoError(t, err)
	require.Equal(t, path, to)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o664), info.Mode())
	stat := info.Sys().(*syscall.Stat_t)
	require.Equal(t, []int{uid, gid}, []int{int(stat.Uid), int(stat.Gid)})
	beside, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, beside, 1)

	require.NoError(t, os.Remove(path))
	require.Equal(t, "A\n", o.up("A"), "a link to nothing")
	require.FileExists(t, path)
}

func TestLoopOfLinks(t *testing.T) {
	for _, to := range []string{"a", "missing/../a"} {
		o, link := newStack(t, ""), filepath.Join(t.TempDir(), "a")
		require.NoError(t, os.Symlink(to, link))
		o.file["path"] = link
		require.ErrorContains(t, o.try("A"), "links")
	}
}

func TestWaitForTheLockEnds(t *testing.T) {
	o := newStack(t, "f\n")
	held := flock.New(filepath.Dir(o.path), flock.SetFlag(os.O_RDONLY))
	require.NoError(t, held.Lock())
	defer held.Close()
	synctest.Test(t, func(t *testing.T) {
		o.t = t
		start := time.Now()
		require.ErrorContains(t, o.try("A"), "another process still holds it after the limit of 2 minutes")
		require.Equal(t, 2*time.Minute, time.Since(start).Round(time.Second), "on the bubble's clock")
	})
}
