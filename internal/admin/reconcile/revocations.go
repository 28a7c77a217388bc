package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// checkRevocations wants each revocation of a caller to name a credit or an allowance's grant, and to take
// only that money.
func (a *audit) checkRevocations(ctx context.Context, entries []journal.Entry) error {
	var revocations []*journal.Entry
	var credits []journal.KeyID
	for i := range entries {
		e := &entries[i]
		switch {
		case e.Type != ledger.Revocation || isOwnName(e.Key):
		case isOwnName(e.Ref):
			if wrong := checkTakesItsGrant(e, e.Parts()); wrong != nil {
				a.findAt(e, wrong)
			}
		default:
			revocations = append(revocations, e)
			credits = append(credits, journal.KeyID{Account: e.Account, Key: e.Ref})
		}
	}
	if len(revocations) == 0 {
		return nil
	}
	found, err := a.DB.Read(ctx, 0, journal.Wanted{Keys: credits})
	if err != nil {
		return err
	}
	for i, e := range revocations {
		if wrong := a.checkRevocation(e, found.Keys[credits[i]]); wrong != nil {
			a.findAt(e, wrong)
		}
	}
	return nil
}

func (a *audit) checkRevocation(e, credit *journal.Entry) *fault {
	switch {
	case credit != nil && credit.Retired:
		return nil
	case credit == nil || credit.Type != ledger.Credit:
		return faultOf(BrokenRule, "the revocation names %q, which is no credit", e.Ref)
	case credit.Grants != "" || credit.GrantTerms != "":
		return checkTakesItsGrant(e, e.Parts())
	}
	if sum := a.revoked.add(e); sum > credit.Delta {
		return faultOf(BrokenRule, "revocations take %d of the plain credit %q, which gave %d",
			sum, e.Ref, credit.Delta)
	}
	return nil
}

// checkTakesItsGrant wants all that a revocation takes to be money of the grant that it names.
func checkTakesItsGrant(e *journal.Entry, parts []ledger.GrantPart) *fault {
	var taken int64
	for _, part := range parts {
		if part.Grant == e.Ref {
			taken += part.Amount
		}
	}
	if taken != -e.Delta {
		return faultOf(BrokenRule, "the revocation of grant %q takes plain money, or another grant's", e.Ref)
	}
	return nil
}

// revokedSums has what has been revoked of each plain credit of one account, as far as maxFollowed.
type revokedSums struct {
	account string
	sums    map[string]int64
}

// add counts a revocation, and returns the sum for its credit. Accounts come one after another.
func (r *revokedSums) add(e *journal.Entry) int64 {
	if e.Account != r.account {
		*r = revokedSums{account: e.Account, sums: map[string]int64{}}
	}
	sum, isFollowed := r.sums[e.Ref]
	sum -= e.Delta
	if isFollowed || len(r.sums) < maxFollowed {
		r.sums[e.Ref] = sum
	}
	return sum
}
