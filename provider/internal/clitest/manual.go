package clitest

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

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// Commands returns the one sh block of a page, such as "docs/ci.md", that holds a word.
// Each placeholder is followed by what the test puts in its place.
func Commands(t testing.TB, page, word string, placeholders ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), page))
	require.NoError(t, err)
	blocks := slices.DeleteFunc(shellBlock.FindAllStringSubmatch(string(text), -1), func(block []string) bool { return !strings.Contains(block[1], word) })
	require.Len(t, blocks, 1, "the sh blocks of %s with %q", page, word)
	script := blocks[0][1]
	for pair := range slices.Chunk(placeholders, 2) {
		require.Contains(t, script, pair[0], page)
		script = strings.ReplaceAll(script, pair[0], pair[1])
	}
	// An edit of the page must not turn a test on the machine, or on a host beyond it.
	require.NotRegexp(t, `/etc/|systemctl|example\.com`, script, "%s has a placeholder that the test does not replace", page)
	return script
}

// Script prepares commands for the shell without running them. Pulumi's questions are answered with yes.
func (s *Stack) Script(script string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = s.Dir, s.With("PULUMI_SKIP_CONFIRMATIONS", "true").env
	return cmd
}

// Shell runs commands that must succeed, with these lines as their input, and returns what they printed.
func (s *Stack) Shell(script string, typed ...string) string {
	s.t.Helper()
	cmd := s.Script(script)
	cmd.Stdin = strings.NewReader(strings.Join(typed, "\n") + "\n")
	out, err := cmd.CombinedOutput()
	require.NoError(s.t, err, "%s\n%s", script, out)
	return string(out)
}

// Paste runs one `pulumi import` for each line, makes the code that they print the program, and returns what they printed.
func (s *Stack) Paste(imports string) (printed string) {
	s.t.Helper()
	program := "name: test\nruntime: yaml\nresources:\n"
	for command := range strings.Lines(imports) {
		out := s.Shell(command)
		_, code, found := strings.Cut(out, "\nresources:\n")
		require.True(s.t, found, out)
		program, printed = program+code, printed+out
	}
	s.Program(program)
	return printed
}
