package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// checkRevocations wants each revocation to name a credit, and to take the whole of a plain one.
func (a *audit) checkRevocations(ctx context.Context, entries []journal.Entry) error {
	var revocations []*journal.Entry
	var credits []journal.KeyID
	for i := range entries {
		if e := &entries[i]; e.Type == ledger.Revocation {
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
		if wrong := checkRevocation(e, found.Keys[credits[i]]); wrong != nil {
			a.findAt(e, wrong)
		}
	}
	return nil
}

func checkRevocation(e, credit *journal.Entry) *fault {
	switch {
	case credit != nil && credit.Retired:
		return nil
	case credit == nil || credit.Type != ledger.Credit:
		return faultOf(BrokenRule, "the revocation names %q, which is no credit", e.Ref)
	case credit.Grants == "" && e.Delta != -credit.Delta:
		return faultOf(BrokenRule, "the revocation takes %d of the plain credit %q, which gave %d",
			-e.Delta, e.Ref, credit.Delta)
	case credit.Grants != "" && e.Grants == "" && e.Delta != 0:
		return faultOf(BrokenRule, "the revocation of grant %q takes plain money", e.Ref)
	default:
		return nil
	}
}
