package rest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const byPort = ", firstMatch: {verdictField: action, commentFields: [name, note, enabled], conditions: {port: number}, allows: [allow], fallback: allow}"

// denies makes rules of words such as "A:80" and "B:80-90".
func denies(list string, maxItems int) program.Spec {
	var values []value.Object
	for word := range strings.FieldsSeq(list) {
		name, port, _ := strings.Cut(word, ":")
		values = append(values, value.Object{"name": name, "port": port, "action": "deny"})
	}
	spec := targettest.Owning(values...)
	spec.MaxItems = maxItems
	return spec
}

func states(traffic fake.Traffic) (lists []string) {
	for _, rows := range traffic.States {
		lists = append(lists, strings.Join(fake.Names(rows), ""))
	}
	return lists
}

func TestAFullListIsRefusedBeforeAnyWrite(t *testing.T) {
	for _, c := range []struct{ description, list, fault string }{
		{ids, "B:2 C:3 D:4", "would hold 4 items during the update, and maxItems is 3"},
		{ids + byPort, "B:2 C:3 D:1-4", "would hold 4 items during the update, and maxItems is 3"},
		{ids, "A:1 B:2 C:3 D:4", "would hold 4 items, foreign ones included, and maxItems is 3"},
	} {
		w := world(t, restfake.API{Way: restfake.IDs, MaxItems: 3}, c.description)
		w.Up(denies("A:1", 3))
		w.Take()
		require.ErrorContains(t, w.Try(t.Context(), denies(c.list, 3)), c.fault)
		require.Zero(t, w.Take().Writes())
	}
}

func TestAFullListWhoseOrderDoesNotCountDeletesEarly(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.IDs, MaxItems: 3}, ids)
	w.Up(denies("A:1", 3))
	spec := denies("B:2 C:3 D:4", 3)
	spec.IgnoreOrder = true
	require.Equal(t, []string{"AB", "ABC", "BC", "BCD"}, states(w.Up(spec)))
}

func TestAListThatIsWrittenWholeNeedsNoSpareRoom(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Replace, MaxItems: 3}, replace)
	w.Make("f")
	w.Up(denies("A:1 B:2", 3))
	require.Equal(t, []string{"fCD"}, states(w.Up(denies("C:3 D:4", 3))))
	require.ErrorContains(t, w.Try(t.Context(), denies("C:3 D:4 E:5", 3)), "would hold 4 items")
}

func TestARefIsNeverDeletedBeforeItsCopyToMakeRoom(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Index}, index+byPort)
	for i, name := range []string{"a", "b"} {
		w.Add(value.Object{"name": name, "port": fmt.Sprint(i), "action": "deny"})
	}
	spec := w.Spec("@b @a")
	spec.MaxItems = 2
	require.ErrorContains(t, w.Try(t.Context(), spec), "maxItems is 2")
	require.Zero(t, w.Take().Writes())
}

func TestStrictSaysWhereItCannotCheckEdits(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.IDs}, ids)
	warnings := func(list string) []string {
		spec := denies(list, 0)
		spec.Strict = true
		w.Up(spec)
		return w.Warnings
	}
	require.Empty(t, warnings("A:1 B:2"))
	require.Contains(t, strings.Join(warnings("A:2 B:1"), "\n"), "strict cannot check edits here")
	require.Empty(t, warnings("A:3 B:1"), "one write has no window")
}
