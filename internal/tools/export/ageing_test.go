package export

import (
	"testing"
	"time"
)

func TestAnItemAgesByWholeDays(t *testing.T) {
	now := time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	for hours, want := range map[time.Duration]string{0: "0-30", 31*24 - 1: "0-30", 31 * 24: "31-60", 60 * 24: "31-60", 61 * 24: "61-90", 91 * 24: "91+", 9999: "91+"} {
		if got := ages[ageOf(now.Add(-hours*time.Hour), now)]; got != want {
			t.Errorf("after %d hours it is %s, want %s", hours, got, want)
		}
	}
}
