// Package reads answers questions about accounts: their live and past figures, and their history.
//
// Its errors are refusals, or else those of the stores as they came.
package reads

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// searchTime is about how long a page looks for its rows. It then ends with those that it has,
// so that a ledger of any size answers in time.
const searchTime = time.Second

// Reader reads one ledger.
type Reader struct {
	db     *persist.DB
	loader *history.Loader
	engine *engine.Engine
	router *routing.Router
}

// New returns a reader. It has live figures from the router, and history from the engine's database.
func New(e *engine.Engine, router *routing.Router, loader *history.Loader) *Reader {
	return &Reader{db: e.DB, loader: loader, engine: e, router: router}
}

// stored is an account as the database has it.
type stored struct {
	*journal.State
	terms journal.StoredTerms
}

func (s stored) isSplit() bool { return s.terms.Shards > 0 }

func (r *Reader) readStored(ctx context.Context, id string) (stored, error) {
	state, err := r.db.Account(ctx, id)
	if err != nil {
		return stored{}, err
	}
	if state == nil {
		return stored{}, ledger.NoAccount(id)
	}
	return decode(state)
}

func decode(state *journal.State) (stored, error) {
	terms, err := state.Terms()
	if err != nil {
		return stored{}, engine.Unavailable("%v", err)
	}
	return stored{State: state, terms: terms}, nil
}

// readSubject reads the account, or the shard, whose history a query is about.
func (r *Reader) readSubject(ctx context.Context, query ledger.HistoryQuery) (stored, error) {
	account, err := r.readStored(ctx, query.Account)
	switch {
	case err != nil || query.Shard == nil:
		return account, err
	case !account.isSplit():
		return stored{}, ledger.Invalid("shard is only for an account with shards, which %q is not", query.Account)
	case *query.Shard < 0 || *query.Shard >= account.terms.Shards:
		return stored{}, ledger.Invalid("shard of %q must be from 0 to %d", query.Account, account.terms.Shards-1)
	default:
		return r.readStored(ctx, ledger.ShardID(query.Account, *query.Shard))
	}
}
