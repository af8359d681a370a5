//go:build terraform

package terraform_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCDKExample(t *testing.T) {
	t.Parallel()
	const guests, office, backup = "deny 10.0.9.0/24\n", "allow 10.0.0.0/16\n", "allow 192.168.1.7\n"
	project := newWorkspace(t, "terraform")
	project.example("cdk")
	builder(t, project.dir).exits(0, "npm", "install", "--no-package-lock", "--no-audit", "--no-fund")
	program := project.read("main.ts")
	source := strings.Split(program, "\n")
	first := strings.Count(program[:strings.Index(program, `key: "guests"`)], "\n")
	source[first], source[first+2] = source[first+2], source[first]

	// The CLIs take turns in one project, which saves a second npm install.
	for _, cli := range []string{"terraform", "tofu"} {
		w := newWorkspace(t, cli)
		w.dir = project.dir
		w.setenv("TERRAFORM_BINARY_NAME", cli)
		w.setenv("npm_config_update_notifier", "false")
		w.setenv("DISABLE_VERSION_CHECK", "true")
		w.setenv("TF_CLI_ARGS", "")
		cdktn := func(args ...string) { w.exits(0, "node_modules/.bin/cdktn", args...) }
		for _, generated := range []string{".gen", "cdktf.out", "terraform.rules.tfstate"} {
			require.NoError(t, os.RemoveAll(filepath.Join(w.dir, generated)))
		}
		w.write("rules.txt", "deny all\n")
		w.write("main.ts", program)
		cdktn("get")
		cdktn("deploy", "--auto-approve")
		require.Equal(t, guests+office+backup+"deny all\n", w.read("rules.txt"))

		w.write("main.ts", strings.Join(source, "\n"))
		cdktn("deploy", "--auto-approve")
		require.Equal(t, backup+office+guests+"deny all\n", w.read("rules.txt"))
		w.run("-chdir=cdktf.out/stacks/rules", "plan", "-detailed-exitcode")
	}
}
