package reconcile

import (
	"cmp"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxFollowed bounds the holds or revocations of one account that are remembered at once, and so the memory.
const maxFollowed = 200_000

// holdCheck follows each hold of one account, its budgets' included, for as long as it reserves anything.
type holdCheck struct {
	open map[journal.KeyID]openHold
	// partial says that some holds are not followed: they are too many, or older than the history.
	partial bool
	// charged has, for each hold whose expiry charged it, the part that may still be given back.
	charged map[journal.KeyID]int64
	// chargedPartial says that there were too many of those to follow.
	chargedPartial bool
}

// An openHold is what a hold reserves, in all and of each grant.
type openHold struct {
	amount int64
	grants map[string]int64
	// onExpiry is unknown, and so empty, if the hold has been renewed after it had nothing left.
	onExpiry ledger.Type
}

// holdOf names the hold that an entry is about. In an ancestor's copy, the counterparty is the hold's budget.
func holdOf(e *journal.Entry) (id journal.KeyID, aboutHold bool) {
	switch e.Type {
	case ledger.Hold:
		return journal.KeyID{Account: e.Counterparty, Key: e.Key}, true
	case ledger.Capture, ledger.Release, ledger.Expiry, ledger.Renewal:
		return journal.KeyID{Account: e.Counterparty, Key: e.Ref}, true
	default:
		return journal.KeyID{}, false
	}
}

// step applies an entry that changes held by so much, and returns what is wrong with it.
func (c *holdCheck) step(e *journal.Entry, heldChange int64, parts []ledger.GrantPart) *fault {
	id, aboutHold := holdOf(e)
	if !aboutHold {
		if heldChange != 0 {
			return faultOf(BadHeld, "the %s changes held by %d", e.Type, heldChange)
		}
		return nil
	}
	if len(c.open) == maxFollowed {
		c.partial = true
	}
	hold, followed := c.open[id]
	if !followed && c.partial {
		return nil
	}
	if e.Type == ledger.Hold {
		hold.onExpiry = cmp.Or(ledger.Type(e.OnExpiry), ledger.Release)
	}
	if want, known := c.expectedDelta(e, id, hold); known && e.Delta != want {
		return faultOf(BadHeld, "the %s of hold %q changes the balance by %d, and not by %d",
			e.Type, id.Key, e.Delta, want)
	}

	before := hold.amount
	hold.amount += heldChange
	if wrong := hold.addParts(id.Key, parts); wrong != nil {
		return wrong
	}
	if want := expectedReserve(e, before, hold.amount); hold.amount != want {
		return faultOf(BadHeld, "the %s leaves hold %q with %d, where it should have %d",
			e.Type, id.Key, hold.amount, want)
	}
	c.put(id, hold)
	return nil
}

func (c *holdCheck) put(id journal.KeyID, hold openHold) {
	switch {
	case hold.amount == 0:
		delete(c.open, id)
	case c.open == nil:
		c.open = map[journal.KeyID]openHold{id: hold}
	default:
		c.open[id] = hold
	}
}

// expectedReserve is what an entry should leave its hold, given what that had before and has after.
func expectedReserve(e *journal.Entry, before, after int64) int64 {
	switch e.Type {
	case ledger.Hold:
		return e.Amount
	case ledger.Renewal:
		return e.Reserved
	case ledger.Capture:
		// A capture that is not final may leave any part of its hold.
		return min(max(0, after), before)
	default:
		return 0
	}
}

// expectedDelta is what an entry should do to the balance, given its hold as that was before it.
func (c *holdCheck) expectedDelta(e *journal.Entry, id journal.KeyID, hold openHold) (delta int64, known bool) {
	_, wasCharged := c.charged[id]
	chargesOnExpiry := hold.onExpiry == ledger.Capture || hold.onExpiry == "" && e.Delta != 0
	switch {
	case e.Type == ledger.Hold:
		return 0, true
	case e.Type == ledger.Expiry && chargesOnExpiry:
		c.rememberCharge(id, hold.amount)
		return -hold.amount, true
	case wasCharged:
		return c.correctCharge(e, id), true
	case c.chargedPartial && hold.amount == 0:
		return 0, false
	case e.Type == ledger.Capture || e.Type == ledger.Renewal:
		return -e.Amount, true
	default:
		return 0, true
	}
}

func (c *holdCheck) rememberCharge(id journal.KeyID, amount int64) {
	if len(c.charged) == maxFollowed {
		c.chargedPartial = true
	}
	if c.chargedPartial {
		return
	}
	if c.charged == nil {
		c.charged = map[journal.KeyID]int64{}
	}
	c.charged[id] = amount
}

// correctCharge returns the delta of an entry that comes after its hold was charged on expiry. What it
// reports as spent has been charged already, and if it closes the hold it gives back the rest.
func (c *holdCheck) correctCharge(e *journal.Entry, id journal.KeyID) int64 {
	left := c.charged[id]
	if e.Type != ledger.Release {
		left -= e.Amount
	}
	staysOpen := e.Type == ledger.Capture && e.Delta == 0 && left > 0
	if staysOpen {
		c.charged[id] = left
		return 0
	}
	delete(c.charged, id)
	return left
}

// addParts wants a hold to free no more of a grant than it took, and to keep no more of them all than it reserves.
func (h *openHold) addParts(name string, parts []ledger.GrantPart) *fault {
	if h.grants == nil && len(parts) > 0 {
		h.grants = map[string]int64{}
	}
	for _, part := range parts {
		h.grants[part.Grant] += part.Held
	}
	var total int64
	for grant, held := range h.grants {
		if held < 0 {
			return faultOf(BadGrant, "hold %q frees %d more of grant %q than it reserved", name, -held, grant)
		}
		if held == 0 {
			delete(h.grants, grant)
		}
		total += held
	}
	if total > max(0, h.amount) {
		return faultOf(BadGrant, "hold %q reserves %d, but has %d of its grants held", name, h.amount, total)
	}
	return nil
}
