package reads

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// OperationState says what became of an operation. Its claim says how it stands now, and the
// entries that refer to it give the sums.
func (r *Reader) OperationState(ctx context.Context, query ledger.OperationQuery) (*ledger.OperationState, error) {
	op, err := r.Operation(ctx, query.Account, query.Key)
	if err != nil {
		return nil, err
	}
	search, err := r.startSearch(ctx, op, query)
	if err != nil {
		return nil, err
	}
	claim, err := r.claimOf(ctx, op)
	if err != nil {
		return nil, err
	}
	if err := search.run(ctx, claim); err != nil {
		return nil, err
	}

	state := &ledger.OperationState{Operation: *op, Entries: search.entries, Next: search.next()}
	sums := search.progress.Sums
	switch {
	case op.Type == ledger.Hold:
		state.Captured = &sums.Captured
		state.Refunded = &sums.Refunded
		r.describeHold(state, claim)
	case op.Type == ledger.Credit:
		state.Revoked = &sums.Revoked
		state.Lapsed = &sums.Lapsed
		err = r.describeGrant(ctx, state)
	case isRefundable(op.Type):
		state.Refunded = &sums.Refunded
		state.Refundable = new(op.Amount - sums.Refunded)
		err = r.describeLegs(ctx, state, claim)
	}
	if err == nil && op.Shard != nil {
		err = r.showWhole(ctx, search.account, &state.Operation)
	}
	return state, err
}

func isRefundable(operation ledger.Type) bool {
	return slices.Contains([]ledger.Type{ledger.Debit, ledger.Capture, ledger.Renewal, ledger.Transfer}, operation)
}

// claimOf returns the committed claim that later operations keep on an operation, or nil.
func (r *Reader) claimOf(ctx context.Context, op *ledger.Result) (*journal.Claim, error) {
	id := journal.ClaimID{Account: op.Account, Kind: journal.ClaimRefund, Name: op.Key}
	if op.Shard != nil {
		id.Account = ledger.ShardID(op.Account, *op.Shard)
	}
	switch op.Type {
	case ledger.Hold:
		id.Kind = journal.ClaimHold
	case ledger.Credit:
		id.Kind = journal.ClaimCredit
	default:
	}
	found, err := r.db.Read(ctx, 0, journal.Wanted{Claims: []journal.ClaimID{id}})
	return found.Claims[id], err
}

// describeHold adds how a hold stands now.
func (r *Reader) describeHold(state *ledger.OperationState, claim *journal.Claim) {
	op := &state.Operation
	state.Remaining = new(int64)
	if claim == nil && !*op.Committed {
		claim = &journal.Claim{State: "open", Remaining: op.Amount, ExpiresAt: op.ExpiresAt.UnixMilli()}
	}
	// A closed hold leaves no claim.
	if claim == nil || claim.State == "closed" {
		state.State = ledger.HoldIsClosed
		return
	}

	state.ExpiresAt = journal.Time(claim.ExpiresAt)
	// A hold that is past its time has expired, whether or not the job has written that yet.
	if claim.State != "open" || !state.ExpiresAt.After(r.engine.Now()) {
		state.State = ledger.HoldIsExpired
		return
	}
	state.State = ledger.HoldIsOpen
	*state.Remaining = claim.Remaining
}

// describeGrant adds how a credit stands now, if it is a live grant.
func (r *Reader) describeGrant(ctx context.Context, state *ledger.OperationState) error {
	grants, err := r.Grants(ctx, state.Operation.Account, time.Time{})
	for _, grant := range grants.Data {
		if grant.Grant == state.Operation.Key {
			state.Remaining = &grant.Remaining
			state.ExpiresAt = grant.ExpiresAt
		}
	}
	return err
}

// showWhole replaces a shard's figures by those that the whole account's history has for the same entry.
func (r *Reader) showWhole(ctx context.Context, account stored, op *ledger.Result) error {
	query := ledger.HistoryQuery{Account: op.Account, Paging: ledger.Paging{Limit: 1}}
	justBefore := entryMark{part: *op.Shard + 1}
	justBefore.At = op.At.UnixMilli()
	justBefore.Version = op.Version - 1
	list, err := r.readEntries(ctx, account, query, justBefore)

	// An operation that is not committed has no such entry yet.
	i := slices.IndexFunc(list.entries, func(entry ledger.Entry) bool { return entry.Key == op.Key })
	if i >= 0 {
		op.Version = list.entries[i].Version
		op.Balance = list.entries[i].Balance
		op.Available = op.Balance - op.Held
		op.Shard = nil
	}
	return err
}
