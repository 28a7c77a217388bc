package outbox

import (
	"testing"
	"time"
)

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"120":                           2 * time.Minute,
		"Sun, 01 Mar 2026 12:05:00 GMT": 5 * time.Minute,
		"Sun, 01 Mar 2026 11:00:00 GMT": 0,
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"99999999999999999999":          24 * time.Hour,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %s, want %s", header, got, want)
		}
	}
}

func TestBackoffDoublesWithJitter(t *testing.T) {
	for attempts, longest := range map[int]time.Duration{1: time.Second, 4: 8 * time.Second, 100: time.Hour} {
		seen := map[time.Duration]bool{}
		for range 100 {
			wait := backoff(attempts)
			seen[wait] = true
			if wait > longest || wait < longest*3/4 {
				t.Fatalf("attempt %d waits %s", attempts, wait)
			}
		}
		if len(seen) < 50 {
			t.Errorf("attempt %d has only %d different waits", attempts, len(seen))
		}
	}
}
