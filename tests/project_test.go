//go:build sdks

// Package tests uses the product as it ships: each SDK as a package, and the plugin
// as an archive or from `make install`, in projects outside the checkout.
package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// root is the top of the checkout.
var root, _ = filepath.Abs("..")

// project is a copy of an example, with an empty Pulumi home and a local backend.
type project struct {
	t   *testing.T
	dir string
	env []string
}

func newProject(t *testing.T, example string) *project {
	t.Helper()
	home := t.TempDir()
	p := &project{t: t, dir: copyOf(t, "examples/"+example)}
	// Package managers need the rest of the environment.
	p.env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PULUMI_") }),
		"PATH="+filepath.Join(root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"PULUMI_HOME="+filepath.Join(home, ".pulumi"),
		"PULUMI_BACKEND_URL=file://"+filepath.ToSlash(home),
		"PULUMI_CONFIG_PASSPHRASE=test",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE=true",
		// Only an installed plugin counts, not the one in bin/.
		"PULUMI_IGNORE_AMBIENT_PLUGINS=true",
	)
	return p
}

// copyOf copies a folder of the checkout, without what git ignores.
func copyOf(t *testing.T, folder string) string {
	t.Helper()
	from, to := &project{t: t, dir: filepath.Join(root, folder)}, &project{t: t, dir: t.TempDir()}
	for name := range strings.Lines(from.run("git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		name = strings.TrimSpace(name)
		to.write(name, from.read(name))
	}
	return to.dir
}

// in is the same environment in another folder.
func (p *project) in(dir string) *project { return &project{p.t, dir, p.env} }

// run runs a command that must succeed, and returns what it printed.
func (p *project) run(command ...string) string {
	p.t.Helper()
	// env looks the command up in the project's PATH.
	cmd := exec.CommandContext(p.t.Context(), "env", command...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s\n%s", strings.Join(command, " "), out)
	return string(out)
}

// follow runs the one sh block of a page that holds a word, and returns what it printed. Each placeholder is
// followed by what the test puts in its place. It is clitest.Commands, which Go keeps from this folder.
func (p *project) follow(page, word string, placeholders ...string) string {
	p.t.Helper()
	blocks := regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(p.in(root).read(page), -1)
	blocks = slices.DeleteFunc(blocks, func(block []string) bool { return !strings.Contains(block[1], word) })
	require.Len(p.t, blocks, 1, "the sh blocks of %s with %q", page, word)
	return p.run("PULUMI_SKIP_CONFIRMATIONS=true", "sh", "-ec", strings.NewReplacer(placeholders...).Replace(blocks[0][1]))
}

func (p *project) read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	require.NoError(p.t, err)
	return string(content)
}

func (p *project) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p.t, os.WriteFile(path, []byte(content), 0o600))
}

// The lines of every example, and someone else's.
const (
	guests  = "host all all 10.0.9.0/24 reject\n"
	app     = "host shop app 10.0.0.0/16 scram-sha-256\n"
	admins  = "hostssl all +admins 10.0.0.0/8 cert\n"
	foreign = "# TYPE DATABASE USER ADDRESS METHOD\nlocal all postgres peer\n"
)

// lifecycle takes the example through its life in the stack "example". build is
// called after its source has changed, and do carries out one Pulumi operation.
func (p *project) lifecycle(source string, build func(), do func(operation string) string) {
	t := p.t
	holds := func(content, firstRule string) {
		t.Helper()
		require.Equal(t, content, p.read("pg_hba.conf"))
		require.JSONEq(t, `{"firstRule": "`+firstRule+`"}`, p.run("pulumi", "stack", "output", "--stack", "example", "--json"))
		require.Contains(t, do("preview"), "2 unchanged")
	}
	p.write("pg_hba.conf", foreign)
	require.Contains(t, do("preview"), "2 to create")
	require.Equal(t, foreign, p.read("pg_hba.conf"))
	require.Contains(t, do("up"), "2 created")
	holds(guests+app+admins+foreign, "guests")

	p.swapLines(source, guests, admins)
	build()
	swapped := do("preview")
	require.Contains(t, swapped, "1 to update")
	require.Contains(t, swapped, "deny -> allow")
	require.Contains(t, do("up"), "1 updated")
	holds(admins+app+guests+foreign, "admins")

	p.write("pg_hba.conf", app+admins+foreign+guests)
	require.Contains(t, do("refresh"), "1 updated")
	require.Contains(t, do("up"), "1 updated")
	holds(admins+app+guests+foreign, "admins")

	require.Contains(t, do("destroy"), "2 deleted")
	require.Equal(t, foreign, p.read("pg_hba.conf"))
}

// swapLines swaps the two lines of a program that hold these rules.
func (p *project) swapLines(source, a, b string) {
	lines := strings.Split(p.read(source), "\n")
	find := func(rule string) int {
		// Each rule has a method of its own, which is its last word.
		method := rule[strings.LastIndex(rule, " ")+1 : len(rule)-1]
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, method) })
		require.GreaterOrEqual(p.t, at, 0, "%s lacks %s", source, rule)
		return at
	}
	i, j := find(a), find(b)
	lines[i], lines[j] = lines[j], lines[i]
	p.write(source, strings.Join(lines, "\n"))
}
