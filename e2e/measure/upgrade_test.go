package measure

import "testing"

// BenchmarkUpgrade times from this tree's start on a ledger of format 1 to its first debit.
func BenchmarkUpgrade(b *testing.B) {
	b.Run("Postgres", func(b *testing.B) {
		begin(b)
		h := history{startFormat1(b, startPostgres(b)), oldEntries}
		h.seedHistory(b, h.entries)
		h.timeUpgrade(b)
	})
	b.Run("SQLite", func(b *testing.B) {
		begin(b)
		startFormat1(b, nil).fill(b, max(oldEntries/20, 1), 2).timeUpgrade(b)
	})
}

func (h history) timeUpgrade(b *testing.B) {
	ready := h.upgrade(b)
	first := milliseconds(func() { h.debit(b, historyAccount) }) / 1000
	say("=> %d entries: ready after %.2f s, first debit after %.2f s", h.entries, ready, ready+first)
	h.entries++
	h.checkBalance(b)
}
