package instance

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
	// busiestSeconds is the window, and busiestKept how many accounts it keeps of each second.
	busiestSeconds, busiestKept = 30, 100
	// seats bounds the accounts that one second counts. An account keeps its seat
	// while it has more operations than all the others that want it.
	seats = 4096
)

// tally is one account's operations, and how many of them were refused.
type tally struct {
	account              string
	operations, refusals int
}

// A seat goes to the majority of the operations that hash to it.
type seat struct {
	tally
	lead int
}

// second is the busiest accounts from one report to the next.
type second struct {
	length  time.Duration
	tallies []tally
}

// busiest finds the accounts with the most operations. However many there are,
// counting costs one hash and no allocation. A count can be too low, never too high.
type busiest struct {
	seed   maphash.Seed
	seats  [seats]seat
	window []second
}

func (b *busiest) count(t tally) {
	s := &b.seats[maphash.String(b.seed, t.account)%seats]
	switch {
	case s.account == t.account:
		s.operations, s.refusals, s.lead = s.operations+t.operations, s.refusals+t.refusals, s.lead+t.operations
	case s.lead >= t.operations:
		s.lead -= t.operations
	default:
		*s = seat{t, t.operations - s.lead}
	}
}

// take empties the seats. The seed changes, so that two busy accounts do not meet at one twice.
func (b *busiest) take() (tallies []tally) {
	for i := range b.seats {
		if b.seats[i].operations > 0 {
			tallies = append(tallies, b.seats[i].tally)
		}
	}
	b.seed, b.seats = maphash.MakeSeed(), [seats]seat{}
	return tallies
}

// rank adds a second to the window, and gives the rates over that. It does not touch the seats.
func (b *busiest) rank(tallies []tally, length time.Duration) []ledger.Busy {
	slices.SortFunc(tallies, func(x, y tally) int { return cmp.Compare(y.operations, x.operations) })
	b.window = append(b.window, second{length, slices.Clone(tallies[:min(len(tallies), busiestKept)])})
	// Idle seconds before the traffic began would water its rates down.
	for len(b.window) > busiestSeconds || len(b.window) > 0 && len(b.window[0].tallies) == 0 {
		b.window = b.window[1:]
	}
	var seconds float64
	for _, s := range b.window {
		seconds += s.length.Seconds()
	}
	sum := rates{}
	for _, s := range b.window {
		for _, t := range s.tallies {
			sum.add(ledger.Busy{Account: t.account, OperationsPerSecond: float64(t.operations) / seconds, RefusalsPerSecond: float64(t.refusals) / seconds})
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
