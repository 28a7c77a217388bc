package retire

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/persist"
)

// check refuses while anything still needs the months. The journals come first: once they
// are past the months, no transfer in transit and no unposted entry can appear in them.
func (r *Retirement) check(ctx context.Context) error {
	steps := []func(context.Context) error{r.checkRights, r.checkJournals, r.checkTransfers, r.checkPostings}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *Retirement) checkRights(ctx context.Context) error {
	owns, err := ownsRuns(ctx, r.DB)
	if err == nil && !owns {
		return errors.New("this role may not drop months; give --postgres the role that owns the tables")
	}
	return err
}

func (r *Retirement) checkOver(now time.Time) error {
	if now.Before(r.Before) {
		return fmt.Errorf("%[1]s is not over; --before can be %[1]s at the latest", now.UTC().Format("2006-01"))
	}
	return nil
}

func (r *Retirement) checkJournals(ctx context.Context) error {
	if err := r.checkOver(r.Now()); err != nil {
		return err
	}
	cursors, err := r.DB.Cursors(ctx)
	if err != nil {
		return err
	}
	for i := range cursors {
		redis := r.Redis.Partition(i, len(cursors))
		redis.Clock = r.RedisClock
		if err := r.checkJournal(ctx, redis, &cursors[i]); err != nil {
			return fmt.Errorf("partition %d: %w", i, err)
		}
	}
	return nil
}

func (r *Retirement) checkJournal(ctx context.Context, redis *cache.Partition, cursor *journal.Cursor) error {
	head, err := redis.Inspect(ctx, cursor)
	if err != nil {
		return err
	}
	if err := r.checkOver(head.Clock); err != nil {
		return fmt.Errorf("by Redis's clock, %w", err)
	}
	if head.Relation == cache.Foreign || head.Relation == cache.Unreadable {
		return syncer.HaltFor(cursor, head)
	}
	// Time never goes back within a partition.
	if cursor.At >= r.Before.UnixMilli() {
		return nil
	}
	next, err := redis.Records(ctx, cursor.Sequence, 1)
	if len(next) > 0 && (next[0].Fault != nil || next[0].At < r.Before.UnixMilli()) {
		return errors.New("the journal has entries of those months that are not synced; " +
			"start an instance, or run hotledger reconcile --repair")
	}
	return err
}

func (r *Retirement) checkTransfers(ctx context.Context) error {
	transfer, err := transferInTransit(ctx, r.DB, r.Before)
	if transfer != nil {
		return fmt.Errorf("the transfer %q from %q to %q of %s is still in flight; a running instance finishes it",
			transfer.Name, transfer.Account, transfer.Counterparty, journal.Time(transfer.At).Format(time.DateOnly))
	}
	return err
}

func (r *Retirement) checkPostings(ctx context.Context) error {
	var target, id string
	for {
		states, err := r.DB.Unposted(ctx, target, id, entriesPerRow)
		if len(states) == 0 {
			return err
		}
		for i := range states {
			terms, err := states[i].Terms()
			if err != nil {
				return err
			}
			target, id = terms.Posting.To, states[i].ID
			if err := r.checkPosted(ctx, id, states[i].Count()); err != nil {
				return err
			}
		}
	}
}

func (r *Retirement) checkPosted(ctx context.Context, id string, c journal.Counters) error {
	before := persist.Place{At: r.Before.UnixMilli()}
	after := persist.Place{At: c.PostedAt, Version: c.PostedVersion}
	for after.At < before.At {
		entries, err := r.DB.Entries(ctx, id, after, before, false, entriesPerRow)
		if len(entries) == 0 {
			return err
		}
		for i := range entries {
			e := &entries[i]
			if e.Delta != 0 && !journal.IsPostingOf(id, e.Shown()) {
				return fmt.Errorf(
					"entry %d of %q, of %s, is not posted yet; a running instance posts it when it is due",
					e.Version,
					id,
					journal.Time(e.At).Format(time.DateOnly),
				)
			}
		}
		after = persist.PlaceOf(&entries[len(entries)-1])
	}
	return nil
}
