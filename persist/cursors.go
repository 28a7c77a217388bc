package persist

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func newToken() string { return rand.Text()[:journal.TokenLength] }

// Cursors returns the cursor of every partition, and none before the first start.
func (db *DB) Cursors(ctx context.Context) ([]journal.Cursor, error) {
	return cursorsIn(ctx, db.reads)
}

func cursorsIn(ctx context.Context, through *gorm.DB) ([]journal.Cursor, error) {
	return collect(ctx, through, scanCursor, "SELECT "+cursorColumns+" FROM cursors t ORDER BY t.partition")
}

// Begin stores the partition count at first start, and later checks it.
func (db *DB) Begin(ctx context.Context, partitions int) error {
	return db.Exclusive(ctx, "partitions", func() error {
		cursors, err := db.Cursors(ctx)
		switch {
		case err != nil:
			return err
		case len(cursors) == 0:
			return db.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
				return addCursors(tx, partitions, journal.Cursor{Database: rand.Text(), Position: journal.Position{Generation: 1}})
			})
		default:
			return CheckPartitions(len(cursors), partitions)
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
		err := tx.Exec(`INSERT INTO cursors (partition, partitions, ledger, generation, sequence, token, fenced, at, operations, recent)
			VALUES (?, ?, ?, ?, 0, ?, 0, ?, 0, ?)`, partition, partitions, like.Database, like.Generation, token, like.At, token).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// Repartition replaces the cursors with a new set, if none has moved. The new
// generation is above every old one, so no old record can ever be committed.
func (db *DB) Repartition(ctx context.Context, from []journal.Cursor, partitions int) error {
	return db.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		like := journal.Cursor{Database: from[0].Database}
		for partition, cursor := range from {
			like.Generation, like.At = max(like.Generation, cursor.Generation+1), max(like.At, cursor.At)
			err := unmoved(tx.Exec("DELETE FROM cursors WHERE partition = ? AND generation = ? AND sequence = ?",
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

// Fence starts the incident's generation, if the cursor is still the one on
// which the finding was made. No record of an earlier one can then be committed.
// An incident without a kind is not worth storing.
func (db *DB) Fence(ctx context.Context, from journal.Cursor, incident ledger.Incident) (journal.Cursor, error) {
	to := from
	to.Generation, to.Token, to.Fenced = incident.Generation, newToken(), from.Sequence
	to.Recent = to.Token
	return to, db.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		err := unmoved(tx.Exec(`UPDATE cursors SET generation = ?, token = ?, recent = ?, fenced = sequence
			WHERE partition = ? AND generation = ? AND sequence = ? AND token = ?`,
			to.Generation, to.Token, to.Recent, incident.Partition, from.Generation, from.Sequence, from.Token))
		if err != nil || incident.Kind == "" {
			return err
		}
		incident.ID = "inc_" + to.Token
		at, event := db.dialect.time(incident.At), incidentEvent(incident)
		err = tx.Exec("INSERT INTO incidents (id, at, partition, generation, kind, detail, orphaned) VALUES (?, ?, ?, ?, ?, ?, ?)",
			incident.ID, at, incident.Partition, incident.Generation, incident.Kind, incident.Detail, incident.Orphaned).Error
		if err != nil {
			return err
		}
		return tx.Exec("INSERT INTO outbox (id, at, due_at, body) VALUES (?, ?, ?, ?)", event.ID, at, at, event.Body).Error
	})
}

// KeepOrphans stores records that can never be committed, as JSON objects of
// their fields, under the generation of the incident that found them.
func (db *DB) KeepOrphans(ctx context.Context, partition int, generation int64, records []*journal.Record) error {
	if len(records) == 0 {
		return nil
	}
	rows := make([]map[string]any, len(records))
	for i, record := range records {
		fields := map[string]string{}
		for f := 0; f+1 < len(record.Fields); f += 2 {
			name, part := record.Fields[f], record.Fields[f+1]
			if earlier := fields[name]; earlier != "" {
				part = earlier + "\n" + part
			}
			fields[name] = part
		}
		text, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		rows[i] = map[string]any{"partition": partition, "generation": generation, "sequence": record.Sequence,
			"token": record.Token, "record": string(text)}
	}
	return db.writes.WithContext(ctx).Table("orphans").Clauses(clause.OnConflict{DoNothing: true}).Create(rows).Error
}

// Incidents returns the latest incidents, newest first.
func (db *DB) Incidents(ctx context.Context, limit int) ([]ledger.Incident, error) {
	return collect(ctx, db.reads, func(r row, i *ledger.Incident) error {
		var at moment
		err := r.Scan(&i.ID, &at, &i.Partition, &i.Generation, &i.Kind, &i.Detail, &i.Orphaned)
		i.At = time.UnixMilli(int64(at)).UTC()
		return err
	}, "SELECT id, at, partition, generation, kind, detail, orphaned FROM incidents ORDER BY at DESC LIMIT ?", limit)
}
