package reads

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
)

// Operation returns what a key applied. A transfer to another partition counts as committed once
// its receiver's verdict is, and a rejected one gives its refusal.
func (r *Reader) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	entry, committed, err := r.findKey(ctx, account, key)
	switch {
	case err != nil:
		return nil, err
	case entry == nil:
		return nil, ledger.Refuse(ledger.OperationNotFound,
			"account %q has no operation with the key %q", account, key).On(account)
	case entry.Fingerprint == journal.Voided:
		return nil, ledger.Refuse(ledger.OperationNotFound,
			"key %q of account %q was voided, and can never apply", key, account).On(account)
	case entry.WentInTransit():
		var verdict *journal.Entry
		verdict, committed, err = r.readKey(ctx, entry.Counterparty, journal.AcceptKey(account, key))
		if err != nil {
			return nil, err
		}
		if committed && routing.Rejection(verdict) != nil {
			return nil, routing.Rejection(verdict)
		}
	}
	if entry.Retired {
		return nil, routing.Retired(entry)
	}

	var result ledger.Result
	routing.Reply(&result, entry, nil)
	result.Committed = &committed
	return &result, nil
}

// findKey looks for a key on an account, and then on its shards if it has any.
func (r *Reader) findKey(ctx context.Context, account, key string) (entry *journal.Entry, committed bool, err error) {
	entry, committed, err = r.readKey(ctx, account, key)
	if err != nil || entry != nil {
		return entry, committed, err
	}
	_, terms, err := r.router.State(ctx, account)
	if err != nil || terms.Shards == 0 {
		return nil, false, err
	}
	return r.router.KeyOf(ctx, routing.SplitOf(account, terms), key)
}

func (r *Reader) readKey(ctx context.Context, account, key string) (entry *journal.Entry, committed bool, err error) {
	return r.engine.Of(account).Key(ctx, journal.KeyID{Account: account, Key: key})
}
