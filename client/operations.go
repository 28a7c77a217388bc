package client

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/hotledger/hotledger/ledger"
)

// NewKey returns a UUIDv7. Keys in time order keep the ledger's index fast.
func NewKey() string { return uuid.Must(uuid.NewV7()).String() }

// Option sets an optional part of an operation.
type Option func(*ledger.Operation)

// Key names the operation. Name it after the event that it pays for, and it
// applies once even if your own process restarts and sends it again.
func Key(key string) Option { return func(op *ledger.Operation) { op.Key = key } }

// Partial takes what funds and caps allow, if that is above zero.
func Partial() Option { return func(op *ledger.Operation) { op.Partial = true } }

// Force books a cost already incurred, past funds, caps, rate limit and freeze. The API key
// must be an admin's, or have allow=force.
func Force() Option { return func(op *ledger.Operation) { op.Force = true } }

// KeepHold makes a capture leave the rest of its hold in place.
func KeepHold() Option { return func(op *ledger.Operation) { op.Final = new(false) } }

// ExpiresIn sets how long a hold lasts. It makes a credit a grant, which lasts so long from its start.
func ExpiresIn(d time.Duration) Option {
	return func(op *ledger.Operation) { op.ExpiresIn = ledger.Duration(d) }
}

// Code names an item of a suspense register.
func Code(code string) Option { return func(op *ledger.Operation) { op.Code = code } }

// OccurredAt says when the operation really happened. With [Force], it counts in the cap periods of that time.
func OccurredAt(t time.Time) Option { return func(op *ledger.Operation) { op.OccurredAt = t } }

// ExpiresAt makes a credit a grant, which cannot be spent from then on.
func ExpiresAt(t time.Time) Option { return func(op *ledger.Operation) { op.ExpiresAt = t } }

// StartsAt makes a credit a grant, which is not in the balance and cannot be spent until then.
func StartsAt(t time.Time) Option { return func(op *ledger.Operation) { op.StartsAt = t } }

// AppliesTo makes a credit a grant, which pays only for operations whose metadata has a name with one of some values.
func AppliesTo(name string, values ...string) Option {
	return func(op *ledger.Operation) { op.AppliesTo = ledger.AppliesTo{name: values} }
}

// Priority makes a credit a grant. The lowest, from 0 to 100, is spent first.
func Priority(priority int) Option { return func(op *ledger.Operation) { op.Priority = &priority } }

// CaptureOnExpiry has a hold charged in full when it expires.
func CaptureOnExpiry() Option { return func(op *ledger.Operation) { op.OnExpiry = ledger.Capture } }

// Reserve sets what a renewal leaves reserved. Zero closes the hold.
func Reserve(amount int64) Option { return func(op *ledger.Operation) { op.Reserves(amount) } }

// Metadata labels the operation's entries.
func Metadata(m ledger.Metadata) Option { return func(op *ledger.Operation) { op.Metadata = m } }

// Debit takes an amount, in minor units, out of an account.
func (c *Client) Debit(ctx context.Context, account string, amount int64, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Debit, Account: account, Amount: amount}, options...)
}

// Credit adds an amount to an account.
func (c *Client) Credit(ctx context.Context, account string, amount int64, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Credit, Account: account, Amount: amount}, options...)
}

// Transfer moves an amount between two accounts.
func (c *Client) Transfer(
	ctx context.Context, from, to string, amount int64, options ...Option,
) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Transfer, Account: from, To: to, Amount: amount}, options...)
}

// Hold reserves an amount. The result's Key is what Capture and Release refer to.
func (c *Client) Hold(ctx context.Context, account string, amount int64, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Hold, Account: account, Amount: amount}, options...)
}

// Capture spends an amount of a hold and frees the rest. An amount of zero is
// refused; [Client.Release] frees a hold that cost nothing.
func (c *Client) Capture(
	ctx context.Context, account, hold string, amount int64, options ...Option,
) (*ledger.Result, error) {
	return c.applyPart(
		ctx,
		ledger.Operation{Type: ledger.Capture, Account: account, Ref: hold, Amount: amount},
		options,
	)
}

// CaptureAll spends all that is left of a hold.
func (c *Client) CaptureAll(ctx context.Context, account, hold string, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Capture, Account: account, Ref: hold}, options...)
}

// Release frees all that is left of a hold.
func (c *Client) Release(ctx context.Context, account, hold string, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Release, Account: account, Ref: hold}, options...)
}

// Renew books what is new of used, the total spent from a hold so far, and reserves
// what is left, or the amount of [Reserve], as a new hold of the same name.
func (c *Client) Renew(
	ctx context.Context, account, hold string, used int64, options ...Option,
) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Renewal, Account: account, Ref: hold, Used: &used}, options...)
}

