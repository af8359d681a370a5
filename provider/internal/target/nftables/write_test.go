package nftables

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// play carries out a batch as the kernel does, on rules that are "handle text".
func play(t *testing.T, rules []string, commands []string) []string {
	for _, command := range commands {
		verb, rest, _ := strings.Cut(command, " rule inet t c ")
		words := strings.Fields(rest)
		if words[0] != "handle" {
			rules = append(rules, "new "+rest)
			continue
		}
		at := slices.IndexFunc(rules, func(r string) bool { return strings.HasPrefix(r, words[1]+" ") })
		require.GreaterOrEqual(t, at, 0, command)
		switch verb {
		case "insert":
			rules = slices.Insert(rules, at, "new "+words[2])
		case "add":
			rules = slices.Insert(rules, at+1, "new "+words[2])
		case "replace":
			rules[at] = words[1] + " " + words[2]
		default:
			rules = slices.Delete(rules, at, at+1)
		}
	}
	return rules
}

func TestABatchTouchesOnlyWhatChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var live []*rule
		var items []target.Item
		var rows, placed []target.Row
		before := []string{}
		for i := range rng.IntN(7) {
			handle := strconv.Itoa(i + 1)
			live, items = append(live, &rule{Handle: uint64(i + 1)}), append(items, target.Item{Value: valueOf("r"+handle, "")})
			before = append(before, handle+" r"+handle)
			row := target.Row{From: i, Moved: rng.IntN(4) == 0}
			if rng.IntN(4) == 0 {
				row.Value = valueOf("edited"+handle, "")
			}
			if row.Moved {
				placed = append(placed, row)
			} else if rng.IntN(4) > 0 {
				rows = append(rows, row)
			}
		}
		for i := range rng.IntN(3) {
			placed = append(placed, target.Row{From: -1, Value: valueOf("n"+strconv.Itoa(i), "")})
		}
		for _, row := range placed {
			rows = slices.Insert(rows, rng.IntN(len(rows)+1), row)
		}
		want := []string{}
		for _, row := range rows {
			handle, text := strconv.Itoa(row.From+1), textOf(row.Value)
			if text == "" {
				text = "r" + handle
			}
			if row.From < 0 || row.Moved {
				handle = "new"
			}
			want = append(want, handle+" "+text)
		}
		require.Equal(t, want, play(t, before, newBatch(Spec{Family: "inet", Table: "t", Chain: "c"}, live, items, rows).commands))
	}
}

func TestARuleTakesItsCountsAlong(t *testing.T) {
	const statements = `[{"counter": "named"}, {"counter": {"packets": 2, "bytes": 18446744073709551615}}, {"quota": {"used": 3, "used_unit": "kbytes"}}]`
	const counted = "counter packets 2 bytes 18446744073709551615"
	for text, want := range map[string]string{
		"counter accept":                                 counted + " accept",
		"counter packets 0 bytes 0 accept":               counted + " accept",
		`counter name "x" log prefix " counter" counter`: `counter name "x" log prefix " counter" ` + counted,
		"ip saddr { 10.0.0.1 counter } counter":          "ip saddr { 10.0.0.1 counter } " + counted,
		"iifname counter-a counter":                      "iifname counter-a " + counted,
		"quota over 5 mbytes used 1 bytes drop":          "quota over 5 mbytes used 3 kbytes drop",
	} {
		require.Equal(t, want, strings.Join(strings.Fields(withCounts(text, []byte(statements))), " "))
	}
}

func TestHandlesAreCheckedBeforeTheyAreUsed(t *testing.T) {
	const first, second = `{"table": {"handle": 1}}`, `{"table": {"handle": 2}}`
	counted := func(n, verdict string) string {
		return `{"rule": {"chain": "c", "handle": 2, "expr": [{"counter": {"packets": ` + n + `, "bytes": 0}}, {"` + verdict + `": null}]}}`
	}
	planned := tableOf(t, first, chainEntry, counted("0", "drop"))
	_, err := stillThere(planned, tableOf(t, first, chainEntry, `{"rule": {"chain": "c", "handle": 3}}`, counted("9", "drop")), "c")
	require.NoError(t, err)
	for _, now := range []*table{
		tableOf(t, second, chainEntry, counted("0", "drop")), tableOf(t, first, chainEntry, counted("0", "accept")), tableOf(t, first, chainEntry),
	} {
		_, err := stillThere(planned, now, "c")
		require.ErrorIs(t, err, target.ErrStale)
	}
}
