// Package mend brings back a ledger's time that a fast clock has put ahead. Time never
// goes back within a partition, so it would otherwise stand still until the clocks got there.
package mend

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// page is how many accounts or runs are read at once.
const page = 200

// Mended says what was done. Was is zero if the time was not ahead.
type Mended struct {
	Was, Now time.Time
	Entries  int64
	// Early lists the accounts that had the allowance of a period that is still to come. That now stands
	// for the present period's.
	Early []string
}

// Time drains every journal, and then replaces each later time by the present, in one transaction
// that also fences the partitions. If it is interrupted before that ends, nothing changed.
func Time(ctx context.Context, db *persist.DB, redis *cache.Cache, config syncer.Config) (Mended, error) {
	if err := checkClock(ctx, db, redis); err != nil {
		return Mended{}, err
	}
	syncers := make([]*syncer.Syncer, config.Partitions)
	for i := range syncers {
		syncers[i] = syncer.New(db, redis, i, config)
	}
	ahead, err := anyIsAhead(ctx, db, syncers, config.Now())
	if err != nil || !ahead {
		return Mended{}, err
	}
	cursors, err := syncer.DrainStopped(ctx, db, redis, config)
	if err != nil {
		return Mended{}, err
	}
	mended := Mended{Now: journal.Time(config.Now().UnixMilli())}
	if err := db.AddMonths(ctx, mended.Now, mended.Now); err != nil {
		return Mended{}, err
	}
	err = db.Atomically(ctx, func(tx *persist.DB) error { return mended.store(ctx, tx, cursors) })
	if errors.Is(err, persist.ErrMoved) {
		return Mended{}, syncer.ErrWroteMeanwhile
	}
	if err != nil {
		return Mended{}, err
	}
	for _, s := range syncers {
		if err := s.Pass(ctx); err != nil {
			config.Log.Warn("cannot rebuild Redis; the first instance will", "error", err.Error())
		}
	}
	return mended, nil
}

// anyIsAhead reports whether a partition's time is ahead, in the database or in its journal.
func anyIsAhead(ctx context.Context, db *persist.DB, syncers []*syncer.Syncer, now time.Time) (bool, error) {
	limit := now.Add(cache.MaxSkew)
	for i, s := range syncers {
		cursor, err := db.Cursor(ctx, i)
		if err != nil {
			return false, err
		}
		head, err := s.Redis.Inspect(ctx, &cursor)
		if err != nil {
			return false, err
		}
		if journal.Time(cursor.At).After(limit) || head.Relation.ContinuesCursor() && head.At.After(limit) {
			return true, nil
		}
	}
	return false, nil
}

// checkClock wants both stores to agree with this host, since a slow clock would take true
// times for false ones.
func checkClock(ctx context.Context, db *persist.DB, redis *cache.Cache) error {
	if redis.Embedded() {
		return nil
	}
	ahead, err := db.ClockAhead(ctx)
	if err != nil {
		return err
	}
	apart := ahead.Abs()
	nodes, err := redis.Survey(ctx)
	for _, node := range nodes {
		apart = max(apart, node.Ahead.Abs())
	}
	if apart > cache.MaxSkew {
		return fmt.Errorf("this host's clock is %s from a store's; "+
			"set the clocks right first, as hotledger doctor shows them", apart.Round(time.Second))
	}
	return err
}

func (m *Mended) store(ctx context.Context, tx *persist.DB, cursors []journal.Cursor) (err error) {
	for partition, cursor := range cursors {
		if err := m.fence(ctx, tx, partition, cursor); err != nil {
			return err
		}
	}
	if err := m.mendAccounts(ctx, tx); err != nil {
		return err
	}
	m.Entries, err = countEntriesAhead(ctx, tx, m.Now)
	if err != nil {
		return err
	}
	return bringBack(ctx, tx, m.Now)
}

// fence has Redis rebuilt, and records an incident if the partition's time was ahead.
func (m *Mended) fence(ctx context.Context, tx *persist.DB, partition int, cursor journal.Cursor) error {
	incident := ledger.Incident{At: m.Now, Partition: partition, Generation: cursor.Generation + 1}
	was := journal.Time(cursor.At)
	if was.After(m.Now) {
		incident.Kind = "time_mended"
		incident.Detail = fmt.Sprintf("the partition's time stood at %s; an operator made %s of every later time",
			was.Format(time.RFC3339), m.Now.Format(time.RFC3339))
		if was.After(m.Was) {
			m.Was = was
		}
	}
	_, err := tx.Fence(ctx, cursor, incident)
	return err
}

// mendAccounts mends the times that SQL cannot reach, inside counters and the columns of runs.
func (m *Mended) mendAccounts(ctx context.Context, tx *persist.DB) error {
	after := ""
	for {
		accounts, err := accountsAhead(ctx, tx, m.Now, after)
		if len(accounts) == 0 {
			return err
		}
		for i := range accounts {
			if err := m.mendCounters(ctx, tx, &accounts[i]); err != nil {
				return err
			}
			if err := mendRuns(ctx, tx, accounts[i].ID, m.Now.UnixMilli()); err != nil {
				return err
			}
		}
		after = accounts[len(accounts)-1].ID
	}
}
