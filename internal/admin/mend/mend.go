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

// Mended says what was done. Was is zero if the time was not ahead.
type Mended struct {
	Was, Now time.Time
	Entries  int64
	// Early lists the accounts that have had the allowance of a period that is still to come.
	// Giving one for the periods before it would give those twice.
	Early []string
}

// Time drains every journal, and then makes the present of each later time, in one transaction
// that also fences the partitions. If it is interrupted before that ends, nothing changed.
func Time(ctx context.Context, db *persist.DB, redis *cache.Cache, config syncer.Config) (mended Mended, err error) {
	if err := checkClock(ctx, db, redis); err != nil {
		return mended, err
	}
	syncers, ahead := make([]*syncer.Syncer, config.Partitions), false
	for i := range syncers {
		syncers[i] = syncer.New(db, redis, i, config)
		cursor, err := db.Cursor(ctx, i)
		if err != nil {
			return mended, err
		}
		head, err := syncers[i].Redis.Inspect(ctx, &cursor)
		if err != nil {
			return mended, err
		}
		ahead = ahead || isAhead(cursor.At, config.Now()) || head.Relation == cache.OK && isAhead(head.At.UnixMilli(), config.Now())
	}
	if !ahead {
		return mended, nil
	}
	if !redis.Embedded() {
		if id, err := db.RunningInstance(ctx, config.Now); err != nil {
			return mended, err
		} else if id != "" {
			return mended, fmt.Errorf("instance %s is running; stop every instance first", id)
		}
	}
	cursors := make([]journal.Cursor, len(syncers))
	for i, s := range syncers {
		if cursors[i], err = s.Drain(ctx); err != nil {
			return mended, err
		}
	}
	mended.Now = journal.Time(config.Now().UnixMilli())
	if err := db.AddMonths(ctx, mended.Now, mended.Now); err != nil {
		return mended, err
	}
	err = db.Atomically(ctx, func(tx *persist.DB) error { return mended.store(ctx, tx, cursors) })
	if errors.Is(err, persist.ErrMoved) {
		return mended, errors.New("an instance wrote meanwhile; stop every instance, and run this again")
	} else if err != nil {
		return mended, err
	}
	for _, s := range syncers {
		if err := s.Pass(ctx); err != nil {
			config.Log.Warn("cannot rebuild Redis; the first instance will", "error", err.Error())
		}
	}
	return mended, nil
}

func isAhead(at int64, now time.Time) bool { return time.UnixMilli(at).Sub(now) > cache.MaxSkew }

// checkClock wants both stores to agree with this host, since a slow clock would take true times for false ones.
func checkClock(ctx context.Context, db *persist.DB, redis *cache.Cache) error {
	if redis.Embedded() {
		return nil
	}
	server, err := db.Server(ctx)
	if err != nil {
		return err
	}
	nodes, err := redis.Survey(ctx)
	apart := server.Ahead.Abs()
	for _, node := range nodes {
		apart = max(apart, node.Ahead.Abs())
	}
	if apart > cache.MaxSkew {
		return fmt.Errorf("this host's clock is %s from a store's; set the clocks right first, as hotledger doctor shows them", apart.Round(time.Second))
	}
	return err
}

func (m *Mended) store(ctx context.Context, tx *persist.DB, cursors []journal.Cursor) (err error) {
	now := m.Now.UnixMilli()
	for i, cursor := range cursors {
		incident := ledger.Incident{At: m.Now, Partition: i, Generation: cursor.Generation + 1}
		if was := journal.Time(cursor.At); cursor.At > now {
			incident.Kind, incident.Detail = "time_mended", fmt.Sprintf("the partition's time stood at %s; an operator made %s of every later time",
				was.Format(time.RFC3339), m.Now.Format(time.RFC3339))
			m.Was = journal.Time(max(cursor.At, m.Was.UnixMilli()))
		}
		if _, err := tx.Fence(ctx, cursor, incident); err != nil {
			return err
		}
	}
	for after, more := "", true; more; {
		accounts, err := tx.AccountsAhead(ctx, now, after, page)
		for i := 0; i < len(accounts) && err == nil; i++ {
			if after, err = accounts[i].ID, m.mendCounters(ctx, tx, &accounts[i]); err == nil {
				err = mendRuns(ctx, tx, after, now)
			}
		}
		if more = len(accounts) == page; err != nil {
			return err
		}
	}
	m.Entries, err = tx.BringBack(ctx, now)
	return err
}
