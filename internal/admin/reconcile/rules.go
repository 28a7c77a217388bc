package reconcile

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// conduct holds one account's entries to the rules that no sum would show to be broken.
type conduct struct {
	unfunded bool
	// allowedUntil is the end of the period that the allowance last granted.
	allowedUntil int64
	// revoked has the credits that were taken back, as far as maxFollowed.
	revoked map[string]bool
}

func (c *conduct) step(e *journal.Entry, parts []ledger.GrantPart) *fault {
	if c.unfunded && (len(parts) > 0 || e.Delta != 0 && !shared(e)) {
		return faultOf(BrokenRule, "the %s gives an unfunded budget money of its own", e.Type)
	}
	switch e.Type {
	case ledger.Adjustment, ledger.TransferOut:
		if len(parts) > 0 {
			return faultOf(BrokenRule, "the %s takes from grant %q, and not plain money alone", e.Type, parts[0].Grant)
		}
		if e.Amount != max(e.Delta, -e.Delta) {
			return faultOf(BrokenRule, "the %s of %d changes the balance by %d", e.Type, e.Amount, e.Delta)
		}
	case ledger.Allowed:
		if cmp.Or(e.OccurredAt, e.At) < c.allowedUntil {
			return faultOf(BrokenRule, "the allowance is given before the period that was last granted has ended")
		}
		c.allowedUntil = e.ExpiresAt
	case ledger.Revocation:
		if c.revoked[e.Ref] {
			return faultOf(BrokenRule, "credit %q is revoked a second time", e.Ref)
		}
		if c.revoked == nil {
			c.revoked = map[string]bool{}
		}
		if len(c.revoked) < maxFollowed {
			c.revoked[e.Ref] = true
		}
	default:
	}
	return nil
}

// checkRevocations wants each to name a credit, and to take the whole of a plain one.
func (a *audit) checkRevocations(ctx context.Context, entries []journal.Entry) error {
	var revocations []*journal.Entry
	var wanted journal.Wanted
	for i := range entries {
		if e := &entries[i]; e.Type == ledger.Revocation {
			revocations, wanted.Keys = append(revocations, e), append(wanted.Keys, journal.KeyID{Account: e.Account, Key: e.Ref})
		}
	}
	if len(revocations) == 0 {
		return nil
	}
	found, err := a.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}
	for i, e := range revocations {
		switch credit := found.Keys[wanted.Keys[i]]; {
		case credit != nil && credit.Retired:
		case credit == nil || credit.Type != ledger.Credit:
			a.find(BrokenRule, e.Account, e.Version, "the revocation names %q, which is no credit", e.Ref)
		case credit.Grants == "" && e.Delta != -credit.Delta:
			a.find(BrokenRule, e.Account, e.Version, "the revocation takes %d of the plain credit %q, which gave %d", -e.Delta, e.Ref, credit.Delta)
		case credit.Grants != "" && e.Grants == "" && e.Delta != 0:
			a.find(BrokenRule, e.Account, e.Version, "the revocation of grant %q takes plain money", e.Ref)
		}
	}
	return nil
}
