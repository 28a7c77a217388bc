package reads

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

var errNoVerdict = engine.Unavailable("which accounts can spend is unknown while Redis is away")

// judge previews committed accounts. While Redis is away it fails, where Live would leave out what they can spend.
func (r *Reader) judge(ctx context.Context, ids []string, probe journal.Probe) ([]*journal.Preview, error) {
	previews, err := r.router.Previews(ctx, ids, probe)
	if slices.ContainsFunc(previews, func(p *journal.Preview) bool { return p == nil || p.At == 0 }) {
		return nil, errNoVerdict
	}
	return previews, err
}

// Standings says of committed accounts whether they can spend an amount now, or anything if that is 0.
func (r *Reader) Standings(ctx context.Context, ids []string, amount int64) ([]*journal.Standing, error) {
	probe := journal.Probe{Amount: amount, Brief: true}
	previews, err := r.judge(ctx, ids, probe)
	if err != nil {
		return nil, err
	}
	standings := make([]*journal.Standing, len(previews))
	for i, preview := range previews {
		standings[i] = &preview.Standing
		if preview.State.ID == "" {
			continue
		}
		// The script has sent the whole account, because it could not judge it alone.
		account, err := r.showLive(ctx, preview, probe)
		if err != nil {
			return nil, err
		}
		preview.Spendable = account.Spendable
		preview.BlockedBy = account.BlockedBy
		preview.IsLow = account.Low()
		preview.Parent = account.Parent
	}
	return standings, nil
}

// needingAttention has a place for each of some committed accounts, which is nil unless that one is blocked or low.
// Few are, so only those are read whole. Nothing can be done about a closed account, and it is left out.
func (r *Reader) needingAttention(ctx context.Context, ids []string, amount int64) ([]*ledger.Account, error) {
	standings, err := r.Standings(ctx, ids, amount)
	if err != nil {
		return nil, err
	}
	var places []int
	var troubled []string
	for i, standing := range standings {
		if (standing.Blocked() || standing.IsLow) && !isClosed(standing) {
			places = append(places, i)
			troubled = append(troubled, ids[i])
		}
	}

	probe := journal.Probe{Amount: amount}
	previews, err := r.judge(ctx, troubled, probe)
	if err != nil {
		return nil, err
	}
	whole, err := r.showAll(ctx, previews, probe)
	if err != nil {
		return nil, err
	}
	accounts := make([]*ledger.Account, len(ids))
	for i, account := range whole {
		// The account may have changed between the two reads.
		if account.Status != ledger.Closed && (account.Blocked() || account.Low()) {
			accounts[places[i]] = account
		}
	}
	return accounts, nil
}

func isClosed(s *journal.Standing) bool {
	return s.Blocked() && s.BlockedBy.Code == ledger.AccountClosed && s.BlockedBy.Account == s.Account
}
