package jobs

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// sweep goes once through the claims of an upgraded ledger, a page at each step. It deletes the
// closed holds and finished transfers, which format 1 kept for ever.
type sweep struct {
	db    *persist.DB
	after journal.ClaimID
	done  bool
}

func (s *sweep) step(ctx context.Context) error {
	if s.done {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()

	query := s.db.From(ctx, "claims", "account, kind, name").
		Where("(account, kind, name) > (?, ?, ?)", s.after.Account, s.after.Kind, s.after.Name).
		Order("account, kind, name").
		Limit(pageSize)
	ids, err := persist.Collect(query, func(row persist.Row, id *journal.ClaimID) error {
		return row.Scan(&id.Account, &id.Kind, &id.Name)
	})
	if len(ids) == 0 {
		s.done = err == nil
		return err
	}

	last := ids[len(ids)-1]
	_, err = s.db.Exec(ctx, `DELETE FROM claims
		WHERE (account, kind, name) > (?, ?, ?) AND (account, kind, name) <= (?, ?, ?)
			AND state = 'closed' AND kind IN ('hold', 'flight')`,
		s.after.Account, s.after.Kind, s.after.Name, last.Account, last.Kind, last.Name)
	if err == nil {
		s.after = last
	}
	return err
}
