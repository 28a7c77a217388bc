package measure

import (
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
)

// growth divides what a whole store grows by the debits that caused it, so it needs to know nothing of the
// format. A hash table's share of that rises and falls as it doubles, so the figure is the mean of readings
// over one doubling of the debits.
func (m match) growth(b *testing.B, o bench.Options, what string, floor, aim float64, size func(*stack, testing.TB) float64) []score {
	const log, steps = "SELECT pg_current_wal_lsn() - '0/0'", 10
	var each [2]float64
	var last sample
	for i, of := range m.sides {
		l := m.start(b, of, o, 1, "--key-retention", "1h")
		l.warmUp(b)
		before, logged := size(l.stack, b), l.number(b, log)
		var debits float64
		var readings []float64
		for step := range steps {
			last = l.run(b, 2*duration/steps)
			if debits += float64(last.Acknowledged); step >= steps/2 {
				readings = append(readings, (size(l.stack, b)-before)/debits)
			}
		}
		for _, reading := range readings {
			each[i] += reading / float64(len(readings))
		}
		say("  %-28s %.0f debits: %.0f to %.0f bytes each, and %.0f of write-ahead log",
			l.name, debits, slices.Min(readings), slices.Max(readings), (l.number(b, log)-logged)/debits)
		l.check(b)
		l.discard(b)
	}
	return []score{{what, each[0], each[1], target{floor, aim, true, true}, series{samples: []sample{last}}.cpu()}}
}

func (m match) sqlBytes(o bench.Options, floor, aim float64) func(*testing.B) []score {
	return func(b *testing.B) []score { return m.growth(b, o, "bytes a debit", floor, aim, (*stack).sqlBytes) }
}

func (m match) redisBytes(b *testing.B) []score {
	return m.growth(b, bench.Options{Batch: batchSize}, "bytes a key", 120, 60, (*stack).redisBytes)
}

func (s *stack) sqlBytes(tb testing.TB) float64 {
	return s.number(tb, "SELECT pg_database_size(current_database())")
}

// redisBytes adds up all that Redis stores, because its own total also holds
// buffers that come and go. The journal is trimmed a little after its commit.
func (s *stack) redisBytes(tb testing.TB) float64 {
	var last int64
	var changed time.Time
	testbed.Eventually(tb, "Redis keeps its size", func() bool {
		var size int64
		for _, key := range s.redis.Do("KEYS", "*").([]any) {
			// A key that has gone meanwhile has no size.
			usage, _ := s.redis.Try("MEMORY", "USAGE", key, "SAMPLES", 0)
			bytes, _ := usage.(int64)
			size += bytes
		}
		if size != last {
			last, changed = size, time.Now()
		}
		return size > 0 && time.Since(changed) > time.Second/2
	})
	return float64(last)
}
