package collection_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func TestTheStateOfAFailedRunIsSmallAndStillOwns(t *testing.T) {
	for _, api := range []string{"move", "index"} {
		failed := func(t *testing.T) (*targettest.World, program.Spec) {
			h := harness(apis[api], "")
			plain, filler := h.Value, strings.Repeat("x", 900_000)
			h.Value = func(name string, rev int) value.Object { return value.Path{"body"}.With(plain(name, rev), name+filler) }
			w := targettest.NewWorld(t, h)
			w.Make("f")
			spec := w.Spec("A B C D E F")
			w.OnWrite(targettest.From(5, fake.Refusal))
			require.ErrorContains(t, w.Try(t.Context(), spec), fake.RefusalWords)
			w.Before(nil)
			require.Less(t, len(w.State.Records), 2000)
			return w, spec
		}
		t.Run(api+" destroyed", func(t *testing.T) {
			w, _ := failed(t)
			w.Destroy()
			w.Holds("f")
		})
		t.Run(api+" refreshed and finished", func(t *testing.T) {
			w, spec := failed(t)
			require.True(t, w.Refresh(spec))
			require.Equal(t, 1, w.Up(spec).Writes())
			require.NotContains(t, w.Plans[0], "adopt")
		})
	}
}

func TestFiftyThousandAbridgedRecordsFitInATrailer(t *testing.T) {
	m := match.NewModel(&memory{}, nil)
	records := make([]state.Record, value.MaxItems)
	for i := range records {
		name := "rule-" + strconv.Itoa(i)
		records[i] = state.Record{
			Key: state.Key{Key: name}, ID: strconv.Itoa(i), UID: state.Hash(name) + state.Hash(name+"+"), Rank: i,
			Value: value.Object{"name": name, "action": "accept", "srcintf": "lan", "dstintf": "wan", "srcaddr": "all", "dstaddr": "all", "service": "ALL"},
		}
	}
	require.Less(t, len(state.Pack(state.State{Records: ledger.Abridge(records, m)})), 8<<20)
}
