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
// steps: matching, planning, the window check, the impact and the dead-rule check.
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
	objects := []fortiosfake.Object{fortiosfake.Interface("lan"), fortiosfake.Interface("wan")}
	for i := range 3000 {
		objects = append(objects,
			fortiosfake.Address(fmt.Sprint("net", i), fmt.Sprintf("10.%d.%d.0/24", i/256, i%256)),
			fortiosfake.Address(fmt.Sprint("host", i), fmt.Sprintf("172.16.%d.%d/32", i/256, i%256)))
	}
	for i := range 200 {
		objects = append(objects, fortiosfake.Service(fmt.Sprint("svc", i), fmt.Sprint(8000+i)), fortiosfake.Interface(fmt.Sprint("port", i)))
	}
	for _, table := range []struct {
		name, shape string
		objects     []fortiosfake.Object
	}{
		{"varied", "varied", objects},
		{"dense", "dense", objects},
		// With no object to read, every name is a condition that is not understood, which is the hardest case.
		{"unread", "dense", nil},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		some := func(kind string, of, most int) (list []any) {
			for range 1 + rng.IntN(most) {
				list = append(list, fmt.Sprint(kind, rng.IntN(of)))
			}
			return list
		}
		random := func(i int) object {
			return policy(fmt.Sprint("R", i), shapes[table.shape](some), object{"action": pick(rng, "accept", "deny")})
		}
		list := opener(b, fortiosfake.Start(b, fortiosfake.Options{Objects: table.objects}))()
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
		first := declare(old, false)
		snapshot, err := list.List(b.Context(), target.Query{Declared: first.Values(), Objects: true})
		require.NoError(b, err)
		settled := engine.Decide(first, engine.Situation{Live: live, Effort: engine.SkipShadows})
		situation := engine.Situation{Live: live, Snapshot: snapshot, Records: ledger.Finished(settled)}

		for _, c := range []struct {
			name   string
			edits  int
			strict bool
		}{{"moves", 0, false}, {"edits", steps, false}, {"edits-strict", steps, true}} {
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
			b.Run(table.name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					d := engine.Decide(p, situation)
					require.Empty(b, d.Problems)
					require.NotEmpty(b, (report.Policy{}).Of(d).Impact(""))
					require.GreaterOrEqual(b, d.Writes(), steps-1)
					b.ReportMetric(float64(d.Writes()), "steps")
					b.ReportMetric(float64(len(targettest.Previewed{Plan: d}.Unsafe())), "windows")
					undecided := slices.DeleteFunc(slices.Clone(d.Findings), func(f engine.Finding) bool { return f.Kind != engine.Shadow || len(f.Covering.By) > 0 })
					b.ReportMetric(float64(len(undecided)), "undecided")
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
		reply := body
		switch query := r.URL.Query(); {
		case query.Has("format"):
			reply = `{"status":"success","results":[]}`
		case query.Get("action") == "default":
			reply = `{"status":"success","results":{}}`
		}
		targettest.Reply(http.StatusOK, reply)(w, r)
	})
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		items, err := targettest.Items(b, list)
		require.NoError(b, err)
		require.Len(b, items, len(rows))
	}
}
