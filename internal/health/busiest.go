package health

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	busiestShown = 10
	// busiestSeconds is the window over which accounts are ranked.
	busiestSeconds = 30
	// keptPerSecond is how many accounts the window keeps of each second.
	keptPerSecond = 100
	// bucketCount bounds the accounts that one second counts.
	bucketCount = 4096
)

// accountCount is one account's operations, and how many of them were refused.
type accountCount struct {
	account              string
	operations, refusals int
}

// bucket counts the account that has most of the operations which hash to it. It finds that account
// by a majority vote: the operations of others wear its margin down, and take the bucket when it is gone.
type bucket struct {
	accountCount
	margin int
}

// second is the busiest accounts from one heartbeat to the next.
type second struct {
	length time.Duration
	counts []accountCount
}

// busiest finds the accounts with the most operations. However many there are, counting costs one
// hash and no allocation. A count can be too low, but never too high.
type busiest struct {
	seed    maphash.Seed
	buckets [bucketCount]bucket
	window  []second
}

func (b *busiest) count(c accountCount) {
	held := &b.buckets[maphash.String(b.seed, c.account)%bucketCount]
	switch {
	case held.account == c.account:
		held.operations += c.operations
		held.refusals += c.refusals
		held.margin += c.operations
	case held.margin >= c.operations:
		held.margin -= c.operations
	default:
		*held = bucket{accountCount: c, margin: c.operations - held.margin}
	}
}

// take empties the buckets. It changes the seed, so that two busy accounts do not share one for long.
func (b *busiest) take() (counts []accountCount) {
	for i := range b.buckets {
		if b.buckets[i].operations > 0 {
			counts = append(counts, b.buckets[i].accountCount)
		}
	}
	clear(b.buckets[:])
	b.seed = maphash.MakeSeed()
	return counts
}

// rank adds a second to the window, and gives the rates over all of that. It does not touch the buckets.
func (b *busiest) rank(counts []accountCount, length time.Duration) []ledger.Busy {
	slices.SortFunc(counts, func(x, y accountCount) int { return cmp.Compare(y.operations, x.operations) })
	kept := slices.Clone(counts[:min(len(counts), keptPerSecond)])
	b.window = append(b.window, second{length: length, counts: kept})
	b.window = b.window[max(0, len(b.window)-busiestSeconds):]

	// Idle seconds before the traffic began would water its rates down.
	for len(b.window) > 0 && len(b.window[0].counts) == 0 {
		b.window = b.window[1:]
	}
	var seconds float64
	for _, s := range b.window {
		seconds += s.length.Seconds()
	}

	sum := rates{}
	for _, s := range b.window {
		for _, c := range s.counts {
			sum.add(ledger.Busy{
				Account:             c.account,
				OperationsPerSecond: float64(c.operations) / seconds,
				RefusalsPerSecond:   float64(c.refusals) / seconds,
			})
		}
	}
	return sum.top()
}

// rates adds up the load on each account.
type rates map[string]ledger.Busy

func (r rates) add(busy ledger.Busy) {
	busy.OperationsPerSecond += r[busy.Account].OperationsPerSecond
	busy.RefusalsPerSecond += r[busy.Account].RefusalsPerSecond
	r[busy.Account] = busy
}

func (r rates) top() []ledger.Busy {
	all := slices.SortedFunc(maps.Values(r), func(a, b ledger.Busy) int {
		return cmp.Or(cmp.Compare(b.OperationsPerSecond, a.OperationsPerSecond), cmp.Compare(a.Account, b.Account))
	})
	return append([]ledger.Busy{}, all[:min(len(all), busiestShown)]...)
}
