//go:build terraform

package terraform_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/clitest"
)

// The CLIs apply what was synthesised, since `cdktn deploy` needs a provider that is in a registry.
func TestCDKExample(t *testing.T) {
	t.Parallel()
	project := newWorkspace(t, "terraform")
	project.example("cdk")
	// Only npm may reach a registry.
	install, rest, _ := strings.Cut(clitest.Commands(t, manual, "cdktn get", "cd examples/terraform/cdk\n", ""), "\n")
	builder(t, project.dir).shell("export npm_config_audit=false\n" + install)
	project.setenv("npm_config_update_notifier", "false")
	project.setenv("DISABLE_VERSION_CHECK", "true")
	project.shell(rest)
	const guests, office, backup = "deny 10.0.9.0/24\n", "allow 10.0.0.0/16\n", "allow 192.168.1.7\n"
	require.Equal(t, guests+office+backup, project.read("rules.txt"))
	const synthesised = "cdktf.out/stacks/rules/cdk.tf.json"
	original := project.read(synthesised)

	program := project.read("main.ts")
	above, _, _ := strings.Cut(program, `key: "guests"`)
	source, first := strings.Split(program, "\n"), strings.Count(above, "\n")
	source[first], source[first+2] = source[first+2], source[first]
	project.write("main.ts", strings.Join(source, "\n"))
	project.exits(0, "node_modules/.bin/cdktn", "synth")
	reordered := project.read(synthesised)

	for _, cli := range []string{"terraform", "tofu"} {
		require.NoError(t, os.Remove(filepath.Join(project.dir, "terraform.rules.tfstate")))
		w := newWorkspace(t, cli)
		project.write("rules.txt", "deny all\n")
		w.write("cdk.tf.json", original)
		w.run("init")
		w.apply()
		require.Equal(t, guests+office+backup+"deny all\n", project.read("rules.txt"))

		w.write("cdk.tf.json", reordered)
		require.Contains(t, w.apply(), "2 to move")
		require.Equal(t, backup+office+guests+"deny all\n", project.read("rules.txt"))
		w.settled()
	}
}
