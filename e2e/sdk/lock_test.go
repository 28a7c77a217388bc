package sdk

import "time"

// The lock is of the whole ledger, so this one is older than any date of another story.
func theLockIsSetThroughALostReply(s *story) {
	s.plan(loseReply)
	set := s.call(`set_lock {"before": "2020-01-02T01:00:00+01:00"}`).is(`{}`)
	s.sent(2)
	for _, lock := range []answer{set, s.call(`get_lock`).is(`{}`)} {
		// Each client writes a time in its own way.
		before, err := time.Parse(time.RFC3339, lock.text("before"))
		if err != nil || !before.Equal(time.Date(2020, time.January, 2, 0, 0, 0, 0, time.UTC)) {
			s.Errorf("the lock is at %q", lock.text("before"))
		}
	}
	s.call(`set_lock {"before": "2020-01-01T00:00:00Z"}`).is(`{"error": "period_locked", "status": 409}`)
}
