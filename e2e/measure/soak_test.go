package measure

import (
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// A soak runs only this tree, with its default retention of keys. Its targets are in megabytes.

// singlesUnderEachAck gives half of the connections to each ack, since only the journal ack can
// build up a backlog.
var singlesUnderEachAck = []bench.Options{
	{Ack: ledger.AckDatabase, Connections: singleConnections / 2},
	{Ack: ledger.AckJournal, Connections: singleConnections / 2},
}

func (c comparison) soakSingles(b *testing.B) []score {
	return c.soak(b, singlesUnderEachAck...)
}

func (c comparison) soakBatches(b *testing.B) []score {
	return c.soak(b, debit.options(batchSize))
}

func (c comparison) soak(b *testing.B, options ...bench.Options) []score {
	s := startLedger(b, c.postgres, flagsFor(options...)...)
	defer s.discard(b)
	s.soak(b, options)
	redisMemory := target{floor: 200, aim: 50, less: true, absolute: true}
	return []score{
		{what: "Redis MB", figures: []float64{s.redisMB(b, "used_memory_peak")}, target: redisMemory},
		{what: "service MB", figures: []float64{megabytes(s.service.PID(), peakResident)}, target: serviceMemory},
	}
}

func soakEmbedded(b *testing.B) []score {
	s := startEmbedded(b)
	s.soak(b, singlesUnderEachAck)
	return []score{{what: "service MB", figures: []float64{megabytes(s.service.PID(), peakResident)}}}
}

// soak runs the loads side by side for soakTime, and checks them.
func (s *stack) soak(b *testing.B, options []bench.Options) {
	var loads []*load
	for _, o := range options {
		o.Keys = bench.OrderedKeys
		loads = append(loads, s.load(b, "soak", o))
	}
	var acknowledged atomic.Int64
	var runs errgroup.Group
	for _, l := range loads {
		runs.Go(func() error {
			var counted int64
			report, err := l.generator.Run(b.Context(), soakTime, func(p bench.Progress) {
				acknowledged.Add(p.Acknowledged - counted)
				counted = p.Acknowledged
			})
			say(
				"%d debits, %.0f/s, %d 503s, %v",
				report.Acknowledged,
				report.Throughput,
				report.Unavailable,
				report.Latency,
			)
			return err
		})
	}
	s.printPeaks(b, &acknowledged)
	testbed.Must(b, runs.Wait())
	s.drain(b)
	for _, l := range loads {
		l.check(b)
	}
}

// printPeaks prints the peaks of each tenth of a soak, which show whether memory levels off.
func (s *stack) printPeaks(b *testing.B, acknowledged *atomic.Int64) {
	const tenths, looks = 10, 30
	tenth := soakTime / tenths
	start := time.Now()
	say("%8s %12s %12s %10s %10s", "until", "per second", "service MB", "Redis MB", "backlog")
	for end := tenth; end <= soakTime; end += tenth {
		var service, redis float64
		var backlog int64
		before := acknowledged.Load()
		for time.Since(start) < end {
			time.Sleep(tenth / looks)
			service = max(service, megabytes(s.service.PID(), resident))
			redis = max(redis, s.redisMB(b, "used_memory"))
			backlog = max(backlog, s.backlog(b))
		}
		rate := float64(acknowledged.Load()-before) / tenth.Seconds()
		say("%8s %12.0f %12.0f %10.0f %10d", end.String(), rate, service, redis, backlog)
	}
}
