package impact

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
)

// generated returns a list of overlapping rules on five fields. As in real lists,
// the prefixes nest in a few networks, a few ports recur, and the wider rules tend
// to come last.
func generated(n int, r *rand.Rand) List {
	prefix := func(field string, wide bool) Cond {
		bits := oneOf(r, 16, 18, 20, 22, 24, 28, 32)
		if wide {
			bits = oneOf(r, 12, 12, 16, 16, 18, 20)
		}
		address := netip.AddrFrom4([4]byte{10, byte(r.IntN(4) * 16), byte(r.IntN(64) * 4), byte(r.IntN(16) * 16)})
		return InPrefix(field, netip.PrefixFrom(address, bits))
	}
	ports := func(field string) Cond {
		port := uint64(r.IntN(100) * 20)
		return oneOf(r, Equals(field, port), Equals(field, port), Between(field, port, port+uint64(r.IntN(200))), Between(field, 1024, 65535))
	}
	list := List{Fallback: drop}
	for i := range n {
		wide := r.IntN(5*n) < i
		conds := []Cond{prefix(Src, wide), prefix(Dst, r.IntN(5*n) < i), Equals(Protocol, oneOf[uint64](r, TCP, TCP, UDP)), ports(DstPort)}
		if r.IntN(4) == 0 {
			conds = append(conds, ports(SrcPort))
		}
		list.Rules = append(list.Rules, Decides(And(conds...), oneOf(r, accept, drop)))
	}
	return list
}

func moved(list List, moves int, r *rand.Rand) List {
	list.Rules = slices.Clone(list.Rules)
	for range moves {
		from := r.IntN(len(list.Rules))
		rule := list.Rules[from]
		list.Rules = slices.Delete(list.Rules, from, from+1)
		list.Rules = slices.Insert(list.Rules, r.IntN(len(list.Rules)+1), rule)
	}
	return list
}

func BenchmarkTenMovesAmong10000(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	before := generated(10_000, r)
	after := moved(before, 10, r)
	b.ReportAllocs()
	for b.Loop() {
		changes := Packets(nil).Compare(before, after)
		if len(changes) == 0 || slices.ContainsFunc(changes, func(c Change) bool { return c.Certainty != Certain }) {
			b.Fatal("the changes are not all certain, or there are none")
		}
		b.ReportMetric(float64(len(changes)), "changes")
	}
}

func BenchmarkDeadRulesAmong10000(b *testing.B) {
	list := generated(10_000, rand.New(rand.NewPCG(1, 1)))
	b.ReportAllocs()
	for b.Loop() {
		dead := Packets(nil).Dead(list)
		if len(dead) == 0 || slices.ContainsFunc(dead, func(s Shadow) bool { return s.NotDecided }) {
			b.Fatal("the dead rules are not all decided, or there are none")
		}
		b.ReportMetric(float64(len(dead)), "dead")
	}
}
