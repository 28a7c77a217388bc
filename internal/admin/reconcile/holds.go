package reconcile

import (
	"cmp"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxFollowed bounds the holds of one account that are followed at once, and so the memory.
const maxFollowed = 200_000

// reserves follows each hold of one account, its budgets' included, for as long as it reserves anything.
type reserves struct {
	open map[journal.KeyID]reserve
	// partial says that some holds are not followed: they are too many, or older than the history.
	partial bool
	// charged has, for each hold whose expiry charged it, the part that may still be given back.
	charged map[journal.KeyID]int64
	// forgot says that there were too many of those to follow.
	forgot bool
}

// reserve is what a hold has, in all and of each grant.
type reserve struct {
	amount int64
	grants map[string]int64
	// onExpiry is unknown, and so empty, if the hold has been renewed after it had nothing left.
	onExpiry ledger.Type
}

// step applies an entry that changes held by so much, and returns what is wrong with it.
func (r *reserves) step(e *journal.Entry, change int64, parts []ledger.GrantPart) *fault {
	id := journal.KeyID{Account: e.Counterparty, Key: e.Ref}
	switch e.Type {
	case ledger.Hold:
		id.Key = e.Key
	case ledger.Capture, ledger.Release, ledger.Expiry, ledger.Renewal:
	default:
		if change != 0 {
			return faultOf(BadHeld, "the %s changes held by %d", e.Type, change)
		}
		return nil
	}
	hold, followed := r.open[id]
	if r.partial = r.partial || len(r.open) == maxFollowed; !followed && r.partial {
		return nil
	}
	if e.Type == ledger.Hold {
		hold.onExpiry = cmp.Or(ledger.Type(e.OnExpiry), ledger.Release)
	}
	if wrong := r.checkCharge(e, id, hold); wrong != nil {
		return wrong
	}
	hold.amount += change
	if wrong := hold.pin(id.Key, parts); wrong != nil {
		return wrong
	}
	// A capture that is not final may leave any part of its hold.
	want := map[ledger.Type]int64{ledger.Hold: e.Amount, ledger.Renewal: e.Reserved, ledger.Capture: min(max(0, hold.amount), hold.amount-change)}[e.Type]
	switch {
	case hold.amount != want:
		return faultOf(BadHeld, "the %s leaves hold %q with %d, where it should have %d", e.Type, id.Key, hold.amount, want)
	case hold.amount == 0:
		delete(r.open, id)
	case r.open == nil:
		r.open = map[journal.KeyID]reserve{id: hold}
	default:
		r.open[id] = hold
	}
	return nil
}

// checkCharge holds an entry's delta to its hold, as that was before it.
func (r *reserves) checkCharge(e *journal.Entry, id journal.KeyID, hold reserve) *fault {
	var want int64
	switch left, late := r.charged[id]; {
	case e.Type == ledger.Hold:
	case e.Type == ledger.Expiry && (hold.onExpiry == ledger.Capture || hold.onExpiry == "" && e.Delta != 0):
		want = -hold.amount
		if r.charged == nil {
			r.charged = map[journal.KeyID]int64{}
		}
		if r.forgot = r.forgot || len(r.charged) == maxFollowed; !r.forgot {
			r.charged[id] = hold.amount
		}
	case late:
		// What a late entry reports as spent has been charged already, and one that closes the hold gives back the rest.
		spent := e.Amount
		if e.Type == ledger.Release {
			spent = 0
		}
		want = left - spent
		if delete(r.charged, id); e.Type == ledger.Capture && e.Delta == 0 && want > 0 {
			r.charged[id], want = want, 0
		}
	case r.forgot && hold.amount == 0:
		return nil
	case e.Type == ledger.Capture || e.Type == ledger.Renewal:
		want = -e.Amount
	}
	if e.Delta != want {
		return faultOf(BadHeld, "the %s of hold %q changes the balance by %d, and not by %d", e.Type, id.Key, e.Delta, want)
	}
	return nil
}

// pin wants a hold to free no more of a grant than it took, and to keep no more of them all than it reserves.
func (h *reserve) pin(name string, parts []ledger.GrantPart) *fault {
	if h.grants == nil && len(parts) > 0 {
		h.grants = map[string]int64{}
	}
	for _, part := range parts {
		h.grants[part.Grant] += part.Held
	}
	var pinned int64
	for grant, held := range h.grants {
		if pinned += held; held < 0 {
			return faultOf(BadGrant, "hold %q frees %d more of grant %q than it reserved", name, -held, grant)
		} else if held == 0 {
			delete(h.grants, grant)
		}
	}
	if pinned > max(0, h.amount) {
		return faultOf(BadGrant, "hold %q reserves %d, but has %d of its grants held", name, h.amount, pinned)
	}
	return nil
}
