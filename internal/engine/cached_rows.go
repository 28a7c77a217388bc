package engine

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"

	"github.com/hotledger/hotledger/internal/journal"
)

// cachedRows guesses which accounts and claims Redis holds, so that the look-up need not read them.
// A wrong guess costs only a row that was not needed, or a second script call.
type cachedRows struct {
	// Each claim has one slot, which holds a hash of its name plus the age in which it was last seen.
	claims [1 << 19]atomic.Uint32
	// The hash of an account's id may be in any slot of its set. With one slot each, some accounts of nearly
	// every group would have pushed each other out, and no group could skip its look-up.
	accounts [1 << 16]accountSet
}

type accountSet [8]atomic.Uint32

var rowSeed = maphash.MakeSeed()

func (c *cachedRows) slotOf(id journal.ClaimID) (slot *atomic.Uint32, shortHash uint32) {
	hash := maphash.Comparable(rowSeed, id)
	return &c.claims[hash%uint64(len(c.claims))], uint32(hash >> 32)
}

// hasClaim reports whether a claim was added in this age or the one before.
func (c *cachedRows) hasClaim(id journal.ClaimID, age uint32) bool {
	slot, shortHash := c.slotOf(id)
	return shortHash+age-slot.Load() <= 1
}

func (c *cachedRows) addClaim(id journal.ClaimID, age uint32) {
	slot, shortHash := c.slotOf(id)
	slot.Store(shortHash + age)
}

func (c *cachedRows) setOf(id string) (set *accountSet, shortHash uint32) {
	hash := maphash.String(rowSeed, id)
	return &c.accounts[hash%uint64(len(c.accounts))], uint32(hash >> 32)
}

// find returns the slot that has a value, or nil. A free slot has zero.
func (s *accountSet) find(value uint32) *atomic.Uint32 {
	for i := range s {
		if s[i].Load() == value {
			return &s[i]
		}
	}
	return nil
}

// hasAccount takes no age, since Redis keeps accounts for long.
func (c *cachedRows) hasAccount(id string) bool {
	set, shortHash := c.setOf(id)
	return set.find(shortHash) != nil
}

// addAccount takes a free slot, or else that of any other account of the set.
func (c *cachedRows) addAccount(id string) {
	set, shortHash := c.setOf(id)
	if set.find(shortHash) != nil {
		return
	}
	slot := set.find(0)
	if slot == nil {
		slot = &set[rand.IntN(len(set))]
	}
	slot.Store(shortHash)
}
