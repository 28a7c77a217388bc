package client

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
)

// To sends the money of a debit or a capture to another account. The API key must be allowed to send transfers.
func To(receiver string) Option { return func(op *ledger.Operation) { op.To = receiver } }

// Legs is [To] for several receivers. The operation's amount must be their sum, or else 0.
func Legs(legs ...ledger.Leg) Option {
	// The list is never nil, so that one with no legs is refused and not ignored.
	return func(op *ledger.Operation) { op.Legs = append([]ledger.Leg{}, legs...) }
}

// Pay is a transfer to several receivers, such as a shop and your own fees. The result's Rejected has any
// leg that came back because its receiver, in another partition, turned it down.
func (c *Client) Pay(ctx context.Context, from string, legs []ledger.Leg, options ...Option) (*ledger.Result, error) {
	op := ledger.Operation{Type: ledger.Transfer, Account: from}
	Legs(legs...)(&op)
	return c.Apply(ctx, op, options...)
}

// RefundLegs takes amounts back from some receivers of the payment whose key is ref.
// [Client.RefundAll] takes back all that is left, from all of them.
func (c *Client) RefundLegs(
	ctx context.Context, account, ref string, legs []ledger.Leg, options ...Option,
) (*ledger.Result, error) {
	op := ledger.Operation{Type: ledger.Refund, Account: account, Ref: ref}
	Legs(legs...)(&op)
	return c.Apply(ctx, op, options...)
}
