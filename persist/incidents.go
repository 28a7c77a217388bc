package persist

import (
	"context"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Fence starts the incident's generation, if the cursor is still the one on
// which the finding was made. No record of an earlier one can then be committed.
// An incident without a kind is not worth storing.
func (db *DB) Fence(ctx context.Context, from journal.Cursor, incident ledger.Incident) (journal.Cursor, error) {
	to := from
	to.Generation = incident.Generation
	to.Token = newToken()
	to.Recent = to.Token
	to.Fenced = from.Sequence
	to.Refusal = ""
	incident.ID = "inc_" + to.Token
	return to, db.Write(ctx, func(tx *gorm.DB) error {
		updated := tx.Table("partition_cursors").
			Where("partition = ? AND generation = ? AND sequence = ? AND token = ?",
				incident.Partition, from.Generation, from.Sequence, from.Token).
			Updates(map[string]any{
				"generation": to.Generation,
				"token":      to.Token,
				"recent":     to.Recent,
				"fenced":     to.Fenced,
				"refusal":    to.Refusal,
			})
		if err := unmoved(updated); err != nil || incident.Kind == "" {
			return err
		}
		return db.addIncident(tx, incident)
	})
}

// addIncident stores an incident, and its webhook.
func (db *DB) addIncident(tx *gorm.DB, incident ledger.Incident) error {
	at := db.Time(incident.At)
	err := tx.Table("incidents").Create(map[string]any{
		"id":         incident.ID,
		"at":         at,
		"partition":  incident.Partition,
		"generation": incident.Generation,
		"kind":       incident.Kind,
		"detail":     incident.Detail,
		"orphaned":   incident.Orphaned,
	}).Error
	if err != nil {
		return err
	}
	event := incidentEvent(incident)
	return tx.Table("outbox").Create(map[string]any{"id": event.ID, "at": at, "due_at": at, "body": event.Body}).Error
}

// KeepOrphans stores records that can never be committed, as JSON objects of
// their fields, under the generation of the incident that found them.
func (db *DB) KeepOrphans(ctx context.Context, partition int, generation int64, records []*journal.Record) error {
	if len(records) == 0 {
		return nil
	}
	rows := make([]map[string]any, len(records))
	for i, record := range records {
		text, err := json.Marshal(orphanFields(record))
		if err != nil {
			return err
		}
		rows[i] = map[string]any{
			"partition":  partition,
			"generation": generation,
			"sequence":   record.Sequence,
			"token":      record.Token,
			"record":     string(text),
		}
	}
	return db.Write(ctx, func(tx *gorm.DB) error {
		return tx.Table("orphans").Clauses(clause.OnConflict{DoNothing: true}).Create(rows).Error
	})
}

// orphanFields joins the parts of each section, and adds the entries in a form that people can read.
// It keeps every byte of what is not text.
func orphanFields(record *journal.Record) map[string]string {
	fields := map[string]string{}
	add := func(name, part string) {
		if !utf8.ValidString(name) {
			name = fmt.Sprintf("%+q", name)
		}
		if !utf8.ValidString(part) {
			part = fmt.Sprintf("%+q", part)
		}
		if earlier := fields[name]; earlier != "" {
			part = earlier + "\n" + part
		}
		fields[name] = part
	}
	for f := 0; f+1 < len(record.Fields); f += 2 {
		if name := record.Fields[f]; record.Fault != nil || name != "entries" && name != "merged" && name != "keys" {
			add(name, record.Fields[f+1])
		}
	}
	var entries []byte
	for i := range record.Entries {
		entries = fmt.Appendf(entries, "\n%s\n%s", record.Entries[i].ID().Field(), record.Entries[i].Row())
	}
	if entries != nil {
		add("entries", string(entries[1:]))
	}
	return fields
}

// Incidents returns the latest incidents, newest first.
func (db *DB) Incidents(ctx context.Context, limit int) ([]ledger.Incident, error) {
	const columns = "id, at, partition, generation, kind, detail, orphaned"
	query := db.From(ctx, "incidents", columns).Order("at DESC").Limit(limit)
	return Collect(query, func(r Row, i *ledger.Incident) error {
		var at int64
		err := r.Scan(&i.ID, (*Moment)(&at), &i.Partition, &i.Generation, &i.Kind, &i.Detail, &i.Orphaned)
		i.At = journal.Time(at)
		return err
	})
}
