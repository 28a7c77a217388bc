package persist

import (
	"context"
	"encoding/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// pastSetting is the value that a setting had until an entry changed it.
type pastSetting struct {
	entry     *journal.Entry
	name, was string
}

func (b *batch) noteChanges(e *journal.Entry) {
	if e.Changes == "" {
		return
	}
	var changes map[string]struct{ From json.RawMessage }
	// The service wrote the text from such values, so it decodes.
	_ = json.Unmarshal([]byte(e.Changes), &changes)
	for name, change := range changes {
		b.settings = append(b.settings, pastSetting{e, name, string(change.From)})
	}
}

func addPastSettings(settings []pastSetting) write {
	return insert("past_settings", len(settings), []*column{
		values("account", settings, func(s pastSetting) string { return s.entry.Account }),
		values("name", settings, func(s pastSetting) string { return s.name }),
		times("at", settings, func(s pastSetting) int64 { return s.entry.At }),
		values("version", settings, func(s pastSetting) int64 { return s.entry.Version }),
		values("was", settings, func(s pastSetting) string { return s.was }),
	}, "")
}

// PastSettings returns, as JSON, the value at a time of each setting of an account that has changed since.
func (db *DB) PastSettings(ctx context.Context, account string, at int64) (map[string]json.RawMessage, error) {
	names := "json_each($1)"
	if db.Kind() == "postgres" {
		names = "jsonb_array_elements($1::text::jsonb)"
	}
	past := map[string]json.RawMessage{}
	return past, db.Scan(ctx, Query{`SELECT w.value->>0, (SELECT t.was FROM past_settings t
			WHERE t.account = $2 AND t.name = w.value->>0 AND t.at > $3 ORDER BY t.at, t.version LIMIT 1) FROM ` + names + " w",
		append(Tuples(ledger.AllSettingNames, func(name string) []any { return []any{name} }), account, db.At(at)),
		func(r Row) error {
			var name string
			var was []byte
			err := r.Scan(&name, &was)
			if len(was) > 0 {
				past[name] = was
			}
			return err
		}})
}

// formatOneRows is how far ChangedUnrecorded looks.
const formatOneRows = 2000

// ChangedUnrecorded reports whether format 1, which kept no record of what changed, may have changed an account's settings after a time.
func (db *DB) ChangedUnrecorded(ctx context.Context, account string, at int64) (may bool, err error) {
	if !db.oldKeys {
		return false, nil
	}
	later := db.From(ctx, "runs", "t.type, t.count").Where("t.account = ? AND t.at > ?", account, db.At(at)).Order("t.at, t.version").Limit(formatOneRows)
	err = db.Raw(ctx, "SELECT count(*) = ? OR count(*) FILTER (WHERE t.type = 'settings') > 0 FROM (?) t WHERE t.count IS NULL",
		formatOneRows, later).Row().Scan(&may)
	return may, err
}
