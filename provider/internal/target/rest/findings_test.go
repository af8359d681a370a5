package rest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/collection"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/runfile"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
)

func TestWhichMovesAreReverts(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Anchor}, anchor)
	w.Make("f")
	spec := w.Spec("A B")
	spec.Placement = &program.Placement{Position: plan.After, Anchor: &match.Ref{Name: "f"}, Directly: true}
	w.Up(spec)
	w.Make("g")
	isRevert := func(live string, spec program.Spec) bool {
		w.Arrange(live)
		return strings.Contains(strings.Join(w.Preview(spec).Warnings(), "\n"), "revert: ")
	}
	assert.True(t, isRevert("f B A g", spec))
	assert.True(t, isRevert("A f B g", spec))
	assert.False(t, isRevert("f A g B", spec))
	assert.False(t, isRevert("f A B g", w.Spec("B A")))

	w.Take()
	w.Before(fake.OnWrite(func(write int) fake.Fault {
		if write > 0 {
			return fake.Refusal
		}
		return fake.None
	}))
	require.Error(t, w.Try(t.Context(), w.Spec("@g B A @f")))
	assert.False(t, isRevert("f B A g", spec), "the failed run may have done that")
}

func TestACopyThatAKilledRunLeftIsADuplicate(t *testing.T) {
	w := world(t, restfake.API{Way: restfake.Anchor}, anchor)
	w.Up(w.Spec("A B"))
	w.Make("A")
	w.Up(w.Spec("B A"))
	require.Len(t, w.Warnings, 1)
	assert.Regexp(t, `^duplicate: .*"A" is also id `, w.Warnings[0])
}

func TestAListThatThePreviewShowedUnchangedLosesNoForeignItem(t *testing.T) {
	h := harness(restfake.API{Way: restfake.Anchor}, anchor)
	backend, open := h.Start(t)
	_, openOther := h.Start(t)
	var command runfile.Memory
	load := func(run *collection.Provider, name string, list target.Target) *collection.Collection {
		c := run.Declare(collection.Owner{ID: name}, list, program.Spec{Authoritative: true})
		require.NoError(t, c.Check())
		return c
	}
	preview := collection.NewProvider(collection.Options{Run: command.Join("preview"), Second: time.Microsecond})
	load(preview, "unchanged", open())
	_, err := load(preview, "other", openOther()).Preview(t.Context(), collection.State{}, &targettest.Said{})
	require.NoError(t, err)

	backend.Add(h.Value("late", 0))
	update := collection.NewProvider(collection.Options{Run: command.Join("update"), Second: time.Microsecond})
	_, err = load(update, "unchanged", open()).Apply(t.Context(), collection.State{}, &targettest.Said{})
	require.ErrorContains(t, err, `did not name, since it came later: "late"`)
	require.Len(t, backend.Rows(), 1)
}
