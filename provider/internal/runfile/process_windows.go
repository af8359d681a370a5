package runfile

import (
	"errors"
	"io/fs"
	"strconv"

	"golang.org/x/sys/windows"
)

// startTime tells a process from others that have had its id, and returns
// fs.ErrNotExist if there is none.
func startTime(pid int) (string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return "", fs.ErrNotExist
	}
	if err != nil {
		return "", err
	}
	defer windows.CloseHandle(process)
	var created, exited, kernel, user windows.Filetime
	if err := windows.GetProcessTimes(process, &created, &exited, &kernel, &user); err != nil {
		return "", err
	}
	return strconv.FormatInt(created.Nanoseconds(), 10), nil
}

// pidSpace is the same for all processes, as they share one set of ids.
func pidSpace() string { return "0" }
