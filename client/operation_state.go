package client

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
)

// OperationState says what became of an operation: how a hold stands now, and what was captured,
// refunded, revoked or lapsed. It reads on until the search has reached the present.
func (c *Client) OperationState(ctx context.Context, account, key string) (*ledger.OperationState, error) {
	if problem := ledger.CheckID("account", account); problem != nil {
		return nil, problem
	}
	query := pagingValues(ledger.Paging{})
	query.Set("key", key)
	matches := func(state *ledger.OperationState) bool {
		return subject{account: account, key: key}.matchesResult(&state.Operation)
	}

	entries := []ledger.Entry{}
	for {
		state, err := readMatching(ctx, c, get(accountPath(account)+"/operations/state", query), matches)
		if err != nil {
			return nil, err
		}
		entries = append(entries, state.Entries...)
		if state.Next == nil {
			state.Entries = entries
			return state, nil
		}
		query.Set("after", *state.Next)
	}
}
