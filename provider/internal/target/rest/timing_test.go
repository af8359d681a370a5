package rest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
)

func TestAFullListMakesRoomWhereThatOpensNoWindow(t *testing.T) {
	for way, description := range map[restfake.Way]string{restfake.IDs: ids, restfake.Anchor: anchor, restfake.Index: index, restfake.Priority: priority} {
		w := world(t, restfake.API{Way: way, MaxItems: 3}, description+byPort)
		w.Up(denies("A:1", 3))
		require.Equal(t, []string{"AB", "ABC", "BC", "BCD"}, members(w.Up(denies("B:2 C:3 D:4", 3))), way)

		// D would be the first to go, but it holds port 4 shut until F is there.
		require.Equal(t, []string{"BD", "BDE", "DE", "DEF", "EF"}, members(w.Up(denies("E:5 F:4-6", 3))), way)
	}
}

func TestCreatesGoAheadOfAnEditUnlessThatOpensAWindow(t *testing.T) {
	update := func(port string) []string {
		w := world(t, restfake.API{Way: restfake.Anchor}, anchor+strings.Replace(byPort, "fallback: allow", "fallback: deny", 1))
		w.Make("f")
		w.Change(func(rows []fake.Row) []fake.Row {
			return withField(withField(rows, "f", "port", "9"), "f", "action", "deny")
		})
		up := func(list string) fake.Traffic {
			spec := denies(list, 0)
			if len(spec.Items) > 1 {
				spec.Items[2].Value["action"] = "allow"
			}
			spec.Placement = &program.Placement{Position: plan.First}
			return w.Up(spec)
		}
		up("B:2")
		return states(up("A:1 B:2-3 C:" + port))
	}
	require.Equal(t, []string{"BfA", "BfAC", "ABfC", "ABfC", "ABCf"}, update("5"))
	// Made before B is widened, C would let port 3 through, which both lists deny.
	require.Equal(t, []string{"BfA", "ABf", "ABf", "ABfC", "ABCf"}, update("3-5"))
}

// members is states without regard to order, which depends on where creates land.
func members(traffic fake.Traffic) (lists []string) {
	for _, rows := range traffic.States {
		lists = append(lists, strings.Join(slices.Sorted(slices.Values(fake.Names(rows))), ""))
	}
	return lists
}
