package jobs

import (
	"context"
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/persist"
)

// addMonths makes the coming months' partitions long before a commit needs them.
func addMonths(ctx context.Context, r *routing.Router) error {
	ctx, cancel := context.WithTimeout(ctx, 6*callTimeout)
	defer cancel()
	if err := r.Engine.DB.AddComingMonths(ctx, r.Engine.Now()); err != nil {
		return fmt.Errorf("cannot add the coming months; run hotledger migrate: %w", err)
	}
	return nil
}

// sweeper goes once through the claims of an upgraded ledger, a page at each step,
// and deletes those that format 1 kept for ever.
type sweeper struct {
	db    *persist.DB
	after *journal.ClaimID
}

func (s *sweeper) step(ctx context.Context) error {
	if s.after == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	next, err := s.db.SweepClaims(ctx, *s.after, page)
	if err == nil {
		s.after = next
	}
	return err
}
