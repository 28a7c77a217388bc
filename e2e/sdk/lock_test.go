package sdk

// The lock is of the whole ledger, so this one is older than any date of another story.
func theLockIsSetThroughALostReply(s *story) {
	s.plan(loseReply)
	s.call(`set_lock {"before": "2020-01-02T01:00:00+01:00"}`).is(`{"before": "2020-01-02T00:00:00Z"}`)
	s.sent(2)
	s.call(`get_lock`).is(`{"before": "2020-01-02T00:00:00Z"}`)
	s.call(`set_lock {"before": "2020-01-01T00:00:00Z"}`).is(`{"error": "period_locked", "status": 409}`)
}
