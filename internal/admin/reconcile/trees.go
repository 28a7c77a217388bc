package reconcile

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// An ancestor's copy names its original, and checkPeers follows that. Nothing leads the other way,
// and a search of the parent's runs for each of thousands of budgets would read them thousands of
// times. So each parent has a checksum instead, which its budgets' entries raise and its copies lower.

// A checksum is zero when the entries that were added to it are those that were taken off.
type checksum struct {
	count int64
	hash  uint64
}

func (c checksum) plus(other checksum) checksum {
	return checksum{count: c.count + other.count, hash: c.hash + other.hash}
}

var checksumSeed = maphash.MakeSeed()

// sumCopies adds an entry to its parent's checksum if it is a budget's, and takes it off its own
// account's if it is a copy.
func (a *audit) sumCopies(w *walk, e *journal.Entry, heldChange int64) {
	hasParent := w.account.parent != ""
	isCopy := e.PeerVersion != 0
	counts := e.At >= a.retiredBefore && e.At < w.settledBefore
	if !isSpending(e) || !counts || !hasParent && !isCopy {
		return
	}
	if a.retiredBefore > 0 {
		// The first entry that is left does not say what it did to held.
		heldChange = 0
	}
	// This is what an entry and its copies have in common.
	type likeness struct {
		key                   string
		kind                  ledger.Type
		at, delta, heldChange int64
	}
	hash := maphash.Comparable(checksumSeed, likeness{e.Key, e.Type, e.At, e.Delta, heldChange})
	if hasParent {
		w.originals = w.originals.plus(checksum{count: 1, hash: hash})
	}
	if isCopy {
		w.copies = w.copies.plus(checksum{count: -1, hash: -hash})
	}
}

// addCopySum drops a checksum that has come to zero. Budgets follow their parent in the order of
// ids, so few are kept at once.
func (a *audit) addCopySum(parent string, more checksum) {
	sum := a.copySums[parent].plus(more)
	if sum == (checksum{}) {
		delete(a.copySums, parent)
	} else {
		a.copySums[parent] = sum
	}
}

func (a *audit) checkCopySums() {
	for _, id := range slices.Sorted(maps.Keys(a.copySums)) {
		if missing := a.copySums[id].count; missing > 0 {
			a.find(OneSided, id, 0, "it has no copy of %d of its budgets' entries", missing)
		} else {
			a.find(OneSided, id, 0, "its copies differ from its budgets' entries")
		}
	}
}
