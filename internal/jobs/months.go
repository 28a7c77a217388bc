package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/persist"
)

// monthsTimeout leaves time to wait for a lock on the table of entries.
const monthsTimeout = 30 * time.Second

// months makes the tables of the coming months long before a commit needs them.
type months struct {
	db  *persist.DB
	now func() time.Time
}

func (m months) step(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, monthsTimeout)
	defer cancel()
	if err := m.db.AddComingMonths(ctx, m.now()); err != nil {
		return fmt.Errorf("cannot add the coming months; run hotledger migrate: %w", err)
	}
	return nil
}
