package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// The ledger's total, in each currency, is the balances of the accounts that have no parent, and the
// money in transit between them. A budget's balance is only a limit on its wallet's money.
//
// Only an operation with one side may change the total. sides.go finds the other side of each entry
// that has one. Here both sides must be part of the same total, and no other entry may move money.

// A currency is what two accounts must share for money to move between them.
type currency struct {
	code  string
	scale int
}

// isSpending reports whether an entry is spending, or gives spending back. Each ancestor gets a copy of such an entry.
func isSpending(e *journal.Entry) bool { return journal.IsCopied(e.Type) }

// isFunding reports whether an entry gives money to one account, or takes it away, without spending it.
func isFunding(e *journal.Entry) bool {
	switch e.Type {
	case ledger.Opening, ledger.Credit, ledger.Adjustment, ledger.Revocation,
		ledger.Allowed, ledger.Activation, ledger.Lapse:
		return true
	default:
		return false
	}
}

// isTransfer reports whether an entry is one side of money that moves between two accounts.
func isTransfer(e *journal.Entry) bool {
	switch e.Type {
	case ledger.TransferOut, ledger.TransferIn, ledger.Posted, ledger.Reversal:
		return true
	default:
		return false
	}
}

func (a *audit) checkTotal(w *walk, e *journal.Entry) {
	// Within a partition both sides have the same time, so they are counted together or not at all.
	if e.At >= a.retiredBefore && e.At < w.settledBefore {
		a.transferred[w.currency] += movedWithinPartition(e)
	}
	if e.Delta == 0 || isSpending(e) || isFunding(e) {
		return
	}
	if !isTransfer(e) && e.Type != ledger.Return {
		a.find(BadTotal, e.Account, e.Version, "the %s changes the balance by %d, and should move no money",
			e.Type, e.Delta)
		return
	}
	if w.account.parent != "" {
		a.reportBudgetSide(w, e)
	}
}

// movedWithinPartition is what an entry has got from other accounts in the same step, less what it has given them.
func movedWithinPartition(e *journal.Entry) (sum int64) {
	if isTransfer(e) && e.PeerVersion != 0 {
		return e.Delta
	}
	for _, leg := range e.LegList() {
		if leg.Version != 0 {
			sum -= e.ReceiverDelta(leg)
		}
	}
	return sum
}

// reportBudgetSide reports a transfer or a posting that has one side outside the ledger's total.
func (a *audit) reportBudgetSide(w *walk, e *journal.Entry) {
	wrong := faultOf(BadTotal, "the %s changes a budget by %d, which is no money, and %q by the opposite",
		e.Type, e.Delta, e.Counterparty)
	switch {
	case e.At > a.upgradedAt:
		a.findAt(e, wrong)
	case !w.totalNoted:
		w.totalNoted = true
		a.noteAt(e, wrong)
	}
}

func (a *audit) checkTransferred() {
	currencies := slices.SortedFunc(maps.Keys(a.transferred), func(x, y currency) int {
		return cmp.Or(cmp.Compare(x.code, y.code), cmp.Compare(x.scale, y.scale))
	})
	for _, c := range currencies {
		if sum := a.transferred[c]; sum != 0 {
			a.find(BadTotal, "", 0, "transfers and postings have changed the total of %s at scale %d by %d",
				c.code, c.scale, sum)
		}
	}
}
