//go:build unix

package host

import (
	"fmt"
	"syscall"
)

// FileNumber returns the device and inode of a local file, which all of its names share.
func FileNumber(path string) (string, error) {
	path, err := RealPath(path)
	if err != nil {
		return "", err
	}
	var stat syscall.Stat_t
	err = syscall.Stat(path, &stat)
	return fmt.Sprint(stat.Dev, stat.Ino), err
}
