package client

import (
	"context"
	"iter"

	"github.com/hotledger/hotledger/ledger"
)

// UndeliveredEvents lists the events that their receivers have not taken, oldest first.
func (c *Client) UndeliveredEvents(
	ctx context.Context, filter ledger.EventFilter,
) iter.Seq2[ledger.UndeliveredEvent, error] {
	values := pagingValues(ledger.Paging{})
	setText(values, "id", filter.ID)
	setText(values, "type", filter.Type)
	setText(values, "account", filter.Account)
	setText(values, "receiver", filter.Receiver)
	setText(values, "state", filter.State)
	return list[ledger.UndeliveredEvent](ctx, c, "/v1/events", values)
}

// ResendEvents has undelivered events tried again at once, and counts them. An empty filter chooses all.
func (c *Client) ResendEvents(ctx context.Context, filter ledger.EventFilter) (int64, error) {
	resent, err := read[ledger.Resent](ctx, c, post("/v1/events/resend", encode(filter)))
	if err != nil {
		return 0, err
	}
	return resent.Count, nil
}
