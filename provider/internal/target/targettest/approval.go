package targettest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// approval holds updates to the file of one preview.
func approval(t *testing.T, h Harness) {
	const before, after = "A B C D", "E D' C F B'"
	start := func(t *testing.T) (*World, string) {
		w, dir := NewWorld(t, h), t.TempDir()
		w.Up(w.Spec(before))
		_, err := w.withSetting("planDir", dir, w.Spec(after)).Preview(t.Context(), w.State, &Said{})
		require.NoError(t, err)
		w.Take()
		return w, dir
	}
	t.Run("no other change passes", func(t *testing.T) {
		w, dir := start(t)
		for _, other := range []string{"E D' C F B' G", "E D' F B'"} {
			require.ErrorContains(t, w.tryApproved(dir, other), "not in the approved plan", other)
		}
		require.Zero(t, w.Take().Writes())
	})
	t.Run("it is finished after a failure at any write", func(t *testing.T) {
		for stop, failed := 0, true; failed; stop++ {
			w, dir := start(t)
			w.Before(fake.OnWrite(func(write int) fake.Fault {
				if write >= stop {
					return fake.Refusal
				}
				return fake.None
			}))
			failed = w.tryApproved(dir, after) != nil
			w.Before(nil)
			require.NoError(t, w.tryApproved(dir, after), "after write %d", stop)
			w.Holds(after)
		}
	})
}

func (w *World) withSetting(name, text string, spec program.Spec) *collection.Collection {
	run := NewRun()
	require.NoError(w.t, run.Configure(collection.Value{Value: value.Object{name: text}}))
	c := run.Declare(collection.Owner{ID: "list", Name: "list"}, w.open(), spec)
	require.NoError(w.t, c.Check())
	return c
}

func (w *World) tryApproved(dir, list string) error {
	outcome, err := w.withSetting("approvedPlanDir", dir, w.Spec(list)).Apply(w.t.Context(), w.State, &Said{})
	if err == nil || outcome.Changed {
		w.State = outcome.State
	}
	return err
}
