package file_test

import (
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host/hosttest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func suiteOverSSH(t *testing.T, l layout) {
	t.Parallel()
	server := hosttest.Start(t)
	targettest.Run(t, l.harness(server.SSH(), server.Pool()))
}

// The suite starts thousands of processes over SSH, so the other layouts wait for `make test-servers`.
func TestSuiteFileBetweenOverSSH(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts thousands of processes")
	}
	suiteOverSSH(t, layouts["between"])
}
