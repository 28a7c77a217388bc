package bench

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"
)

// precision gives each power of two 128 buckets, which keeps the error under 1%.
const precision = 7

// histogram counts durations in fixed memory, from any goroutine.
type histogram struct {
	buckets [(64 - precision) << precision]atomic.Int64
}

func (h *histogram) add(d time.Duration) {
	n := uint64(max(d, 0))
	shift := max(bits.Len64(n)-precision-1, 0)
	h.buckets[shift<<precision+int(n>>shift)].Add(1)
}

// quantile gives the upper edge of its bucket, so that it never flatters.
func (h *histogram) quantile(q float64) time.Duration {
	var total int64
	for i := range h.buckets {
		total += h.buckets[i].Load()
	}
	rank := int64(math.Ceil(q * float64(total)))
	for i := range h.buckets {
		if rank -= h.buckets[i].Load(); rank <= 0 {
			shift := max(i>>precision-1, 0)
			return time.Duration(i-shift<<precision+1)<<shift - 1
		}
	}
	return 0
}

func (h *histogram) latency() Latency {
	ms := func(q float64) float64 { return float64(h.quantile(q).Microseconds()) / 1000 }
	return Latency{P50: ms(0.5), P99: ms(0.99), P999: ms(0.999), Max: ms(1)}
}
