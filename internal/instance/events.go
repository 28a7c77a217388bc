package instance

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
)

// UndeliveredEvents returns a page of the events that their receivers have not taken.
func (in *Instance) UndeliveredEvents(
	ctx context.Context, filter ledger.EventFilter, paging ledger.Paging,
) (ledger.Page[ledger.UndeliveredEvent], error) {
	page, err := in.outbox.List(ctx, filter, paging)
	if err != nil {
		return page, in.Engine.ProblemOf(err)
	}
	return page, nil
}

// ResendEvents makes undelivered events due at once, and counts them. It is safe to repeat.
func (in *Instance) ResendEvents(ctx context.Context, filter ledger.EventFilter) (int64, error) {
	return in.outbox.Resend(ctx, filter)
}
