package persist

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// ErrNoPartition means that the stored partition count has no such partition.
var ErrNoPartition = errors.New("the database has no such partition")

func newToken() string { return rand.Text()[:journal.TokenLength] }

// Cursor returns a partition's cursor.
func (db *DB) Cursor(ctx context.Context, partition int) (journal.Cursor, error) {
	found, err := db.LookUp(ctx, partition, journal.Wanted{})
	return found.Cursor, err
}

// Cursors returns the cursor of every partition, and none before the first start.
func (db *DB) Cursors(ctx context.Context) ([]journal.Cursor, error) {
	return Collect(db.From(ctx, "partitions", db.cursorColumns()).Order("partition"), scanCursor)
}

// Prove returns a cursor that is durable. It commits a change of nothing, and a
// standby that has that commit has all that came before it.
func (db *DB) Prove(ctx context.Context, partition int) (cursor journal.Cursor, err error) {
	err = db.dialect.durably(ctx, Query{"UPDATE partitions SET refusal = refusal WHERE partition = $1 RETURNING " + db.cursorColumns(),
		[]any{partition}, func(r Row) error { return scanCursor(r, &cursor) }})
	if err == nil && cursor.Database == "" {
		err = ErrNoPartition
	}
	return cursor, err
}

// NoteRefusal stores why the record after a cursor cannot be committed. The next commit clears it.
func (db *DB) NoteRefusal(ctx context.Context, partition int, at journal.Cursor, reason string) error {
	_, err := db.Exec(ctx, "UPDATE partitions SET refusal = ? WHERE partition = ? AND token = ?", reason, partition, at.Token)
	return err
}

// Begin stores the partition count at first start, and later checks it.
func (db *DB) Begin(ctx context.Context, partitions int) error {
	return db.Exclusive(ctx, "partitions", func() error {
		cursors, err := db.Cursors(ctx)
		switch {
		case err != nil:
			return err
		case len(cursors) == 0:
			if err := db.refuseUnfinishedCopy(ctx); err != nil {
				return err
			}
			return db.Write(ctx, func(tx *gorm.DB) error {
				return addCursors(tx, partitions, journal.Cursor{Database: rand.Text(), Position: journal.Position{Generation: 1}})
			})
		default:
			return cmp.Or(CheckPartitions(len(cursors), partitions), db.findOldKeys(ctx))
		}
	})
}

// CheckPartitions explains why an instance cannot run with the count that it was given.
func CheckPartitions(stored, given int) error {
	if stored == given {
		return nil
	}
	return fmt.Errorf("this ledger has %d partitions, not %d: start with --partitions %d, or stop every instance and run hotledger repartition %d",
		stored, given, stored, given)
}

func addCursors(tx *gorm.DB, partitions int, like journal.Cursor) error {
	for partition := range partitions {
		token := newToken()
		err := tx.Table("partitions").Create(map[string]any{
			"partition": partition, "partitions": partitions, "epoch": like.Epoch, "ledger": like.Database, "generation": like.Generation,
			"sequence": 0, "token": token, "recent": token, "fenced": 0, "at": like.At, "operations": 0,
		}).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// Repartition replaces the cursors with a new set, if none has moved. The new
// generation is above every old one, so no old record can ever be committed.
func (db *DB) Repartition(ctx context.Context, from []journal.Cursor, partitions int) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		like := journal.Cursor{Database: from[0].Database, Epoch: from[0].Epoch + 1}
		for partition, cursor := range from {
			like.Generation, like.At = max(like.Generation, cursor.Generation+1), max(like.At, cursor.At)
			err := unmoved(tx.Exec("DELETE FROM partitions WHERE partition = ? AND generation = ? AND sequence = ?",
				partition, cursor.Generation, cursor.Sequence))
			if err != nil {
				return err
			}
		}
		return addCursors(tx, partitions, like)
	})
}

func unmoved(result *gorm.DB) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrMoved
	}
	return result.Error
}
