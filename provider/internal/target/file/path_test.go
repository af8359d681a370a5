//go:build unix

package file_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDotDotLeadsWhereTheSystemGoes(t *testing.T) {
	s, elsewhere := newStack(t, "f\n"), t.TempDir()
	project := filepath.Join(filepath.Dir(s.path), "project")
	require.NoError(t, os.Mkdir(project, 0o700))
	require.NoError(t, os.Symlink(project, elsewhere+"/link"))
	t.Chdir(elsewhere + "/link")
	s.file["path"] = "../list"
	require.Equal(t, "f\nA\n", s.up("A"))
	require.NoFileExists(t, elsewhere+"/list")
}

func TestTildeIsTheHomeFolder(t *testing.T) {
	s := newStack(t, "f\n")
	t.Setenv("HOME", filepath.Dir(s.path))
	t.Chdir(t.TempDir())
	s.file["path"] = "~/list"
	require.Equal(t, "f\nA\n", s.up("A"))
	require.NoDirExists(t, "~")
}

func TestACheckoutMayMove(t *testing.T) {
	for _, path := range []string{"list", "../shared/list", "link"} {
		s, root := newStack(t, "f\n"), t.TempDir()
		require.NoError(t, os.MkdirAll(root+"/old/project", 0o700))
		require.NoError(t, os.Symlink(s.path, root+"/old/project/link"))
		t.Chdir(root + "/old/project")
		s.file["path"], s.path = path, path
		s.up("A", "B")

		require.NoError(t, os.Mkdir(root+"/deeper", 0o700))
		require.NoError(t, os.Rename(root+"/old", root+"/deeper/new"))
		t.Chdir(root + "/deeper/new/project")
		s.write(strings.Replace(s.content(), "B\n", "", 1))
		require.NotContains(t, s.destroy(), "A", path)
		require.Empty(t, s.said, path)
	}
}

func TestDestroyThroughALinkThatWasTurned(t *testing.T) {
	s := newStack(t, "f\n")
	link, other := s.path+".link", s.path+".other"
	require.NoError(t, os.Symlink(s.path, link))
	s.file["path"] = link
	s.up("A", "B")

	require.NoError(t, os.WriteFile(other, []byte("A\ng\n"), 0o600))
	require.NoError(t, os.Remove(link))
	require.NoError(t, os.Symlink(other, link))
	s.refresh("A", "B")
	err := s.tryDestroy()
	require.ErrorContains(t, err, other)
	s.path = other
	require.Equal(t, "A\ng\n", s.content())
}
