//go:build unix

package runfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

func folder() string {
	return filepath.Join(os.TempDir(), "pulumi-ordered-"+strconv.Itoa(os.Geteuid()))
}

// makePrivate makes the folder. All users share the folder above it, so one that
// is already there is used only if no one else can write notes into it.
func makePrivate(dir string) error {
	if err := os.Mkdir(dir, 0o700); !os.IsExist(err) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s is not a folder that only this user can open", dir)
	}
	return nil
}
