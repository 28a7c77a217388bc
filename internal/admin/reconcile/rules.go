package reconcile

import (
	"cmp"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// ruleCheck holds one account's entries to the rules that no sum would show to be broken.
type ruleCheck struct {
	unfunded bool
	// allowedUntil is the end of the period that the allowance last granted.
	allowedUntil int64
	// mendedAt has the times that mend-time gave to entries from the future.
	mendedAt []int64
	// revoked has the credits that were taken back, as far as maxFollowed.
	revoked map[string]bool
}

// step applies an entry, whose own parts are given, and returns what is wrong with it.
func (c *ruleCheck) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if c.unfunded && (len(parts) > 0 || e.Delta != 0 && !isSpending(e)) {
		return faultOf(BrokenRule, "the %s gives an unfunded budget money of its own", e.Type)
	}
	switch e.Type {
	case ledger.Adjustment, ledger.TransferOut:
		return checkTakesPlainMoney(e, parts)
	case ledger.Allowed:
		return c.checkAllowance(e)
	case ledger.Revocation:
		return c.checkRevokedOnce(e)
	default:
		return nil
	}
}

func checkTakesPlainMoney(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if len(parts) > 0 {
		return faultOf(BrokenRule, "the %s takes from grant %q, and not plain money alone", e.Type, parts[0].Grant)
	}
	if e.Amount != max(e.Delta, -e.Delta) {
		return faultOf(BrokenRule, "the %s of %d changes the balance by %d", e.Type, e.Amount, e.Delta)
	}
	return nil
}

func (c *ruleCheck) checkAllowance(e *journal.Entry) *fault {
	// A mended entry no longer has the time at which its period began.
	if cmp.Or(e.OccurredAt, e.At) < c.allowedUntil && !slices.Contains(c.mendedAt, e.At) {
		return faultOf(BrokenRule, "the allowance is given before the period that was last granted has ended")
	}
	c.allowedUntil = e.ExpiresAt
	return nil
}

func (c *ruleCheck) checkRevokedOnce(e *journal.Entry) *fault {
	if c.revoked[e.Ref] {
		return faultOf(BrokenRule, "credit %q is revoked a second time", e.Ref)
	}
	if c.revoked == nil {
		c.revoked = map[string]bool{}
	}
	if len(c.revoked) < maxFollowed {
		c.revoked[e.Ref] = true
	}
	return nil
}
