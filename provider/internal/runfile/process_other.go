//go:build !linux && !darwin && !windows

package runfile

import "errors"

// startTime is not known on systems for which there is no release. The provider
// works there as it does wherever it has no run file.
func startTime(int) (string, error) { return "", errors.ErrUnsupported }

func pidSpace() string { return "0" }
