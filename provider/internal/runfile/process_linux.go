package runfile

import (
	"fmt"
	"os"
	"strings"

	"github.com/prometheus/procfs"
)

// startTime tells a process from others that have had its id, and returns
// fs.ErrNotExist if there is none.
//
// It is the boot and the ticks since then. A time of day would not do: Linux
// derives it from the clock, so two processes can get different answers.
func startTime(pid int) (string, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return "", err
	}
	stat, err := process.Stat()
	if err != nil {
		return "", err
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, the ticks do
	return fmt.Sprintf("%d-%.8s", stat.Starttime, Sum(string(boot))), nil
}

// pidSpace tells containers apart that share a temporary folder. One cannot see
// the processes of another, and must not take them for gone.
func pidSpace() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid") // a kernel without namespaces has one space
	return strings.Trim(namespace, "pid:[]")
}
