package reconcile

import (
	"context"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A restrictedDraw is new spending that an entry took from a grant with applies_to.
type restrictedDraw struct {
	entry *journal.Entry
	grant journal.Grant
}

// restrictedDraws returns those of an entry that has not been applied yet.
func (c *grantCheck) restrictedDraws(e *journal.Entry) (draws []restrictedDraw) {
	if !c.anyRestricted || !isSpending(e) || e.Delta > 0 {
		return nil
	}
	for _, part := range ownParts(e) {
		// What a hold had reserved was judged when it did.
		var spent int64
		if e.Delta < 0 {
			spent = part.Amount
		}
		grant := c.sums[part.Grant]
		if grant != nil && grant.AppliesTo != "" && spent+part.Held > 0 {
			draws = append(draws, restrictedDraw{entry: e, grant: *grant})
		}
	}
	return draws
}

// hold names the hold whose metadata decides for the draw, if the entry's own does not.
func (d restrictedDraw) hold() (id journal.KeyID, decides bool) {
	e := d.entry
	id = journal.KeyID{Account: e.Account, Key: e.Ref}
	// An ancestor's copy names the budget that has the hold.
	if e.PeerVersion != 0 {
		id.Account = e.Counterparty
	}
	return id, e.Type == ledger.Capture || e.Type == ledger.Renewal
}

// checkDraws wants a restricted grant to pay only for operations that have its metadata.
func (a *audit) checkDraws(ctx context.Context, draws []restrictedDraw) error {
	var wanted journal.Wanted
	for _, draw := range draws {
		if id, decides := draw.hold(); decides {
			wanted.Keys = append(wanted.Keys, id)
		}
	}
	var holds journal.Found
	if len(wanted.Keys) > 0 {
		var err error
		if holds, err = a.DB.Read(ctx, 0, wanted); err != nil {
			return err
		}
	}

	for _, draw := range draws {
		deciding := draw.entry
		if id, decides := draw.hold(); decides {
			deciding = holds.Keys[id]
		}
		// A hold that was closed when it was retired has left no metadata.
		if deciding != nil && !deciding.Retired && !admits(&draw.grant, deciding.Metadata) {
			a.findAt(draw.entry, faultOf(BadGrant, "the %s draws on grant %q, which applies only to %s",
				draw.entry.Type, draw.grant.Grant, draw.grant.AppliesTo))
		}
	}
	return nil
}

func admits(grant *journal.Grant, metadata string) bool {
	// A restriction that is unreadable admits nothing.
	restriction, _ := grant.Restriction()
	labels := maps.Collect(journal.Members(metadata))
	for name, values := range restriction {
		if slices.Contains(values, labels[name]) {
			return true
		}
	}
	return false
}

func checkRestrictedRepayNothing(grants []journal.Grant, parts []ledger.GrantPart) *fault {
	for _, grant := range grants {
		repays := func(part ledger.GrantPart) bool { return part.Grant == grant.Grant && part.Repaid > 0 }
		if grant.AppliesTo != "" && slices.ContainsFunc(parts, repays) {
			return faultOf(BadGrant, "grant %q pays off debt, although it has applies_to", grant.Grant)
		}
	}
	return nil
}

// checkRestrictedCount checks the figure without which the rules would count restricted grants as anyone's funds.
func checkRestrictedCount(counters *journal.Counters) *fault {
	var count int64
	for _, grant := range counters.Grants {
		if grant.AppliesTo != "" {
			count++
		}
	}
	if count != counters.Restricted {
		return faultOf(BadGrant, "the account counts %d grants with applies_to, but has %d", counters.Restricted, count)
	}
	return nil
}
