package runfile

import (
	"io/fs"
	"strconv"

	"golang.org/x/sys/unix"
)

// startTime tells a process from others that have had its id, and returns
// fs.ErrNotExist if there is none.
func startTime(pid int) (string, error) {
	found, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fs.ErrNotExist
	}
	return strconv.FormatInt(found[0].Proc.P_starttime.Nano(), 10), nil
}

// pidSpace is the same for all processes, as they share one set of ids.
func pidSpace() string { return "0" }
