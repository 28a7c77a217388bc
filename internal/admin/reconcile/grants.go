package reconcile

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// purse re-sums one account's grants from what each entry says it did to them, so
// that what was given equals what was spent, lapsed, revoked and is left. It
// forgets a grant that has nothing left, and so stays small.
type purse struct {
	grants map[string]*journal.Grant
	// partial says that the history starts late. Only the grants that some entry lists are then known.
	partial bool
}

// step applies an entry, whose own parts are given, and returns what is wrong with it.
func (p *purse) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if p.grants == nil {
		p.grants = map[string]*journal.Grant{}
	}
	var moved, carried, repaid int64
	for _, part := range parts {
		moved, carried, repaid = moved+part.Amount, carried+part.Carried, repaid+part.Repaid
		g := p.grants[part.Grant]
		if g == nil && p.partial {
			continue
		} else if g == nil {
			g = &journal.Grant{Grant: part.Grant}
			p.grants[part.Grant] = g
		}
		if wrong := checkExpiry(e, part, g); wrong != nil {
			return wrong
		}
		g.Remaining, g.Held = g.Remaining+part.Change(e.Delta), g.Held+part.Held
	}
	if g := p.grants[e.Ref]; g != nil && e.Type == ledger.Revocation {
		g.ExpiresAt = e.At
	}
	switch size := max(e.Delta, -e.Delta); {
	case size != 0 && moved > size, (e.Type == ledger.Lapse || e.Type == ledger.Allowed) && moved != size:
		return faultOf(BadGrant, "the entry moves %d of its grants, but its delta is %d", moved, e.Delta)
	case carried != 0:
		return faultOf(BadGrant, "what rolls over into grants and out of them differs by %d", carried)
	case repaid > 0 && !p.partial && p.remaining() < e.Balance:
		return faultOf(BadGrant, "grants pay off %d more than the debt", min(repaid, e.Balance-p.remaining()))
	}
	for _, part := range parts {
		switch g := p.grants[part.Grant]; {
		case g == nil:
		case g.Held < 0 || g.Remaining < g.Held:
			return faultOf(BadGrant, "the entry leaves grant %q with %d, of which %d is held", g.Grant, g.Remaining, g.Held)
		case g.Remaining == 0:
			delete(p.grants, part.Grant)
		}
	}
	if e.GrantsAfter == "" {
		return nil
	}
	var listed []journal.Grant
	if err := json.Unmarshal([]byte(e.GrantsAfter), &listed); err != nil {
		return faultOf(BadGrant, "the entry's list of grants is unreadable: %v", err)
	}
	return p.compare(listed)
}

// checkExpiry wants a grant to be drawn on only before its end, and to lapse only from then on.
func checkExpiry(e *journal.Entry, part ledger.GrantPart, g *journal.Grant) *fault {
	// Only a list gives a grant's terms, so one that has just come back by a refund has none.
	known, expired := g.Amount > 0, g.ExpiresAt != 0 && e.At >= g.ExpiresAt
	switch {
	case expired && (e.Type == ledger.Debit || part.Held > 0):
		return faultOf(BadGrant, "the %s draws on grant %q, which has expired", e.Type, g.Grant)
	case known && !expired && e.Type == ledger.Lapse:
		return faultOf(BadGrant, "grant %q lapses before it expires", g.Grant)
	default:
		return nil
	}
}

func (p *purse) remaining() (sum int64) {
	for _, g := range p.grants {
		sum += g.Remaining
	}
	return sum
}

// compare checks a stored list against the sums, and takes the expiries from it.
func (p *purse) compare(listed []journal.Grant) *fault {
	for _, stored := range listed {
		sum := p.grants[stored.Grant]
		if sum == nil && p.partial {
			sum = &stored
		} else if sum == nil {
			sum = &journal.Grant{}
		}
		if sum.Remaining != stored.Remaining || sum.Held != stored.Held || stored.Remaining > stored.Amount {
			return faultOf(BadGrant, "grant %q of %d has %d left and %d held, but its entries give %d and %d",
				stored.Grant, stored.Amount, stored.Remaining, stored.Held, sum.Remaining, sum.Held)
		}
		if stored.Remaining > 0 {
			p.grants[stored.Grant] = &stored
		}
	}
	return nil
}

// finish checks the account's own list. Of a grant that is not in it, only what holds reserve may be left.
func (p *purse) finish(account *journal.State) *fault {
	more, err := journal.ParseMore(account.Count().More)
	if err != nil {
		return faultOf(BadGrant, "%v", err)
	}
	if len(more.Grants) > 0 && p.grants == nil {
		p.grants = map[string]*journal.Grant{}
	}
	if wrong := p.compare(more.Grants); wrong != nil {
		return wrong
	}
	for _, g := range more.Grants {
		delete(p.grants, g.Grant)
	}
	var pinned int64
	for _, name := range slices.Sorted(maps.Keys(p.grants)) {
		g := p.grants[name]
		if pinned += g.Held; g.Remaining > g.Held {
			return faultOf(BadGrant, "%d of grant %q was neither spent, lapsed nor revoked, and the account does not have it", g.Remaining-g.Held, name)
		}
	}
	if pinned != more.Pinned && !p.partial {
		return faultOf(BadGrant, "the account has %d held of expired grants, but its entries give %d", more.Pinned, pinned)
	}
	return nil
}

// ownParts leaves out what an entry says of its ancestors' grants, which their own copies have.
func ownParts(e *journal.Entry) []ledger.GrantPart {
	return slices.DeleteFunc(e.Parts(), func(part ledger.GrantPart) bool { return part.Account != "" })
}