// Adjust changes the balance of one account by a signed amount. It is not spending.
func (c *Client) Adjust(ctx context.Context, account string, amount int64, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Adjustment, Account: account, Amount: amount}, options...)
}

// AdjustTo is [Client.Adjust] by whatever reaches a balance.
func (c *Client) AdjustTo(
	ctx context.Context, account string, balance int64, options ...Option,
) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Adjustment, Account: account, Balance: &balance}, options...)
}

// Revoke takes back all that is left of the credit whose key is ref, or of the allowance's grant of that name.
// Of a grant that is what is neither spent nor held.
func (c *Client) Revoke(ctx context.Context, account, ref string, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Revocation, Account: account, Ref: ref}, options...)
}

// RevokePart is [Client.Revoke] for an amount. A grant stays live.
func (c *Client) RevokePart(
	ctx context.Context, account, ref string, amount int64, options ...Option,
) (*ledger.Result, error) {
	op := ledger.Operation{Type: ledger.Revocation, Account: account, Ref: ref, Amount: amount}
	return c.applyPart(ctx, op, options)
}

// Refund gives back an amount of the debit or capture whose key is ref.
func (c *Client) Refund(
	ctx context.Context, account, ref string, amount int64, options ...Option,
) (*ledger.Result, error) {
	return c.applyPart(ctx, ledger.Operation{Type: ledger.Refund, Account: account, Ref: ref, Amount: amount}, options)
}

// RefundAll gives back all that is left of a debit or capture.
func (c *Client) RefundAll(ctx context.Context, account, ref string, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Refund, Account: account, Ref: ref}, options...)
}

// applyPart refuses an amount of zero, which the service would take to mean all that is left.
func (c *Client) applyPart(ctx context.Context, op ledger.Operation, options []Option) (*ledger.Result, error) {
	if problem := ledger.CheckRange("amount", op.Amount, 1); problem != nil {
		return nil, problem
	}
	return c.Apply(ctx, op, options...)
}

// Void makes sure that the key ref never applies, or fails with ledger.AlreadyApplied.
func (c *Client) Void(ctx context.Context, account, ref string, options ...Option) (*ledger.Result, error) {
	return c.Apply(ctx, ledger.Operation{Type: ledger.Void, Account: account, Ref: ref}, options...)
}

// Resolve ends the doubt about a key by voiding it. It returns the operation if
// that had applied, and nil if it had not and now never will. After an error
// the doubt stands.
func (c *Client) Resolve(ctx context.Context, account, key string) (*ledger.Result, error) {
	_, err := c.Void(ctx, account, key)
	if err == nil {
		return nil, nil
	}
	problem, isRefusal := errors.AsType[*ledger.Problem](err)
	if isRefusal && problem.Code == ledger.AlreadyApplied && problem.Operation != nil {
		return problem.Operation, nil
	}
	// The caller's doubt is about its own key, not the void's.
	if doubt, ok := errors.AsType[*DoubtError](err); ok {
		err = doubt.Last
	}
	return nil, &DoubtError{Account: account, Key: key, Last: err}
}

// Apply sends any operation, under a new key if it has none.
func (c *Client) Apply(ctx context.Context, op ledger.Operation, options ...Option) (*ledger.Result, error) {
	for _, option := range options {
		option(&op)
	}
	if problem := prepare(&op); problem != nil {
		return nil, problem
	}
	send := c.sendAlone
	if c.config.Merge {
		send = c.sendMerged
	}
	return write(ctx, c, subjectOf(&op), func() (*ledger.Result, *failure) { return send(ctx, op) })
}

// prepare gives an operation a key if it has none, and checks it. That cannot be left to the
// service, because HTTP and JSON would quietly repair some faults,
// such as a space around a key or invalid UTF-8 in metadata.
func prepare(op *ledger.Operation) *ledger.Problem {
	if op.Key == "" {
		op.Key = NewKey()
	}
	return op.Check()
}

// sendAlone makes one attempt on the operation's own route, whose path and header name it.
func (c *Client) sendAlone(ctx context.Context, op ledger.Operation) (*ledger.Result, *failure) {
	body := op
	body.Type, body.Account, body.Key = "", "", ""
	r := post(accountPath(op.Account)+"/"+string(op.Type)+"s", encode(&body))
	r.key = op.Key

	var result ledger.Result
	header, failed := c.attempt(ctx, r, &result)
	about := subjectOf(&op)
	if failed != nil {
		return nil, failed.unlessMisdirected(about)
	}
	if !about.matchesResult(&result) {
		return nil, lost(errMisdirected)
	}
	result.Replayed = header.Get("Idempotent-Replayed") == "true"
	return &result, nil
}
