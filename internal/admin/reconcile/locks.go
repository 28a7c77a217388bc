package reconcile

import (
	"cmp"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// checkLock wants no entry to be dated in a period that was locked before the entry was written.
func (a *audit) checkLock(e *journal.Entry) {
	date := cmp.Or(e.OccurredAt, e.At)
	// The latest lock comes first, so the search ends at once for most entries.
	for _, lock := range a.locks {
		if date >= lock.Before {
			return
		}
		if e.At > lock.EnforcedAt {
			a.find(BrokenRule, e.Account, e.Version, "the %s is dated %s, but the ledger was already locked before %s",
				e.Type, journal.Time(date).Format(time.RFC3339), journal.Time(lock.Before).Format(time.RFC3339))
			return
		}
	}
}
