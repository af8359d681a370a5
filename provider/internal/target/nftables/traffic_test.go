//go:build servers && linux

package nftables_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/targettest"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// underTraffic sends packets for as long as do runs, and requires their verdicts.
func underTraffic(t *testing.T, verdicts map[packet]string, do func()) {
	pr, done := newProber(t), make(chan struct{})
	var sent int
	var wrong []string
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		for {
			for p, want := range verdicts {
				if got := pr.verdict(p); got != want {
					wrong = append(wrong, fmt.Sprintf("%+v: %s", p, got))
				}
				sent++
			}
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	defer func() {
		close(done)
		<-finished
		t.Logf("%d packets", sent)
		require.Empty(t, wrong)
	}()
	do()
}

// guarded has rules whose order among each other decides no verdict, though each one's absence does.
func guarded() (list []string, verdicts map[packet]string) {
	verdicts = map[packet]string{udp("10.0.0.99", 53): "accept", udp("10.0.0.99", 54): "drop"}
	for i := range 6 {
		src := fmt.Sprint("10.0.0.", i+1)
		list, verdicts[udp(src, 53)] = append(list, "ip saddr "+src+" counter drop"), "drop"
	}
	return list, verdicts
}

func TestRealServerNoPacketSlipsThroughAReorder(t *testing.T) {
	w, rng := world(t, ""), rand.New(rand.NewPCG(7, 8))
	list, verdicts := guarded()
	spec := func() program.Spec {
		return rules(append(slices.Clone(list), "udp dport 53 accept", "meta l4proto udp drop")...)
	}
	w.Up(spec())
	underTraffic(t, verdicts, func() {
		for range 100 {
			for was := slices.Clone(list); slices.Equal(was, list); {
				rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			}
			require.NoError(t, w.Try(t.Context(), spec()))
			require.Equal(t, list, listed(t, input, "-s")[:len(list)])
		}
	})
}

// BenchmarkRealServerMove reports the time of one update as a multiple of one listing by nft.
func BenchmarkRealServerMove(b *testing.B) {
	load(b, emptyTable)
	w, values := stackOf(b, local, nil), make([]value.Object, 10_000)
	for i := range values {
		values[i] = commented(fmt.Sprintf("ip saddr 10.0.%d.%d/32 tcp dport ssh counter accept", i/256, i%256), fmt.Sprint("r", i))
	}
	require.NoError(b, w.Try(b.Context(), targettest.Owning(values...)))
	var listing, moving time.Duration
	for b.Loop() {
		values = append(values[1:], values[0])
		start := time.Now()
		run(b, "", "nft", "-j", "list chain "+input)
		listing += time.Since(start)
		require.Equal(b, 1, transactions(b, func() {
			start = time.Now()
			require.NoError(b, w.Try(b.Context(), targettest.Owning(values...)))
			moving += time.Since(start)
		}))
	}
	b.ReportMetric(float64(moving.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(moving.Seconds()/listing.Seconds(), "listings/op")
}
