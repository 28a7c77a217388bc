package measure

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkSoak keeps keys for a fifth of the run. That is the default at ten
// minutes, and lets a shorter run level off too.
func BenchmarkSoak(b *testing.B) {
	retention := []string{"--key-retention", max(soakTime/5, time.Second).String()}
	b.Run("Stores", func(b *testing.B) {
		begin(b)
		atMost("peak memory of the service", soak(b, startLedger(b, startPostgres(b), retention...)), 200, " MB")
	})
	b.Run("Embedded", func(b *testing.B) {
		begin(b)
		say("=> peak memory: %.0f MB", soak(b, startEmbedded(b, retention...)))
	})
}

// soak gives half of the connections to each ack, since only the journal ack
// can build up a backlog. It prints the peaks of each tenth of the run.
func soak(b *testing.B, s *stack) (peakMB float64) {
	const tenths, looks = 10, 30
	var loads []*load
	var acknowledged [2]atomic.Int64
	var runs errgroup.Group
	for _, ack := range []ledger.Ack{ledger.AckDatabase, ledger.AckJournal} {
		loads = append(loads, s.load(b, string(ack), bench.Options{Ack: ack, Connections: singleConnections / 2, Keys: bench.OrderedKeys}))
	}
	reports := make([]bench.Report, len(loads))
	for i, l := range loads {
		runs.Go(func() (err error) {
			reports[i], err = l.generator.Run(b.Context(), soakTime, func(p bench.Progress) { acknowledged[i].Store(p.Acknowledged) })
			return err
		})
	}

	var service, redis, backlog [tenths]float64
	var before int64
	start := time.Now()
	say("%8s %12s %12s %10s %10s", "until", "per second", "service MB", "Redis MB", "backlog")
	for i := range tenths {
		end := soakTime * time.Duration(i+1) / tenths
		for looked := false; !looked || time.Since(start) < end; looked = true {
			time.Sleep(min(soakTime/tenths/looks, end-time.Since(start)))
			service[i] = max(service[i], megabytes(s.service.PID(), resident))
			redis[i] = max(redis[i], s.redisMB(b))
			backlog[i] = max(backlog[i], float64(s.backlog(b)))
		}
		now := acknowledged[0].Load() + acknowledged[1].Load()
		say("%8s %12.0f %12.0f %10.0f %10.0f", end.String(), float64(now-before)/(soakTime/tenths).Seconds(), service[i], redis[i], backlog[i])
		before = now
	}
	testbed.Must(b, runs.Wait())
	s.drain(b)
	for i, l := range loads {
		l.check(b)
		say("%s: %d debits, %.0f/s, %d 503s, %v", l.name, reports[i].Acknowledged, reports[i].Throughput, reports[i].Unavailable, reports[i].Latency)
	}
	say("=> peak in the first half, then in the second: service %.0f, %.0f MB; Redis %.0f, %.0f MB; backlog %.0f, %.0f",
		slices.Max(service[:5]), slices.Max(service[5:]), slices.Max(redis[:5]), slices.Max(redis[5:]), slices.Max(backlog[:5]), slices.Max(backlog[5:]))
	return megabytes(s.service.PID(), peakResident)
}
