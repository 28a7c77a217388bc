package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// postingLock is held to set a posting and to close an account. Their checks span partitions,
// so no script can make them.
const postingLock = "posting"

// maxPostingChain bounds how many accounts money may be posted through.
const maxPostingChain = 16

// checkPosting refuses a target that could not take what the account posts. known has the
// committed accounts that were read under the lock, and gains those that are read here.
func (r *Router) checkPosting(
	ctx context.Context, id string, terms ledger.Terms, known map[string]*journal.State,
) error {
	to := terms.Posting.To
	target, err := r.cachedTerms(ctx, to, known)
	switch {
	case err != nil:
		return err
	case target.Parent != "":
		return budgetAsTarget(to)
	case target.Status == ledger.Closed:
		return ledger.Refuse(ledger.AccountClosed, "the posting target %q is closed", to).On(to)
	case target.Currency != terms.Currency || target.Scale != terms.Scale:
		return ledger.Refuse(ledger.CurrencyMismatch,
			"the posting target %q differs from %q in currency or scale", to, id).On(to)
	case target.Shards > 0:
		return ledger.Invalid(
			"the posting target %q has shards, and a split account can post but cannot be posted to",
			to,
		)
	}

	// The target may post in its turn. That chain must end, and not at this account.
	for range maxPostingChain {
		if target.Posting == nil {
			return nil
		}
		if target.Posting.To == id {
			return ledger.Invalid("posting from %q to %q would make a cycle", id, to)
		}
		target, err = r.cachedTerms(ctx, target.Posting.To, known)
		if err != nil {
			return err
		}
	}
	return ledger.Invalid("posting from %q to %q would pass through more than %d accounts", id, to, maxPostingChain)
}

func budgetAsTarget(id string) *ledger.Problem {
	return ledger.Invalid("the posting target %q is a budget, whose balance is a limit and not money; "+
		"post to the wallet above it", id)
}
