package collection_test

import (
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func TestAMoveByCopyThatWouldLoseARefIsRefused(t *testing.T) {
	w := targettest.NewWorld(t, harness(apis["copy"], ""))
	w.Make("a b")
	byID := program.Spec{Items: []program.Item{{Ref: &match.Ref{ID: w.Rows()[1].ID}}, {Ref: &match.Ref{ID: w.Rows()[0].ID}}}}
	require.ErrorContains(t, w.Try(t.Context(), byID), "refer to it by name")
	require.Zero(t, w.Take().Writes())

	w = targettest.NewWorld(t, harness(apis["copy, unique names"], ""))
	w.Make("a b")
	require.ErrorContains(t, w.Try(t.Context(), w.Spec("@b @a")), "a failure in between would lose it")
	require.Zero(t, w.Take().Writes())

	// An item of ours moves instead, where that gives the same list.
	w.Up(w.Spec("@b A"))
	w.Up(w.Spec("A @b"))
	w.Up(w.Spec("@b A"))
	w.Holds("a b A")
}

func TestARefThatIsCopiedBesideItsTwinSettles(t *testing.T) {
	w := targettest.NewWorld(t, harness(apis["copy by index"], ""))
	w.Up(w.Spec("B A C E"))
	w.Make("g g f")
	w.Up(w.Spec("A @g @f E C B"))
	w.Destroy()
	require.ElementsMatch(t, []string{"f", "g", "g"}, fake.Names(w.Rows()))
}
