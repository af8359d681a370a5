package engine_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// byMove describes a list that is never read or written.
type byMove struct{ target.Target }

func (byMove) Traits() target.Traits {
	return target.Traits{Order: target.Order{Ordering: target.ByMove}, Identity: target.Identity{UniqueNames: true, NameField: "name"}}
}

func (byMove) Normalize(v value.Object) (value.Object, []error) { return v, nil }

func (byMove) Name(v value.Object) string { return value.Text(v["name"]) }

// BenchmarkShuffle matches and plans a shuffle of items that are all owned. B/op
// is all that is allocated, and so bounds the peak.
func BenchmarkShuffle(b *testing.B) {
	for _, n := range []int{5_000, 50_000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			var t byMove
			var spec program.Spec
			var live []target.Item
			for i := range n {
				id := strconv.Itoa(i)
				v := func() value.Object {
					return value.Object{"name": "rule-" + id, "action": "accept", "port": float64(i), "from": []any{"lan", "dmz"}}
				}
				spec.Items = append(spec.Items, program.Item{Value: v()})
				live = append(live, target.Item{ID: id, UID: id, Name: "rule-" + id, Value: v()})
			}
			p, _ := program.Declare(t, spec)
			d := engine.Decide(p, engine.Situation{Live: live})
			records := ledger.Finished(d)
			rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { live[i], live[j] = live[j], live[i] })
			for b.Loop() {
				p, _ = program.Declare(t, spec)
				d = engine.Decide(p, engine.Situation{Live: live, Records: records})
			}
			require.Empty(b, d.Problems)
			require.Greater(b, d.Writes(), n*9/10)
		})
	}
}
