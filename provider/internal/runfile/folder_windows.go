package runfile

import (
	"os"
	"path/filepath"
)

func folder() string { return filepath.Join(os.TempDir(), "pulumi-ordered") }

// makePrivate makes the folder. Windows gives each user a temporary folder of
// their own, and what is made there inherits its access list.
func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }
