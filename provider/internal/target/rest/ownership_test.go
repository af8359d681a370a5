package rest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/rest/restfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// served is a world on restfake, and the server behind it.
func served(t *testing.T, api restfake.API, description string) (*targettest.World, *fake.Server) {
	w := targettest.NewWorld(t, harness(api, description))
	return w, w.Backend.(*fake.Server)
}

func byCopy(t *testing.T) *targettest.World {
	w, _ := served(t, restfake.API{Way: restfake.Index}, index)
	return w
}

// goneAfter makes the reply to one write get lost, and every later request fail.
func goneAfter(w *targettest.World, write int) {
	seen := 0
	w.Before(func(call fake.Call) fake.Fault {
		if seen > write {
			return fake.Dropped
		}
		if call == fake.Write {
			seen++
			return targettest.At(write, fake.LostReply)(seen - 1)
		}
		return fake.None
	})
}

func TestAForeignItemThatMovesByCopyIsNeverLost(t *testing.T) {
	sorted := program.Spec{SortBy: &program.SortBy{Field: "name", Descending: true, IncludeForeign: true}}
	for name, spec := range map[string]program.Spec{"refs": byCopy(t).Spec("@b @a"), "sorted": sorted} {
		for write := range 2 {
			stopped := func(t *testing.T) *targettest.World {
				w := byCopy(t)
				w.Make("a b")
				goneAfter(w, write)
				require.Error(t, w.Try(t.Context(), spec))
				w.Before(nil)
				require.NotContains(t, w.State.Records, "properties", "state holds no foreign content")
				return w
			}
			t.Run(fmt.Sprint(name, " write ", write, " then destroy"), func(t *testing.T) {
				w := stopped(t)
				w.Destroy()
				require.ElementsMatch(t, []string{"a", "b"}, fake.Names(w.Rows()))
			})
			t.Run(fmt.Sprint(name, " write ", write, " then up"), func(t *testing.T) {
				w := stopped(t)
				w.Up(spec)
				w.Destroy()
				w.Holds("b a")
			})
			t.Run(fmt.Sprint(name, " write ", write, " reply lost"), func(t *testing.T) {
				w := byCopy(t)
				w.Make("a b")
				w.OnWrite(targettest.At(write, fake.LostReply))
				w.Up(spec)
				w.Destroy()
				w.Holds("b a")
			})
		}
	}
}

func TestAFailedRunStoresForeignContentOnlyAsASecretHash(t *testing.T) {
	w := byCopy(t)
	w.Make("hunter2")
	goneAfter(w, 0)
	require.Error(t, w.Try(t.Context(), w.Spec("A B")))
	require.NotContains(t, w.State.Records, "hunter2")
	require.True(t, w.State.Secret)
}

func TestACreateThatIsListedLateIsSentOnce(t *testing.T) {
	w, server := served(t, restfake.API{Way: restfake.Anchor}, anchor)
	server.LagListings(5)
	require.Equal(t, 1, w.Up(w.Spec("A")).Writes())

	server.LagListings(1000)
	w.Take()
	require.ErrorContains(t, w.Try(t.Context(), w.Spec("A B")), "limit of 30 seconds")
	require.Equal(t, 1, w.Take().Writes())
	w.Holds("A B")
	require.Equal(t, w.Rows()[1].ID, w.Records()[1].ID)
}

func TestACreateThatLandsAfterItWasSentAgainIsRemoved(t *testing.T) {
	for _, kind := range []struct {
		api         restfake.API
		description string
	}{{restfake.API{Way: restfake.Anchor}, anchor}, {restfake.API{Way: restfake.Index}, index}} {
		twinned := func() *targettest.World {
			w, server := served(t, kind.api, kind.description)
			server.DelayWrites(1000)
			w.OnWrite(targettest.At(0, fake.LandsLate))
			w.Up(w.Spec("A"))
			server.LandLateWrites()
			w.Holds("A A")
			return w
		}
		w := twinned()
		require.True(t, w.Refresh(w.Spec("A")))
		w.Up(w.Spec("A"))
		w.Holds("A")
		// It is remembered no longer than that, so a copy by hand is foreign again.
		w.Make("A")
		w.Destroy()
		w.Holds("A")

		w = twinned()
		w.Destroy()
		w.Holds("")
	}
}

