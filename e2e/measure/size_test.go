package measure

import (
	"context"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/bench"
)

// BenchmarkSize divides the growth of each store by the debits that caused it.
func BenchmarkSize(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	t := newTable("keys|debits|entry|its indexes|operation|its index|SQL bytes in all|WAL bytes|Redis bytes per key")
	for _, keys := range []bench.Keys{bench.OrderedKeys, bench.RandomKeys} {
		s := startLedger(b, postgres, "--key-retention", "1h")
		l := s.load(b, string(keys), bench.Options{Batch: batchSize, Keys: keys})
		sizes := func() (all [5]float64) {
			all[0], all[1] = s.tableBytes(b, "entries")
			all[2], all[3] = s.tableBytes(b, "operations")
			all[4] = s.number(b, "SELECT pg_current_wal_lsn() - '0/0'")
			return all
		}
		before := sizes()

		ctx, stop := context.WithCancel(b.Context())
		report, err := l.generator.Run(ctx, time.Hour, func(p bench.Progress) {
			if p.Acknowledged >= int64(scaled(300_000)) {
				stop()
			}
		})
		stop()
		must(b, err)
		s.drain(b)
		l.check(b)

		each := sizes()
		for i := range each {
			each[i] = (each[i] - before[i]) / float64(report.Acknowledged)
		}
		t.row("%s|%d|%.0f|%.0f|%.0f|%.0f|%.0f|%.0f|%.0f", keys, report.Acknowledged,
			each[0], each[1], each[2], each[3], each[0]+each[1]+each[2]+each[3], each[4], s.bytesPerKey(b))
		s.discard(b)
	}
	t.print()
}

// bytesPerKey asks about the hashes of recent keys alone, because Redis's total
// also holds buffers that come and go.
func (s *stack) bytesPerKey(b *testing.B) float64 {
	var size, keys int64
	for _, hash := range s.redis.Do("KEYS", "hotledger:*:recent:*").([]any) {
		size += s.redis.Do("MEMORY", "USAGE", hash, "SAMPLES", 0).(int64)
		keys += s.redis.Do("HLEN", hash).(int64)
	}
	if keys == 0 {
		b.Fatal("Redis holds no recent key")
	}
	return float64(size) / float64(keys)
}
