package bench

import (
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestQuantilesAreAtMostOnePercentHigh(t *testing.T) {
	h := newHistogram()
	if got := h.latency(); got != (Latency{}) {
		t.Errorf("an empty histogram gives %v", got)
	}
	for i := range 100_000 {
		h.add(time.Duration(i+1) * time.Microsecond)
	}
	got := h.latency()
	for want, figure := range map[float64]float64{50: got.P50, 99: got.P99, 99.9: got.P999, 100: got.Max} {
		if figure < want || figure > want*1.01 {
			t.Errorf("%v ms comes back as %v", want, figure)
		}
	}
	h.add(math.MaxInt64)
	if got := h.latency().Max; got < float64(longestDelay.Milliseconds()) {
		t.Errorf("the longest duration comes back as %v ms", got)
	}
}

func TestKeysAreUUIDs(t *testing.T) {
	now := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	for keys, version := range map[Keys]uuid.Version{RandomKeys: 4, OrderedKeys: 7} {
		key := string(keys.append(nil, now))
		if id, err := uuid.Parse(
			key,
		); err != nil || id.Version() != version || id.Variant() != uuid.RFC4122 ||
			id.String() != key {
			t.Errorf("%s: %s is not of version %d: %v", keys, key, version, err)
		}
	}
	last := ""
	for i := range 5000 {
		key := string(OrderedKeys.append(nil, now.Add(time.Duration(i)*keyStep)))
		if key <= last {
			t.Fatalf("%s came after %s", key, last)
		}
		last = key
	}
}

func TestSkewFollowsZipf(t *testing.T) {
	const draws = 100_000
	for skew, shares := range map[float64][]float64{0: {1. / 3, 1. / 3, 1. / 3}, 1: {6. / 11, 3. / 11, 2. / 11}} {
		z, got := newZipf(3, skew), make([]float64, 3)
		for range draws {
			got[z.pick()] += 1. / draws
		}
		for k, want := range shares {
			// The margin is twelve standard deviations.
			if math.Abs(got[k]-want) > 0.02 {
				t.Errorf("skew %v gives %.3f, want %.3f", skew, got, shares)
			}
		}
	}
}
