package syncer

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// keepOrphans stores the journal's records that cannot be read or that hold an
// operation which SQL lacks, and counts those operations.
func (s *Syncer) keepOrphans(ctx context.Context, generation int64) (int64, error) {
	var orphaned, after int64
	for {
		records, err := s.records(ctx, after, maxCommitSize)
		if len(records) == 0 {
			return orphaned, err
		}
		count, err := s.keepOrphansOf(ctx, generation, records)
		if err != nil {
			return orphaned, err
		}
		orphaned += count
		after = records[len(records)-1].Sequence
	}
}

func (s *Syncer) keepOrphansOf(ctx context.Context, generation int64, records []*journal.Record) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	found, err := s.db.LookUp(ctx, s.partition, journal.Wanted{Keys: keysOf(records)})
	if err != nil {
		return 0, err
	}
	var orphaned int64
	var orphans []*journal.Record
	for _, record := range records {
		count := countMissing(record, &found)
		if count > 0 {
			orphaned += count
			orphans = append(orphans, record)
		}
	}
	return orphaned, s.db.KeepOrphans(ctx, s.partition, generation, orphans)
}

func keysOf(records []*journal.Record) []journal.KeyID {
	var keys []journal.KeyID
	for _, record := range records {
		for i := range record.Entries {
			entry := &record.Entries[i]
			if entry.Named() {
				keys = append(keys, entry.ID())
			}
		}
	}
	return keys
}

// countMissing counts a record's operations that SQL lacks, or has as another request.
func countMissing(record *journal.Record, found *journal.Found) int64 {
	var count int64
	for i := range record.Entries {
		entry := &record.Entries[i]
		stored := found.Keys[entry.ID()]
		if entry.Named() && (stored == nil || stored.Request() != entry.Request()) {
			count++
		}
	}
	if record.Fault != nil {
		// A record that cannot be read held at least one.
		count++
	}
	return count
}
