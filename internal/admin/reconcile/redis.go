package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// looks is how often a difference between the stores must be seen to count.
// They are not read at one moment, and a rebuild may come in between.
const looks = 3

// checkPartitions compares each head with its cursor.
func (a *audit) checkPartitions(ctx context.Context) error {
	for partition := 0; partition < len(a.partitions) && !a.Redis.Embedded(); partition++ {
		cursor, err := a.DB.Cursor(ctx, partition)
		if err != nil {
			return err
		}
		head, err := a.partitions[partition].Inspect(ctx, &cursor)
		if err != nil {
			return fmt.Errorf("cannot read partition %d in Redis: %w", partition, err)
		}
		again, err := a.DB.Cursor(ctx, partition)
		switch halt := syncer.HaltFor(&cursor, head); {
		case err != nil:
			return err
		case halt != nil && again.Position == cursor.Position:
			a.find(WritesStopped, "", 0, "partition %d: %s", partition, halt.Reason)
		case cursor.Refusal != "" && again.Position == cursor.Position:
			a.Unsynced += head.Backlog(&cursor)
			a.find(WritesStopped, "", 0, "partition %d: %s", partition, syncer.HaltAt(cursor.Refusal).Reason)
		case head.Relation == cache.OK:
			a.Unsynced += head.Backlog(&cursor)
		case again.Position == cursor.Position:
			a.Notes = append(a.Notes, fmt.Sprintf("partition %d is %s in Redis; a running instance rebuilds it from the database", partition, head.Relation))
		}
		if err := a.checkJournal(ctx, partition, &cursor, &head); err != nil {
			return err
		}
	}
	return nil
}

// journalPage is the bytes of one read of a journal.
const journalPage = 1 << 20

// checkJournal finds the first unsynced record that cannot be read.
func (a *audit) checkJournal(ctx context.Context, partition int, cursor *journal.Cursor, head *cache.Head) error {
	if head.Generation != cursor.Generation || head.Relation == cache.Foreign {
		return nil
	}
	// A record may have been added behind the head's back, so the read goes one page past it.
	for after := cursor.Sequence; after <= head.Sequence; {
		records, err := a.partitions[partition].Records(ctx, after, journalPage)
		if len(records) == 0 {
			return err
		}
		if i := slices.IndexFunc(records, func(r *journal.Record) bool { return r.Fault != nil }); i >= 0 {
			a.find(WritesStopped, "", 0, "partition %d: %s", partition, syncer.HaltAt(records[i].Fault.Error()).Reason)
			return nil
		}
		after = records[len(records)-1].Sequence
	}
	return nil
}

// checkRedis wants each account in Redis to be the one in SQL plus the journal.
func (a *audit) checkRedis(ctx context.Context, accounts []persist.Audited) error {
	byPartition := map[int][]string{}
	for i := range accounts {
		partition := ledger.PartitionOf(accounts[i].ID, len(a.partitions))
		byPartition[partition] = append(byPartition[partition], accounts[i].ID)
	}
	for partition, ids := range byPartition {
		var differing []*journal.State
		for look := 0; look < looks && len(ids) > 0; look++ {
			var err error
			if differing, err = a.compare(ctx, partition, ids); err != nil {
				return err
			}
			ids = nil
			for _, state := range differing {
				ids = append(ids, state.ID)
			}
		}
		for _, state := range differing {
			a.find(RedisDiffers, state.ID, state.Version, "Redis has balance %d and held %d at version %d, "+
				"which the database and the journal do not lead to", state.Balance, state.Held, state.Version)
		}
	}
	return nil
}

// span is the unbroken stretch of an account's entries in the journal that ends at
// or before its state in Redis.
type span struct {
	stored, cached *journal.State
	first, last    *journal.Entry
}

// compare returns Redis's copy of each account that differs.
func (a *audit) compare(ctx context.Context, partition int, ids []string) (differing []*journal.State, err error) {
	wanted := journal.Wanted{Accounts: ids}
	found, err := a.DB.Read(ctx, partition, wanted)
	if err != nil {
		return nil, err
	}
	rows, err := a.partitions[partition].Read(ctx, &found.Cursor, wanted, true)
	if err != nil {
		return nil, fmt.Errorf("cannot read partition %d in Redis: %w", partition, err)
	}
	ahead := map[string]*span{}
	for i, cached := range rows.Accounts {
		switch stored := found.Accounts[ids[i]]; {
		case cached == nil || stored == nil:
		case cached.Version > stored.Version:
			ahead[cached.ID] = &span{stored: stored, cached: cached}
		case cached.Version < stored.Version || cached.Balance != stored.Balance || cached.Held != stored.Held || cached.Settings != stored.Settings:
			differing = append(differing, cached)
		}
	}
	if err := a.readSpans(ctx, partition, &found.Cursor, ahead); err != nil {
		return nil, err
	}
	for _, s := range ahead {
		if joins, err := a.joins(ctx, s); err != nil {
			return nil, err
		} else if !joins {
			differing = append(differing, s.cached)
		}
	}
	return differing, nil
}

func (a *audit) readSpans(ctx context.Context, partition int, cursor *journal.Cursor, spans map[string]*span) error {
	if len(spans) == 0 {
		return nil
	}
	head, err := a.partitions[partition].Inspect(ctx, cursor)
	for after := cursor.Sequence; err == nil && after < head.Sequence; {
		var records []*journal.Record
		if records, err = a.partitions[partition].Records(ctx, after, journalPage); len(records) == 0 {
			break
		}
		for _, record := range records {
			for i := range record.Entries {
				entry := &record.Entries[i]
				if s := spans[entry.Account]; s != nil && entry.Version > s.stored.Version && entry.Version <= s.cached.Version {
					s.extend(entry)
				}
			}
			if after = record.Sequence; record.Fault != nil {
				// What lies behind it cannot be judged, and checkJournal has reported it.
				clear(spans)
			}
		}
	}
	return err
}

// extend starts again after a break, since records may be trimmed during the read.
func (s *span) extend(entry *journal.Entry) {
	if s.last == nil || entry.Version != s.last.Version+1 || entry.Balance != s.last.Balance+entry.Delta {
		s.first = entry
	}
	s.last = entry
}

// joins reports whether SQL, and then the span, lead to Redis's state. What the
// journal no longer has must be in SQL by now.
func (a *audit) joins(ctx context.Context, s *span) (bool, error) {
	cached := s.cached
	before, balance := persist.Place{At: cached.At, Version: cached.Version + 1}, cached.Balance
	if s.last != nil && s.last.Version == cached.Version {
		if s.last.Balance != cached.Balance || s.last.Held != cached.Held {
			return false, nil
		}
		before, balance = persist.PlaceOf(s.first), s.first.Balance-s.first.Delta
	}
	if before.Version-1 == s.stored.Version {
		return balance == s.stored.Balance, nil
	}
	entries, err := a.DB.Entries(ctx, cached.ID, persist.Start, before, true, 1)
	return len(entries) == 1 && entries[0].Version == before.Version-1 && entries[0].Balance == balance, err
}
