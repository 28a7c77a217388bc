package reconcile

import (
	"context"
	"fmt"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
)

// journalPageBytes bounds one read of a journal.
const journalPageBytes = 1 << 20

// checkPartitions compares each head in Redis with its cursor in SQL.
func (a *audit) checkPartitions(ctx context.Context) error {
	if a.Redis.Embedded() {
		return nil
	}
	for partition := range a.partitions {
		if err := a.checkPartition(ctx, partition); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) checkPartition(ctx context.Context, partition int) error {
	cursor, err := a.DB.Cursor(ctx, partition)
	if err != nil {
		return err
	}
	head, err := a.partitions[partition].Inspect(ctx, &cursor)
	if err != nil {
		return fmt.Errorf("cannot read partition %d in Redis: %w", partition, err)
	}
	// The stores are not read at one moment, so a difference counts only if the cursor has stood still.
	cursorAfter, err := a.DB.Cursor(ctx, partition)
	if err != nil {
		return err
	}
	stoodStill := cursorAfter.Position == cursor.Position

	switch halt := syncer.HaltFor(&cursor, head); {
	case halt != nil && stoodStill:
		a.findHalt(partition, halt)
	case cursor.Refusal != "" && stoodStill:
		a.Unsynced += head.Backlog(&cursor)
		a.findHalt(partition, syncer.HaltAt(cursor.Refusal))
	case head.Relation.ContinuesCursor():
		a.Unsynced += head.Backlog(&cursor)
	case stoodStill:
		a.note("partition %d is %s in Redis; a running instance rebuilds it from the database",
			partition, head.Relation)
	}
	return a.checkJournal(ctx, partition, &cursor, &head)
}

func (a *audit) findHalt(partition int, halt *syncer.Halt) {
	a.find(WritesStopped, "", 0, "partition %d: %s", partition, halt.Reason)
}

// checkJournal finds the first unsynced record that cannot be read.
func (a *audit) checkJournal(ctx context.Context, partition int, cursor *journal.Cursor, head *cache.Head) error {
	if head.Generation != cursor.Generation || head.Relation == cache.Foreign {
		return nil
	}
	// Something other than the script may have added a record, so the read goes one page past the head.
	for after := cursor.Sequence; after <= head.Sequence; {
		records, err := a.partitions[partition].Records(ctx, after, journalPageBytes)
		if len(records) == 0 {
			return err
		}
		for _, record := range records {
			if record.Fault != nil {
				a.findHalt(partition, syncer.HaltAt(record.Fault.Error()))
				return nil //nolint:nilerr // The fault is a finding, and not a failure of the audit.
			}
			after = record.Sequence
		}
	}
	return nil
}
