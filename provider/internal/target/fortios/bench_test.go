package fortios_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/ledger"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/fortios/fortiosfake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// BenchmarkChecks times a whole decision on 10,000 owned policies that takes 100
// steps: matching, planning, the window check and the dead-rule check.
func BenchmarkChecks(b *testing.B) {
	const size, steps = 10_000, 100
	shapes := map[string]func(some func(kind string, of, most int) []any) object{
		// Many zones and objects, and some wildcards in every field.
		"varied": func(some func(string, int, int) []any) object {
			wild := func(all, kind string, of, most int) []any {
				if some("", 10, 1)[0] == "0" {
					return names(all)
				}
				return some(kind, of, most)
			}
			return object{
				"srcintf": wild("any", "port", 24, 1), "dstintf": wild("any", "port", 24, 1),
				"srcaddr": wild("all", "net", 3000, 4), "dstaddr": wild("all", "host", 3000, 4), "service": wild("ALL", "svc", 200, 3),
			}
		},
		// One pair of interfaces and few objects, so that every row may meet every other.
		"dense": func(some func(string, int, int) []any) object {
			return object{"srcaddr": some("net", 40, 4), "dstaddr": some("host", 40, 4), "service": some("svc", 20, 3)}
		},
	}
	for _, shape := range []string{"varied", "dense"} {
		rng := rand.New(rand.NewPCG(1, 2))
		some := func(kind string, of, most int) (list []any) {
			for range 1 + rng.IntN(most) {
				list = append(list, fmt.Sprint(kind, rng.IntN(of)))
			}
			return list
		}
		random := func(i int) object {
			return policy(fmt.Sprint("R", i), shapes[shape](some), object{"action": pick(rng, "accept", "deny")})
		}
		list := opener(b, fortiosfake.Start(b, fortiosfake.Options{}))()
		_, err := list.List(b.Context(), target.Query{})
		require.NoError(b, err)
		old, live := make([]object, size), make([]target.Item, size)
		for i := range old {
			old[i] = random(i)
			v, _ := list.Normalize(with(old[i], object{"policyid": float64(i + 1), "match-vip": "enable"}))
			live[i] = target.Item{ID: fmt.Sprint(i + 1), UID: fmt.Sprint(i), Name: list.Name(v), Value: v}
		}
		declare := func(values []object, strict bool) *program.Program {
			spec := targettest.Owning(values...)
			spec.Strict = strict
			p, faults := program.Declare(list, spec)
			require.Empty(b, faults)
			return p
		}
		settled := engine.Decide(declare(old, false), engine.Situation{Live: live})
		situation := engine.Situation{Live: live, Records: ledger.Finished(settled)}

		for _, c := range []struct {
			name   string
			edits  int
			strict bool
		}{{"moves", 0, false}, {"mixed", steps / 2, false}, {"edits", steps, false}, {"edits-strict", steps, true}} {
			next := slices.Clone(old)
			for n, at := range rng.Perm(size)[:steps] {
				if n < c.edits {
					next[at] = random(at)
				} else {
					moved := next[at]
					next = slices.Insert(slices.Delete(next, at, at+1), rng.IntN(size), moved)
				}
			}
			p := declare(next, c.strict)
			b.Run(shape+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					d := engine.Decide(p, situation)
					require.Empty(b, d.Problems)
					require.NotEmpty(b, (report.Policy{}).Of(d).Warnings())
					require.GreaterOrEqual(b, d.Writes(), steps-1)
					b.ReportMetric(float64(d.Writes()), "steps")
					b.ReportMetric(float64(len(targettest.Previewed{Plan: d}.Unsafe())), "windows")
				}
			})
		}
	}
}

// BenchmarkList reads 10,000 policies with all their defaults over loopback.
func BenchmarkList(b *testing.B) {
	d := fortiosfake.Start(b, fortiosfake.Options{})
	d.Add(policy("A"))
	rows := make([]any, 10_000)
	for i := range rows {
		rows[i] = with(d.Rows()[0].Value, object{"policyid": float64(i + 1)})
	}
	body := value.Canonical(object{"status": "success", "results": rows})
	list, _ := scripted(b, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("format") {
			targettest.Reply(http.StatusOK, `{"status":"success","results":[]}`)(w, r)
		} else {
			targettest.Reply(http.StatusOK, body)(w, r)
		}
	})
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		items, err := targettest.Items(b, list)
		require.NoError(b, err)
		require.Len(b, items, len(rows))
	}
}
