package rest_test

import (
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func serverOf(w *targettest.World) *fake.Server { return w.Backend.(*fake.Server) }

func TestAnIgnoredFieldStaysWithItsElement(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.IDs}, ids)
	up := func(users ...any) {
		spec := targettest.Owning(value.Object{"name": "A", "users": users})
		spec.IgnoreFields = []string{"users[*].hash"}
		w.Up(spec)
	}
	up(value.Object{"name": "alice", "hash": "a"}, value.Object{"name": "bob", "hash": "b"})
	up(value.Object{"name": "bob"})
	require.Equal(t, []any{value.Object{"name": "bob", "hash": "b"}}, w.Rows()[0].Value["users"])
}

func TestAFieldThatAMergingServerKeepsFailsTheUpdate(t *testing.T) {
	before, after := targettest.Owning(value.Object{"name": "A", "sport": 22.0}), targettest.Owning(value.Object{"name": "A", "dport": 22.0})
	for way, description := range map[restfake.Way]string{restfake.IDs: ids, restfake.Index: index, restfake.Priority: priority} {
		w := world(t, restfake.API{Way: way, MergesEdits: true}, description)
		w.Up(before)
		for range 2 {
			require.ErrorContains(t, w.Try(t.Context(), after), "sport")
			require.True(t, w.Refresh(after))
		}

		w = world(t, restfake.API{Way: way}, description)
		w.Up(before)
		require.Equal(t, 1, w.Up(after).Writes())
	}
}

func TestAFieldThatWasAtItsDefaultMayLeaveTheProgram(t *testing.T) {
	for way, description := range map[restfake.Way]string{restfake.IDs: ids + ", fieldDefaults: {enabled: true}", restfake.Replace: replace} {
		w := world(t, restfake.API{Way: way}, description)
		w.Up(targettest.Owning(value.Object{"name": "A", "enabled": true}))
		w.Up(targettest.Owning(value.Object{"name": "A"}))
	}
}

func TestMembersOfASetThatTheServerAddsToSettle(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.IDs}, ids+", setFields: [teams]")
	serverOf(w).Respell(fake.Respelling{Field: "teams", Stored: func(sent any) any {
		return value.Path{"*"}.Map(sent, func(team any) any {
			links := map[any]string{"dev": "/teams/9", "ops": "/teams/1"}
			return value.Path{"href"}.Set(team, links[value.Path{"id"}.Get(team)])
		})
	}})
	spec := targettest.Owning(value.Object{"name": "A", "teams": []any{value.Object{"id": "dev"}, value.Object{"id": "ops"}}})
	require.Equal(t, 1, w.Up(spec).Writes())
	require.False(t, w.Refresh(spec))
}

func TestAForeignRowWithoutANumberStopsNothing(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Priority}, priority)
	w.Make("f")
	w.Up(w.Spec("A B"))
	w.Make("g")
	delete(w.Rows()[3].Value, "properties")
	require.False(t, w.Refresh(w.Spec("A B")))
	w.Up(w.Spec("B A C"))
	require.Equal(t, []string{"f", "B", "A", "C", "g"}, fake.Names(w.Rows()))
	w.Destroy()
	require.Equal(t, []string{"f", "g"}, fake.Names(w.Rows()))
	require.Nil(t, w.Rows()[1].Value["properties"])
}

func TestOurRowThatLostItsNumberGetsOneAgain(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Priority}, priority)
	w.Up(w.Spec("A B"))
	delete(w.Rows()[1].Value["properties"].(value.Object), "priority")
	require.Equal(t, 1, w.Up(w.Spec("A B")).Writes())
	w.Holds("A B")
	require.NotContains(t, priorities(w), nil)
}

func TestARowWithoutANumberKeepsItsPlace(t *testing.T) {
	const rows = `[{"id": "a"}, {"id": "c", "n": 2}, {"id": "d"}, {"id": "b", "n": 1}]`
	server := newStub(t, answering(rows))
	var order string
	for _, item := range listed(t, server.open("ordering: position, idField: id, orderField: n")) {
		order += item.ID
	}
	require.Equal(t, "abcd", order)

	list := server.open("ordering: replace, orderField: n")
	_, err := list.Write(t.Context(), read(t, list), target.Step{Op: target.Commit, List: []target.Row{{From: 0}, {From: 2}, {From: 3}}})
	require.NoError(t, err)
	require.Equal(t, []string{`PUT /rules [{"id":"a"},{"id":"c","n":1},{"id":"d"}]`}, server.writes())
}

func TestAMisspeltOrderFieldStopsTheFirstWrite(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Priority}, common+"ordering: priority, idField: name, orderField: prio, priorityRange: {min: 1, max: 9}")
	w.Make("f g")
	spec := w.Spec("A")
	spec.Placement = &program.Placement{Position: plan.First}
	require.ErrorContains(t, w.Try(t.Context(), spec), "target.rest.orderField: no item of the reply has a number there")
	require.Zero(t, w.Take().Writes())
}

func TestALockedListIsWaitedFor(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.IDs}, ids)
	w.Before(fake.OnWrite(func(write int) fake.Fault {
		if write%4 != 0 {
			return fake.Locked
		}
		return fake.None
	}))
	w.Up(w.Spec("A B C"))
	w.Holds("A B C")
}
