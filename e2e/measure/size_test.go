package measure

import (
	"slices"
	"testing"

	"github.com/hotledger/hotledger/internal/tools/bench"
)

// sqlBytes scores the bytes on disk that a debit of the load takes.
func (c comparison) sqlBytes(o bench.Options) func(*testing.B) []score {
	return func(b *testing.B) []score {
		size := score{what: "bytes a debit", target: noWorse}
		for _, of := range c.builds {
			l := of.start(b, c.postgres, o)
			size.figures = append(size.figures, l.growth(b))
			l.finish(b)
		}
		return []score{size}
	}
}

// growth divides what the whole database grows by the debits that caused it, so it needs to know
// nothing of the format. Files grow in steps, so the figure is the mean of readings over one
// doubling of the debits.
func (l *load) growth(b *testing.B) float64 {
	const logPosition = "SELECT pg_current_wal_lsn() - '0/0'"
	const steps = 10
	l.warmUp(b)
	sizeBefore := l.sqlBytes(b)
	logBefore := l.number(b, logPosition)

	var debits, sum float64
	var readings []float64
	for step := range steps {
		debits += float64(l.run(b, 2*duration/steps).Acknowledged)
		if step >= steps/2 {
			reading := (l.sqlBytes(b) - sizeBefore) / debits
			readings = append(readings, reading)
			sum += reading
		}
	}
	logged := l.number(b, logPosition) - logBefore
	say("  %-28s %.0f debits: %.0f to %.0f bytes each, and %.0f of write-ahead log",
		l.name, debits, slices.Min(readings), slices.Max(readings), logged/debits)
	return sum / float64(len(readings))
}

func (s *stack) sqlBytes(tb testing.TB) float64 {
	return s.number(tb, "SELECT pg_database_size(current_database())")
}