func TestAServerMayRespellAField(t *testing.T) {
	respellings := []fake.Respelling{fake.LowerCase("protocol"), fake.NumberAsText("port"), fake.ShortAddress("src"), fake.NoLastNewline("note")}
	rule := func(name, protocol string) value.Object {
		return value.Object{"name": name, "protocol": protocol, "port": 22.0, "src": "::0/0", "note": "hi\n"}
	}
	for name, kind := range map[string]struct {
		way         restfake.Way
		description string
	}{
		"ids":       {restfake.Anchor, anchor},
		"immutable": {restfake.Anchor, anchor + ", immutableFields: [protocol]"},
		"no ids":    {restfake.Index, index},
		"replace":   {restfake.Replace, replace},
		"nameless":  {restfake.Replace, "pointer: /data, serverFields: [created, enabled], ordering: replace"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server := served(t, restfake.API{Way: kind.way}, kind.description)
			server.Respell(respellings...)
			spec := targettest.Owning(rule("A", "TCP"))
			require.Equal(t, 1, w.Up(spec).Writes())
			require.Len(t, w.Warnings, 1)
			require.Contains(t, w.Warnings[0], `protocol was sent as "TCP" and is stored as "tcp"`)
			require.Contains(t, w.Warnings[0], `src was sent as "::0/0" and is stored as "::/0"`)
			require.False(t, w.Refresh(spec))
			require.Zero(t, w.Up(spec).Writes())
			require.Empty(t, w.Warnings)

			w.Up(targettest.Owning(rule("B", "UDP"), rule("A", "UDP")))
			require.Equal(t, []string{"B", "A"}, fake.Names(w.Rows()))
			w.Destroy()
			require.Empty(t, w.Rows())
		})
	}
}

func TestAdoptionNeedsTheExactSpelling(t *testing.T) {
	w, _ := served(t, restfake.API{Way: restfake.Anchor}, anchor)
	w.Add(value.Object{"name": "A", "protocol": "tcp"})
	require.ErrorContains(t, w.Try(t.Context(), targettest.Owning(value.Object{"name": "A", "protocol": "TCP"})), "set adopt")
}

func TestAnyOtherStoredFormStopsTheRunWithOneCopy(t *testing.T) {
	for name, description := range map[string]string{"editable": anchor, "immutable": anchor + ", immutableFields: [protocol]"} {
		t.Run(name, func(t *testing.T) {
			w, server := served(t, restfake.API{Way: restfake.Anchor}, description)
			server.Respell(fake.Respelling{Field: "protocol", Stored: func(any) any { return "6" }})
			for range 2 {
				err := w.Try(t.Context(), targettest.Owning(value.Object{"name": "A", "protocol": "tcp"}))
				require.ErrorContains(t, err, `protocol was sent as "tcp" and is stored as "6"`)
				require.Len(t, w.Rows(), 1)
			}
			w.Destroy()
			require.Empty(t, w.Rows())
		})
	}
}

func TestALargeNumberThatTheServerAddsIsKeptExactly(t *testing.T) {
	w, server := served(t, restfake.API{Way: restfake.Index}, `pointer: /data, serverFields: [created, enabled, note], ordering: position, create: {method: PUT, url: "{url}/{position}"}, append: {}`)
	server.Respell(fake.Nanoseconds("at"))
	for range 3 {
		require.ErrorContains(t, w.Try(t.Context(), w.Spec("A")), "serverFields")
		require.Len(t, w.Rows(), 1)
	}
	w.Destroy()
	require.Empty(t, w.Rows())
}

func TestTheWholeOrderIsWrittenFromAFreshRead(t *testing.T) {
	w, _ := served(t, restfake.API{Way: restfake.IDs}, ids)
	w.Make("f g")
	w.Up(w.Spec("A"))
	w.OnWrite(func(write int) fake.Fault {
		if write == 0 {
			w.Arrange("g f A") // another stack, while our create is on its way
		}
		return fake.None
	})
	w.Up(w.Spec("B A"))
	w.Holds("g f B A")
}

func TestAFullListNamesTheInputForItsLimit(t *testing.T) {
	w, _ := served(t, restfake.API{Way: restfake.Anchor, MaxItems: 3}, anchor)
	w.Up(w.Spec("A"))
	err := w.Try(t.Context(), w.Spec("B C D"))
	require.ErrorContains(t, err, "maxItems")
	require.NotContains(t, err.Error(), "finishes the job")
}
