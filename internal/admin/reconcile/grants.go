package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// grantCheck adds up one account's grants from what each entry says it did to them, so that what was
// given equals what was spent, lapsed, revoked and is left. It forgets a grant that has nothing
// left, and so stays small.
type grantCheck struct {
	sums map[string]*journal.Grant
	// anyRestricted says that the account has had a grant with applies_to.
	anyRestricted bool
	// partial says that the history starts late. Only the grants that some entry lists are then known.
	partial bool
	// mendedAt has the times that mend-time gave to entries from the future.
	mendedAt []int64
	// mendedVersion is that of the latest such entry. A grant that is no newer may have lapsed by
	// the false clock, before the expiry that its terms state.
	mendedVersion int64
}

// ownParts leaves out what an entry says of its ancestors' grants, which their own copies have.
func ownParts(e *journal.Entry) []ledger.GrantPart {
	return slices.DeleteFunc(e.Parts(), func(part ledger.GrantPart) bool { return part.Account != "" })
}

// step applies an entry, whose own parts are given, and returns what is wrong with it.
func (c *grantCheck) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if slices.Contains(c.mendedAt, e.At) {
		c.mendedVersion = e.Version
	}
	if len(parts) == 0 && e.GrantsAfter == "" && e.GrantTerms == "" && e.Type != ledger.Lapse {
		return nil
	}
	if wrong := c.apply(e, parts); wrong != nil {
		return wrong
	}
	if wrong := c.checkFigures(e, parts); wrong != nil {
		return wrong
	}
	if wrong := c.checkRemainders(parts); wrong != nil {
		return wrong
	}
	listed, _, err := e.StatedGrants()
	if err != nil {
		return faultOf(BadGrant, "the entry's list of grants is unreadable: %v", err)
	}
	return cmp.Or(c.compare(listed), checkRestrictedRepayNothing(listed, parts))
}

func (c *grantCheck) put(g *journal.Grant) {
	if c.sums == nil {
		c.sums = map[string]*journal.Grant{}
	}
	c.sums[g.Grant] = g
	c.anyRestricted = c.anyRestricted || g.AppliesTo != ""
}

// apply adds an entry's parts to the sums.
func (c *grantCheck) apply(e *journal.Entry, parts []ledger.GrantPart) *fault {
	for _, part := range parts {
		g := c.sums[part.Grant]
		if g == nil && c.partial {
			continue
		}
		if g == nil {
			g = &journal.Grant{Grant: part.Grant}
			c.put(g)
		}
		if wrong := c.checkExpiry(e, part, g); wrong != nil {
			return wrong
		}
		if wrong := checkRestrictedRepayNothing([]journal.Grant{*g}, parts); wrong != nil {
			return wrong
		}
		g.Remaining += part.Change(e.Delta)
		g.Held += part.Held
	}
	if revoked := c.sums[e.Ref]; revoked != nil && e.Type == ledger.Revocation {
		revoked.ExpiresAt = e.At
	}
	return nil
}

// checkExpiry wants a grant to be drawn on only before its end, and to lapse only from then on.
func (c *grantCheck) checkExpiry(e *journal.Entry, part ledger.GrantPart, g *journal.Grant) *fault {
	// Only a list gives a grant's terms, so one that has just come back by a refund has none.
	termsKnown := g.Amount > 0
	expired := g.ExpiresAt != 0 && e.At >= g.ExpiresAt
	metFalseClock := c.mendedVersion > 0 && g.Version <= c.mendedVersion
	switch {
	case expired && (e.Type == ledger.Debit || part.Held > 0):
		return faultOf(BadGrant, "the %s draws on grant %q, which has expired", e.Type, g.Grant)
	case termsKnown && !expired && !metFalseClock && e.Type == ledger.Lapse:
		return faultOf(BadGrant, "grant %q lapses before it expires", g.Grant)
	default:
		return nil
	}
}

// checkFigures holds the totals of an entry's parts to its delta and its balance.
func (c *grantCheck) checkFigures(e *journal.Entry, parts []ledger.GrantPart) *fault {
	var moved, carried, repaid int64
	for _, part := range parts {
		moved += part.Amount
		carried += part.Carried
		repaid += part.Repaid
	}
	size := max(e.Delta, -e.Delta)
	grantsAlone := e.Type == ledger.Lapse || e.Type == ledger.Allowed || e.Type == ledger.Activation
	switch {
	case size != 0 && moved > size, grantsAlone && moved != size:
		return faultOf(BadGrant, "the entry moves %d of its grants, but its delta is %d", moved, e.Delta)
	case carried != 0:
		return faultOf(BadGrant, "what rolls over into grants and out of them differs by %d", carried)
	case repaid > 0 && !c.partial && c.remaining() < e.Balance:
		return faultOf(BadGrant, "grants pay off %d more than the debt", min(repaid, e.Balance-c.remaining()))
	default:
		return nil
	}
}

func (c *grantCheck) remaining() (sum int64) {
	for _, g := range c.sums {
		sum += g.Remaining
	}
	return sum
}

// checkRemainders wants no grant to be left with less than is held of it, and forgets those that are used up.
func (c *grantCheck) checkRemainders(parts []ledger.GrantPart) *fault {
	for _, part := range parts {
		switch g := c.sums[part.Grant]; {
		case g == nil:
		case g.Held < 0 || g.Remaining < g.Held:
			return faultOf(BadGrant, "the entry leaves grant %q with %d, of which %d is held",
				g.Grant, g.Remaining, g.Held)
		case g.Remaining == 0:
			delete(c.sums, part.Grant)
		}
	}
	return nil
}

// compare checks a stored list against the sums, and takes the grants' terms from it.
func (c *grantCheck) compare(listed []journal.Grant) *fault {
	for _, stored := range listed {
		var sum journal.Grant
		if known := c.sums[stored.Grant]; known != nil {
			sum = *known
		} else if c.partial {
			sum = stored
		}
		if sum.Remaining != stored.Remaining || sum.Held != stored.Held || stored.Remaining > stored.Amount {
			return faultOf(BadGrant, "grant %q of %d has %d left and %d held, but its entries give %d and %d",
				stored.Grant, stored.Amount, stored.Remaining, stored.Held, sum.Remaining, sum.Held)
		}
		if stored.Remaining > 0 {
			c.put(&stored)
		}
	}
	return nil
}

// finish checks the account's own list. Of a grant that is not in it, only what holds reserve may be left.
func (c *grantCheck) finish(account *journal.State) *fault {
	counters, err := journal.ParseCounters(account.Counters)
	if err != nil {
		return faultOf(BadGrant, "%v", err)
	}
	if wrong := c.compare(counters.Grants); wrong != nil {
		return wrong
	}
	for _, g := range counters.Grants {
		delete(c.sums, g.Grant)
	}
	var pinned int64
	for _, name := range slices.Sorted(maps.Keys(c.sums)) {
		g := c.sums[name]
		if g.Remaining > g.Held {
			return faultOf(BadGrant,
				"%d of grant %q was neither spent, lapsed nor revoked, and the account does not have it",
				g.Remaining-g.Held, name)
		}
		pinned += g.Held
	}
	if wrong := checkRestrictedCount(&counters); wrong != nil {
		return wrong
	}
	if pinned != counters.Pinned && !c.partial {
		return faultOf(BadGrant, "the account has %d held of expired grants, but its entries give %d",
			counters.Pinned, pinned)
	}
	return nil
}
