package reads

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
)

// Operation returns what a key applied. One with legs to other partitions counts as committed once
// they have ended, and if all were rejected it gives that refusal.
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
	}
	verdict := journal.Verdict{Entry: entry}
	if entry.WentInTransit() {
		if verdict.Ending, err = r.ending(ctx, entry); err != nil {
			return nil, err
		}
		if verdict.Ending.AllRejected() {
			return nil, routing.ProblemOf(verdict.Ending)
		}
		committed = verdict.Ending.HasEnded()
	}
	if entry.Retired {
		return nil, routing.Retired(entry)
	}

	var result ledger.Result
	routing.Reply(&result, &verdict, nil)
	result.Committed = &committed
	return &result, nil
}

// ending reads the committed steps of the legs that an entry sent to other partitions.
func (r *Reader) ending(ctx context.Context, sent *journal.Entry) (ending *journal.Ending, err error) {
	ending = journal.NewEnding(sent)
	for _, leg := range ending.InTransit {
		leg.Verdict, err = r.committedKey(ctx, leg.Transit().Verdict())
		if leg.Verdict != nil && leg.PaysAtSettlement() {
			leg.Settlement, err = r.committedKey(ctx, leg.Transit().Settlement())
		}
		if err != nil {
			return nil, err
		}
	}
	return ending, nil
}

func (r *Reader) committedKey(ctx context.Context, id journal.KeyID) (*journal.Entry, error) {
	entry, committed, err := r.readKey(ctx, id.Account, id.Key)
	if !committed {
		return nil, err
	}
	return entry, err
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
