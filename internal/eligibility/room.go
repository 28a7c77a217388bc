package eligibility

import (
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// maxWatched bounds the accounts of all the streams of an instance, with their ancestors. An account
// counts once for each amount that streams ask about.
// One caller may use all of that room while no other wants any. When it runs out, the caller that
// watches most gives way, so none can keep the others out.
const maxWatched = 50_000

var errTooMany = ledger.Refuse(ledger.Unavailable,
	"this instance is at its limit of %d accounts over all eligibility streams; use a longer prefix", maxWatched)

// makeRoom ends streams of callers that watch more than this one would, until some accounts fit
// on the list. It reports whether they do.
func (l *watchlist) makeRoom(asking *subscriber, ids []string) bool {
	for {
		needed := l.countUnlisted(ids, asking.amount)
		if needed == 0 || len(l.accounts)+needed <= maxWatched {
			return true
		}
		counts := l.countByCaller()
		most := counts[asking.caller] + needed
		var yielding *subscriber
		// Of the greatest caller's streams, the newest goes first.
		for _, s := range slices.Backward(l.listed) {
			if counts[s.caller] > most {
				most = counts[s.caller]
				yielding = s
			}
		}
		if yielding == nil {
			return false
		}
		l.watcher.dismiss(yielding, errTooMany)
		l.keepOnly(l.watcher.currentSubscribers())
	}
}

// countByCaller counts the accounts that each caller's streams follow between them.
func (l *watchlist) countByCaller() map[string]int {
	streams := map[string][]*subscriber{}
	for _, s := range l.listed {
		streams[s.caller] = append(streams[s.caller], s)
	}
	counts := map[string]int{}
	for caller, own := range streams {
		for q := range l.accounts {
			if slices.ContainsFunc(own, func(s *subscriber) bool { return s.follows(q) }) {
				counts[caller]++
			}
		}
	}
	return counts
}

func (l *watchlist) countUnlisted(ids []string, amount int64) (count int) {
	for _, id := range ids {
		if l.accounts[question{id, amount}] == nil {
			count++
		}
	}
	return count
}
