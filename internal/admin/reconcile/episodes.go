package reconcile

import (
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// checkLow holds what an account's row says of available.low to its settings. It returns the id of
// the episode that is under way, if one is.
func (a *audit) checkLow(account *accountRow, terms *journal.StoredTerms) (episode string) {
	// Few accounts have this figure, and the others are spared the decoding.
	if !strings.Contains(account.Counters, `"low":`) {
		return ""
	}
	counters := account.Count()
	low, setting := counters.Low, terms.LowAvailable
	switch {
	case low == nil:
		return ""
	case setting == nil || terms.Status == ledger.Closed:
		if low.Episode != "" {
			a.find(BrokenRule, account.ID, account.Version,
				"the episode %s is under way, but the account is closed or has no low_available", low.Episode)
		}
	case low.Owed != 0:
		owedAt := low.Sent + time.Duration(setting.Cooldown).Milliseconds()
		if counters.Due == 0 || counters.Due > owedAt {
			a.find(BrokenRule, account.ID, account.Version,
				"the cooldown holds an event back, which no job is due to send")
		}
	}
	return low.Episode
}

// checkTopUp wants the credit under an episode's id to have ended that episode. Otherwise the next
// need of money would come under an id that can pay for nothing.
func (a *audit) checkTopUp(episode string, e *journal.Entry) {
	if episode != "" && e.Type == ledger.Credit && e.Key == episode {
		a.find(BrokenRule, e.Account, e.Version, "the episode %s has had its top-up, but is still under way", episode)
	}
}
