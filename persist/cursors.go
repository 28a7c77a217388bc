package persist

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
)

// ErrNoPartition means that the stored partition count has no such partition.
var ErrNoPartition = errors.New("the database has no such partition")

// BeginLock is the name under which Exclusive lets a ledger begin in a database.
const BeginLock = "partitions"

func newToken() string { return rand.Text()[:journal.TokenLength] }

// Cursor returns a partition's cursor.
func (db *DB) Cursor(ctx context.Context, partition int) (journal.Cursor, error) {
	found, err := db.LookUp(ctx, partition, journal.Wanted{})
	return found.Cursor, err
}

// Cursors returns the cursor of every partition, and none before the first start.
func (db *DB) Cursors(ctx context.Context) ([]journal.Cursor, error) {
	return Collect(db.From(ctx, "partition_cursors", db.cursorColumns()).Order("partition"), scanCursor)
}

// LatestTime returns the time of the last record of any partition, in a database of that schema.
func (db *DB) LatestTime(ctx context.Context, schema int64) (at int64, err error) {
	table := "partition_cursors"
	if schema < Schema {
		table = legacy.CursorTable(schema)
	}
	err = db.From(ctx, table, "COALESCE(max(at), 0)").Row().Scan(&at)
	return at, err
}

// Prove returns a cursor that is durable. It commits an update that changes nothing, and a
// standby that has that commit has all that came before it.
func (db *DB) Prove(ctx context.Context, partition int) (cursor journal.Cursor, err error) {
	err = db.Durably(ctx, Query{
		SQL:  "UPDATE partition_cursors SET refusal = refusal WHERE partition = $1 RETURNING " + db.cursorColumns(),
		Args: []any{partition},
		Scan: func(r Row) error { return scanCursor(r, &cursor) },
	})
	if err == nil && cursor.Database == "" {
		err = ErrNoPartition
	}
	return cursor, err
}

// NoteRefusal stores why the record after a cursor cannot be committed. The next commit clears it.
func (db *DB) NoteRefusal(ctx context.Context, partition int, at journal.Cursor, reason string) error {
	_, err := db.Exec(ctx, "UPDATE partition_cursors SET refusal = ? WHERE partition = ? AND token = ?",
		reason, partition, at.Token)
	return err
}

// Begin stores the partition count at first start, and later checks it.
func (db *DB) Begin(ctx context.Context, partitions int) error {
	return db.Exclusive(ctx, BeginLock, func() error {
		cursors, err := db.Cursors(ctx)
		if err != nil {
			return err
		}
		if len(cursors) == 0 {
			return db.beginLedger(ctx, partitions)
		}
		if err := CheckPartitions(len(cursors), partitions); err != nil {
			return err
		}
		return db.findOldKeys(ctx)
	})
}

func (db *DB) beginLedger(ctx context.Context, partitions int) error {
	if db.Kind() == "postgres" {
		var copying bool
		if err := db.Raw(ctx, "SELECT EXISTS (SELECT FROM unfinished_copy)").Row().Scan(&copying); err != nil {
			return err
		}
		if copying {
			return errors.New("hotledger copy has not finished in this database; run it again")
		}
	}
	start := journal.Cursor{Database: rand.Text(), Position: journal.Position{Generation: 1}}
	return db.Write(ctx, func(tx *gorm.DB) error { return addCursors(tx, partitions, start) })
}

// CheckPartitions explains why an instance cannot run with the count that it was given.
func CheckPartitions(stored, given int) error {
	if stored == given {
		return nil
	}
	return fmt.Errorf("this ledger has %[1]d partitions, not %[2]d: start with --partitions %[1]d, "+
		"or stop every instance and run hotledger repartition %[2]d", stored, given)
}

// addCursors starts each partition with the ledger, epoch, generation and time of one cursor.
func addCursors(tx *gorm.DB, partitions int, start journal.Cursor) error {
	for partition := range partitions {
		token := newToken()
		err := tx.Table("partition_cursors").Create(map[string]any{
			"partition":  partition,
			"partitions": partitions,
			"ledger":     start.Database,
			"epoch":      start.Epoch,
			"generation": start.Generation,
			"at":         start.At,
			"token":      token,
			"recent":     token,
			"sequence":   0,
			"fenced":     0,
			"operations": 0,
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
		start := journal.Cursor{Database: from[0].Database, Epoch: from[0].Epoch + 1}
		for partition, cursor := range from {
			start.Generation = max(start.Generation, cursor.Generation+1)
			start.At = max(start.At, cursor.At)
			deleted := tx.Exec("DELETE FROM partition_cursors WHERE partition = ? AND generation = ? AND sequence = ?",
				partition, cursor.Generation, cursor.Sequence)
			if err := unmoved(deleted); err != nil {
				return err
			}
		}
		return addCursors(tx, partitions, start)
	})
}

// unmoved gives ErrMoved if a statement did not find its cursor where it was expected.
func unmoved(result *gorm.DB) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrMoved
	}
	return result.Error
}
