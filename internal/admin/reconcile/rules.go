package reconcile

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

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
	// changedNow is the allowance that the entry before has applied now, or nil.
	changedNow *ledger.Allowance
	// partial says that the history starts late.
	partial bool
	// revoked has the credits that a caller has taken back, in whole or in part, as far as maxFollowed.
	revoked map[string]bool
}

// step applies an entry, whose own parts are given, and returns what is wrong with it.
func (c *ruleCheck) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if c.unfunded && (len(parts) > 0 || e.Delta != 0 && !isSpending(e)) {
		return faultOf(BrokenRule, "the %s gives an unfunded budget money of its own", e.Type)
	}
	changedNow := c.changedNow
	c.changedNow = nil
	switch e.Type {
	case ledger.Changed:
		c.noteChange(e)
		return nil
	case ledger.Adjustment, ledger.TransferOut:
		return checkTakesPlainMoney(e, parts)
	case ledger.Allowed:
		if e.Ref != "" {
			return checkRaise(e, changedNow)
		}
		return c.checkAllowance(e)
	case ledger.Revocation:
		return c.checkRevocation(e, parts)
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

// noteChange follows a change of the allowance that counts before the running period ends.
func (c *ruleCheck) noteChange(e *journal.Entry) {
	var changes struct {
		Allowance struct {
			To ledger.Allowance `json:"to"`
		} `json:"allowance"`
	}
	// An entry that lists no such change allows nothing more.
	_ = json.Unmarshal([]byte(e.Changes), &changes)
	switch to := &changes.Allowance.To; to.Apply {
	case ledger.ApplyRestart:
		c.allowedUntil = min(c.allowedUntil, e.At)
	case ledger.ApplyNow:
		c.changedNow = to
	}
}

func (c *ruleCheck) checkAllowance(e *journal.Entry) *fault {
	// A mended entry no longer has the times at which its period began and ended.
	if slices.Contains(c.mendedAt, e.At) {
		c.allowedUntil = e.At
		return nil
	}
	if cmp.Or(e.OccurredAt, e.At) < c.allowedUntil {
		return faultOf(BrokenRule, "the allowance is given before the period that was last granted has ended")
	}
	c.allowedUntil = e.ExpiresAt
	return nil
}

// checkRaise wants an allowance that adds to its period's grant to follow a change of plan, and to stay within it.
func checkRaise(e *journal.Entry, plan *ledger.Allowance) *fault {
	if plan == nil {
		return faultOf(BrokenRule, "the allowance adds to grant %q, but follows no change that applies now", e.Ref)
	}
	// grantCheck reports a list that is unreadable.
	stated, _, _ := e.StatedGrants()
	for _, grant := range stated {
		if grant.Grant == e.Ref && grant.Amount > plan.Amount {
			return faultOf(BrokenRule, "the allowance raises grant %q to %d, but the plan gives %d",
				e.Ref, grant.Amount, plan.Amount)
		}
	}
	return nil
}

// checkRevocation wants the service itself to revoke only a grant's money, and only of a grant that is an
// allowance's or that a caller has revoked.
func (c *ruleCheck) checkRevocation(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if !isOwnName(e.Key) {
		if c.revoked == nil {
			c.revoked = map[string]bool{}
		}
		if len(c.revoked) < maxFollowed {
			c.revoked[e.Ref] = true
		}
		return nil
	}
	mayBeRevoked := isOwnName(e.Ref) || c.revoked[e.Ref] || c.partial || len(c.revoked) == maxFollowed
	if !mayBeRevoked {
		return faultOf(BrokenRule, "what comes back to grant %q is revoked, but the grant never was", e.Ref)
	}
	return checkTakesItsGrant(e, parts)
}

// isOwnName reports whether a key, or the name of a grant, is one that the service has made.
func isOwnName(name string) bool { return strings.HasPrefix(name, "§") }
