package bench

import (
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// longestDelay bounds the histogram. A longer delay is counted as this.
const longestDelay = 24 * time.Hour

// histogram counts durations to three digits, from any goroutine.
type histogram struct {
	mutex  sync.Mutex
	counts *hdrhistogram.Histogram
}

func newHistogram() *histogram {
	return &histogram{counts: hdrhistogram.New(1, longestDelay.Microseconds(), 3)}
}

func (h *histogram) add(d time.Duration) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	inRange := min(max(d, 0), longestDelay)
	_ = h.counts.RecordValue(inRange.Microseconds()) // it refuses only what is out of range
}

// latency gives the upper edge of each bucket, so that no figure is too low.
func (h *histogram) latency() Latency {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	ms := func(percentile float64) float64 { return float64(h.counts.ValueAtPercentile(percentile)) / 1000 }
	return Latency{P50: ms(50), P99: ms(99), P999: ms(99.9), Max: ms(100)}
}
