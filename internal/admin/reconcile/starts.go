package reconcile

import (
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// startCheck follows one account's grants that start later. Each must come into the balance once,
// whole and not before its time, and before anything else happens from that time on.
type startCheck struct {
	waiting map[string]journal.Grant
	// partial and mendedAt are as a grantCheck's.
	partial  bool
	mendedAt []int64
}

// step applies an entry, and returns what is wrong with it.
func (c *startCheck) step(e *journal.Entry) *fault {
	if len(c.waiting) == 0 && e.StartsAt == 0 && e.Type != ledger.Activation {
		return nil
	}
	if wrong := c.check(e); wrong != nil {
		return wrong
	}
	// grantCheck has reported a list that is unreadable.
	stated, _, _ := e.StatedGrants()
	if c.waiting == nil {
		c.waiting = map[string]journal.Grant{}
	}
	for _, grant := range stated {
		if grant.StartsAt != 0 {
			c.waiting[grant.Grant] = grant
		} else {
			delete(c.waiting, grant.Grant)
		}
	}
	return nil
}

func (c *startCheck) check(e *journal.Entry) *fault {
	// A mended entry no longer has the time by which it was decided.
	isMended := slices.Contains(c.mendedAt, e.At)
	switch {
	case e.Type == ledger.Activation:
		return c.checkActivation(e, isMended)
	case e.Type == ledger.Credit && e.StartsAt > e.At && e.Delta != 0 && !isMended:
		return faultOf(BadGrant, "grant %q is in the balance before it starts", e.Key)
	case !isSpending(e):
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.waiting)) {
		if c.waiting[name].StartsAt <= e.At {
			return faultOf(BadGrant, "grant %q has started, but the %s is decided without it", name, e.Type)
		}
	}
	return nil
}

func (c *startCheck) checkActivation(e *journal.Entry, isMended bool) *fault {
	grant, isWaiting := c.waiting[e.Ref]
	isCutShort := e.Delta < grant.Amount && e.Balance == ledger.MaxAmount
	switch {
	case !isWaiting && c.partial:
		return nil
	case !isWaiting:
		return faultOf(BadGrant, "the activation names %q, which is no grant that waits for its start", e.Ref)
	case e.At < grant.StartsAt && !isMended:
		return faultOf(BadGrant, "grant %q is activated before it starts", e.Ref)
	case e.Delta != grant.Amount && !isCutShort:
		return faultOf(BadGrant, "the activation gives %d of grant %q, which has %d", e.Delta, e.Ref, grant.Amount)
	default:
		return nil
	}
}

// finish wants the account to list the grants that its entries leave waiting, and no others.
func (c *startCheck) finish(account *journal.State) *fault {
	for _, listed := range account.Count().Grants {
		known, isWaiting := c.waiting[listed.Grant]
		if isWaiting && known != listed || !isWaiting && listed.StartsAt != 0 && !c.partial {
			return faultOf(BadGrant, "the account's grant %q does not start as its entries say", listed.Grant)
		}
		delete(c.waiting, listed.Grant)
	}
	if lost := slices.Sorted(maps.Keys(c.waiting)); len(lost) > 0 {
		return faultOf(BadGrant,
			"grant %q has neither started nor been revoked, and the account does not have it", lost[0])
	}
	return nil
}
