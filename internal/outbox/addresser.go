package outbox

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// abandonedAfter is how long an event has been due when no instance can be serving its receiver.
const abandonedAfter = time.Minute

// addresser gives each event a row for each of this instance's receivers that wants it.
type addresser struct {
	outbox    *Outbox
	receivers []*Receiver
}

// addressNew takes the events that commits have added.
func (a addresser) addressNew(ctx context.Context) error { return a.addressAll(ctx, "receiver = ''") }

// addressAbandoned takes the events that wait for a receiver which is no longer named, as after a change of its URL.
func (a addresser) addressAbandoned(ctx context.Context) error {
	known := []string{""}
	for _, receiver := range a.receivers {
		known = append(known, receiver.Name)
	}
	overdue := a.outbox.DB.Time(a.outbox.Now().Add(-abandonedAfter))
	return a.addressAll(ctx, "due_at < ? AND receiver NOT IN ?", overdue, known)
}

func (a addresser) addressAll(ctx context.Context, condition string, args ...any) error {
	for {
		taken, err := a.addressPage(ctx, condition, args)
		if err != nil || taken < pageSize {
			return err
		}
	}
}

// addressPage replaces a page of the rows that meet a condition, and counts them.
func (a addresser) addressPage(ctx context.Context, condition string, args []any) (taken int, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	db := a.outbox.DB
	// Reading first spares an empty outbox a write at every step.
	query := db.From(ctx, "outbox", "id").Where(condition, args...).Order("due_at").Limit(pageSize)
	ids, err := persist.Collect(query, persist.ScanText)
	if len(ids) == 0 {
		return 0, err
	}
	return len(ids), db.Write(ctx, func(tx *gorm.DB) error {
		remove := tx.Raw("DELETE FROM outbox WHERE "+condition+" AND id IN ? RETURNING id, at, body",
			append(slices.Clone(args), ids)...)
		events, err := persist.Collect(remove, scanEvent)
		if err != nil {
			return err
		}
		rows := a.rowsOf(events)
		if len(rows) == 0 {
			return nil
		}
		// A later event of an episode takes the place of one that still waits, and is tried at once.
		replace := clause.OnConflict{
			Columns:   []clause.Column{{Name: "id"}, {Name: "receiver"}},
			DoUpdates: clause.AssignmentColumns([]string{"at", "body", "since", "due_at"}),
		}
		return tx.Table("outbox").Clauses(replace).CreateInBatches(rows, pageSize).Error
	})
}

// event is what addressing needs to know of an event.
type event struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Account string `json:"account"`
	Version int64  `json:"version"`
	Data    struct {
		// Cause is missing from the available.low of earlier releases, which had no episodes.
		Cause string `json:"cause"`
	} `json:"data"`

	at   int64
	body string
}

func scanEvent(row persist.Row, e *event) error {
	if err := row.Scan(&e.ID, (*persist.Moment)(&e.at), &e.body); err != nil {
		return err
	}
	// A damaged body must not hold up the others. It goes as it is, under the row's id.
	_ = json.Unmarshal([]byte(e.body), e)
	return nil
}

// rowsOf makes the rows of the latest event under each id. Their order is fixed, so that two
// instances cannot lock each other out.
func (a addresser) rowsOf(events []event) []map[string]any {
	latest := map[string]event{}
	for _, e := range events {
		if e.Version >= latest[e.ID].Version {
			latest[e.ID] = e
		}
	}
	db := a.outbox.DB
	now := db.At(a.outbox.Now().UnixMilli())
	var rows []map[string]any
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		e := latest[id]
		for _, receiver := range a.receivers {
			if !receiver.wants(e.Type) {
				continue
			}
			rows = append(rows, map[string]any{
				"id":         id,
				"receiver":   receiver.Name,
				"type":       e.Type,
				"account":    e.Account,
				"in_episode": e.Type == ledger.EventAvailableLow && e.Data.Cause != "",
				"at":         db.At(e.at),
				"since":      now,
				"due_at":     now,
				"body":       e.body,
			})
		}
	}
	return rows
}
