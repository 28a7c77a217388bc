package reads

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// clockSlack is how far a caller's clock may be ahead, and how far those of two partitions usually differ at most.
const clockSlack = time.Second

// AccountAt returns an account as it was at a time.
func (r *Reader) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	account, last, err := r.readAt(ctx, id, at)
	if err != nil {
		return nil, err
	}
	if last.Held == unknownHeld {
		return nil, errRetiredAt(id, at.UnixMilli())
	}
	past := &journal.State{ID: id, Balance: last.Balance, Held: last.Held, Version: last.Version, At: last.At}
	if account.isSplit() {
		if err := r.addShardsBefore(ctx, account, past, at.UnixMilli()+1); err != nil {
			return nil, err
		}
	}
	shown := showFigures(past, account.terms.Terms)
	if err := r.rewindSettings(ctx, shown, at.UnixMilli()); err != nil {
		return nil, err
	}
	return shown, nil
}

// readAt returns an account, and the figures that it had at a time when it existed.
func (r *Reader) readAt(ctx context.Context, id string, at time.Time) (stored, *journal.Entry, error) {
	if err := r.checkNotFuture(ctx, at); err != nil {
		return stored{}, nil, err
	}
	account, err := r.readStored(ctx, id)
	if err != nil {
		return stored{}, nil, err
	}
	last, err := r.figuresBefore(ctx, account.State, at.UnixMilli()+1)
	if err != nil {
		return stored{}, nil, err
	}
	if last.Version == 0 {
		return stored{}, nil, ledger.Refuse(ledger.AccountNotFound,
			"account %q did not exist at %s", id, at.UTC().Format(time.RFC3339Nano)).On(id)
	}
	return account, last, nil
}

// checkNotFuture refuses a time that has not come, because the figures of that time are not known yet.
func (r *Reader) checkNotFuture(ctx context.Context, at time.Time) error {
	now := r.engine.Now()
	if !at.After(now.Add(clockSlack)) {
		return nil
	}
	// Entries go by Redis's clock, so the ledger's time can be ahead of this instance's.
	cursors, err := r.db.Cursors(ctx)
	if err != nil {
		return err
	}
	for _, cursor := range cursors {
		if at.UnixMilli() <= cursor.At {
			return nil
		}
	}
	return errFuture("at", at, now)
}

func errFuture(parameter string, asked, now time.Time) error {
	return ledger.Invalid("%[1]s is %[2]s, which is in the future, so its figures are not known yet; "+
		"it is now %[3]s, and leaving %[1]s out gives the present",
		parameter, asked.UTC().Format(time.RFC3339), now.UTC().Format(time.RFC3339))
}

// addShardsBefore adds to a split account's own figures all the money that its shards had before a time.
func (r *Reader) addShardsBefore(ctx context.Context, account stored, past *journal.State, before int64) error {
	parts, err := r.readParts(ctx, account)
	if err != nil {
		return err
	}
	versions := map[string]int64{}
	for _, shard := range parts[1:] {
		last, err := r.figuresBefore(ctx, shard, before)
		if err != nil {
			return err
		}
		versions[shard.ID] = last.Version
		past.Balance += last.Balance
		// A shard's opening is part of the account's, and has no version of its own.
		past.Version += max(0, last.Version-1)
		past.At = max(past.At, last.At)
	}
	moving, err := r.betweenShards(ctx, account.ID, versions, before)
	past.Balance += moving
	return err
}

// figuresBefore returns the figures of an account's last entry before a time. They are zero if the
// account is younger. They are never those of an entry that came after the state was read.
func (r *Reader) figuresBefore(ctx context.Context, state *journal.State, before int64) (*journal.Entry, error) {
	if state.At < before {
		return latestFigures(state), nil
	}
	last, err := r.db.LastFigures(ctx, state.ID, before)
	if err != nil || last != nil {
		return last, err
	}

	life, err := r.readLifespan(ctx, state)
	switch {
	case err != nil:
		return nil, err
	case life.createdAt >= before:
		return &journal.Entry{}, nil
	case before < life.keptFrom:
		return nil, errRetiredAt(state.ID, before)
	default:
		return r.lastRetiredFigures(ctx, state.ID, life.keptFrom)
	}
}

// latestFigures returns the figures of a state's last entry.
func latestFigures(state *journal.State) *journal.Entry {
	counters := state.Count()
	return &journal.Entry{
		Version:     state.Version,
		At:          state.At,
		Balance:     state.Balance,
		Held:        state.Held,
		TotalInLow:  counters.TotalInLow,
		TotalInHigh: counters.TotalInHigh,
	}
}

// lifespan says when an account was opened, and from when the ledger's entries are kept.
type lifespan struct{ createdAt, keptFrom int64 }

func (r *Reader) readLifespan(ctx context.Context, state *journal.State) (lifespan, error) {
	query := r.db.From(ctx, "accounts", "created_at").Where("id = ?", state.ID)
	createdAt, err := persist.First(persist.Collect(query, persist.ScanMoment))
	if err != nil {
		return lifespan{}, err
	}
	if createdAt == nil {
		// This is a shard whose opening is not committed.
		createdAt = &state.At
	}
	keptFrom, err := r.db.KeptFrom(ctx)
	return lifespan{createdAt: *createdAt, keptFrom: keptFrom}, err
}
