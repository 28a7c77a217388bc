package reconcile

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A copy names the entry that it is a copy of, and checkNear follows that. Nothing
// leads the other way, and a search of the parent's runs for each of thousands of
// budgets would read them thousands of times. So each parent has a tally instead,
// which its budgets' entries raise and its copies lower.

// tally is zero when two sets of entries are the same.
type tally struct {
	count int64
	hash  uint64
}

var tallySeed = maphash.MakeSeed()

// shared reports whether an entry of a budget applies to its ancestors too.
func shared(e *journal.Entry) bool {
	switch e.Type {
	case ledger.Debit, ledger.Hold, ledger.Capture, ledger.Release, ledger.Refund, ledger.Expiry, ledger.Renewal:
		return true
	default:
		return false
	}
}

// tallyCopies counts only what every account had when the audit began, since they are read one after another.
func (a *audit) tallyCopies(w *walk, e *journal.Entry, heldChange int64) {
	isCopy := e.PeerVersion != 0
	if w.account.Parent == "" && !isCopy || !shared(e) || e.At < a.retiredBefore || e.At >= w.settledBefore {
		return
	}
	type likeness struct {
		key             string
		kind            ledger.Type
		at, delta, held int64
	}
	like := likeness{e.Key, e.Type, e.At, e.Delta, heldChange}
	if a.retiredBefore > 0 {
		// The first entry that is left does not say what it did to held.
		like.held = 0
	}
	hash := maphash.Comparable(tallySeed, like)
	if w.account.Parent != "" {
		w.owed = tally{w.owed.count + 1, w.owed.hash + hash}
	}
	if isCopy {
		w.copies = tally{w.copies.count - 1, w.copies.hash - hash}
	}
}

// addTally drops a tally that has come out even. Budgets follow their parent in the order of ids, so few are open at once.
func (a *audit) addTally(parent string, t tally) {
	sum := a.tallies[parent]
	if sum = (tally{sum.count + t.count, sum.hash + t.hash}); sum == (tally{}) {
		delete(a.tallies, parent)
	} else {
		a.tallies[parent] = sum
	}
}

func (a *audit) checkTallies(context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(a.tallies)) {
		switch missing := a.tallies[id].count; {
		case missing > 0:
			a.find(OneSided, id, 0, "it has no copy of %d of its budgets' entries", missing)
		default:
			a.find(OneSided, id, 0, "its copies differ from its budgets' entries")
		}
	}
	return nil
}
