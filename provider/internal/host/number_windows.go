package host

import (
	"fmt"
	"os"
	"syscall"
)

// FileNumber returns the volume and index of a local file, which all of its names share.
func FileNumber(path string) (string, error) {
	path, err := RealPath(path)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return fmt.Sprint(info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow), err
}
