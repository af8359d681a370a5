package collection_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// servers returns a block of three lines for each name, with commas between the lines.
func servers(names ...string) string {
	blocks := make([]string, len(names))
	for i, name := range names {
		blocks[i] = "server " + name + " {,  deny all;,}"
	}
	return strings.Join(blocks, ",")
}

func fileOf(lines string) string { return strings.ReplaceAll(lines, ",", "\n") + "\n" }

// keyed is lines for a list in which lines repeat.
func (p *project) keyed(name, text string, more ...value.Object) member {
	m := p.lines(name, text, more...)
	for i, item := range m.inputs["items"].([]any) {
		item.(value.Object)["key"] = strconv.Itoa(i)
	}
	return m
}

func (p *project) byHand(lines string) {
	require.NoError(p.t, os.WriteFile(p.path, []byte(fileOf(lines)), 0o600))
}

func TestABlockThatTakesThePlaceOfOursStaysWhole(t *testing.T) {
	for _, updated := range []bool{false, true} {
		p := newProject(t, "top\n")
		ours := p.lines("ours", servers("a"))
		p.up(ours)
		p.byHand("top," + servers("other"))
		if updated {
			p.up(ours)
			p.holds("top," + servers("a", "other"))
		}
		p.destroy(ours)
		p.holds("top," + servers("other"))
	}
}

func TestABlockThatHasOnlyLostItsFirstLineIsMended(t *testing.T) {
	p := newProject(t, "top\n")
	ours := p.lines("ours", servers("a"))
	p.up(ours)
	p.byHand("top,  deny all;,}")
	p.up(ours)
	p.holds("top," + servers("a"))
}

func TestARenameThatDropsABlockKeepsTheOther(t *testing.T) {
	for _, provider := range []string{"", "other"} {
		p := newProject(t, fileOf(servers("f")))
		old, next := p.keyed("old", servers("a", "b")), p.lines("new", servers("b")).through(provider)
		p.up(old)
		p.up(next)
		require.NoError(t, p.remove(old))
		p.holds(servers("f", "b"))
		p.destroy(next)
		p.holds(servers("f"))
	}
}

func TestARenameThatChangesABlockLeavesOne(t *testing.T) {
	for _, provider := range []string{"", "other"} {
		const changed = "server a {,  allow y;,  deny all;,}"
		p := newProject(t, fileOf(servers("f")))
		old, next := p.lines("old", servers("a"), placement("first")), p.lines("new", changed, placement("first")).through(provider)
		p.up(old)
		p.up(next)
		require.NoError(t, p.remove(old))
		p.holds(changed + "," + servers("f"))
		p.destroy(next)
		p.holds(servers("f"))
	}
}
