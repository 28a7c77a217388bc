package engine

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
)

// postingLock is held to set a posting and to close an account. These checks
// span partitions, so no script can make them.
const postingLock = "posting"

// maxPostingChain bounds how many accounts money may be posted through.
const maxPostingChain = 16

// checkPosting refuses a target that could not take what the account posts.
func (e *Engine) checkPosting(ctx context.Context, id string, terms ledger.Terms) error {
	to := terms.Posting.To
	state, target, err := e.state(ctx, to)
	switch {
	case err != nil:
		return err
	case !state.committed:
		return ledger.NoAccount(to)
	case target.Status == ledger.Closed:
		return ledger.Refuse(ledger.AccountClosed, "the posting target %q is closed", to).On(to)
	case target.Currency != terms.Currency || target.Scale != terms.Scale:
		return ledger.Refuse(ledger.CurrencyMismatch, "the posting target %q differs from %q in currency or scale", to, id).On(to)
	case target.Shards > 0:
		return ledger.Invalid("the posting target %q has shards, and takes only debits and credits", to)
	}
	for range maxPostingChain {
		if target.Posting == nil {
			return nil
		}
		if target.Posting.To == id {
			return ledger.Invalid("posting from %q to %q would make a cycle", id, to)
		}
		if _, target, err = e.state(ctx, target.Posting.To); err != nil {
			return err
		}
	}
	return ledger.Invalid("posting from %q to %q would pass through more than %d accounts", id, to, maxPostingChain)
}

// checkNotTarget refuses to close an account to which another posts.
func (e *Engine) checkNotTarget(ctx context.Context, id string) error {
	source, err := e.db.PostingSource(ctx, id)
	if source == nil {
		return err
	}
	return ledger.Refuse(ledger.AccountNotEmpty, "account %q is the posting target of %q", id, *source).On(id)
}
