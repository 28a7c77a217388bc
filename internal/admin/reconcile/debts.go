package reconcile

import (
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxSpent keeps debtCheck.spent within an int64. An account that has spent more is not followed further.
const maxSpent = 1 << 62

// debtCheck follows one account's plain money, to see that no grant has turned into it. A grant can
// do so only by paying off debt: either debt that spending did not make, or debt whose spending is
// then refunded as plain money.
type debtCheck struct {
	// plain is the part of the balance that is no grant's.
	plain int64
	// spent is the plain money that spending has taken, less what refunds and grants have given back.
	spent int64
	// withdrawn is the part of the debt that spending did not make.
	withdrawn int64
	// stopped says that the sums are unknown or have been reported.
	stopped bool
}

// step applies an entry, whose own parts are given, and returns what is wrong with it.
func (c *debtCheck) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if c.stopped {
		return nil
	}
	change := e.Delta
	var repaid int64
	for _, part := range parts {
		change -= part.Change(e.Delta)
		repaid += part.Repaid
	}
	c.plain += change
	switch {
	case e.Type == ledger.Opening:
		// Grants may pay an opening debt, as if spending had made it.
		c.spent = max(0, -change)
	case isSpending(e) && e.OfTransfer == 0 || len(parts) > 0:
		c.spent -= change
	default:
		c.withdrawn = max(0, c.withdrawn-change)
	}

	debt := max(0, -c.plain)
	var wrong *fault
	switch {
	case repaid > 0 && debt < c.withdrawn:
		wrong = faultOf(BadGrant, "grants pay off %d of a debt that spending did not make",
			min(repaid, c.withdrawn-debt))
	case c.spent < 0:
		wrong = faultOf(BadGrant, "the %s turns %d that came as a grant into plain money", e.Type, -c.spent)
	}
	c.withdrawn = min(c.withdrawn, debt)
	c.stopped = wrong != nil || c.spent > maxSpent
	return wrong
}
