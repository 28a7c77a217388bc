package reads

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// rewindSettings takes an account's present settings back to a time, or says that they were not
// recorded. They must have been read first, so that no change falls between the two reads.
func (r *Reader) rewindSettings(ctx context.Context, account *ledger.Account, at int64) error {
	unrecorded, err := r.mayHaveChangedUnrecorded(ctx, account.ID, at)
	if err != nil {
		return err
	}
	account.SettingsRecorded = new(!unrecorded)
	if unrecorded {
		return nil
	}

	past, err := r.readPastSettings(ctx, account.ID, at)
	if err != nil || len(past) == 0 {
		return err
	}
	var was ledger.Settings
	text, err := json.Marshal(past)
	if err != nil || json.Unmarshal(text, &was) != nil {
		return engine.Unavailable("the past settings of account %q are unreadable", account.ID)
	}
	account.Settings = account.Replace(slices.Collect(maps.Keys(past)), was)
	return nil
}

// readPastSettings returns, as JSON, the value at a time of each setting that has changed since.
func (r *Reader) readPastSettings(ctx context.Context, account string, at int64) (map[string]json.RawMessage, error) {
	names := "json_each($1)"
	if r.db.Kind() == "postgres" {
		names = "jsonb_array_elements($1::text::jsonb)"
	}
	args := persist.Tuples(ledger.AllSettingNames, func(name string) []any { return []any{name} })

	past := map[string]json.RawMessage{}
	err := r.db.Scan(ctx, persist.Query{
		SQL: `SELECT w.value->>0, (
				SELECT t.was FROM past_settings t WHERE t.account = $2 AND t.name = w.value->>0 AND t.at > $3
				ORDER BY t.at, t.version LIMIT 1)
			FROM ` + names + " w",
		Args: append(args, account, r.db.At(at)),
		Scan: func(row persist.Row) error {
			var name string
			var was []byte
			err := row.Scan(&name, &was)
			if len(was) > 0 {
				past[name] = was
			}
			return err
		},
	})
	return past, err
}

// formatOneRows is how far mayHaveChangedUnrecorded looks.
const formatOneRows = 2000

// mayHaveChangedUnrecorded reports whether format 1 may have changed an account's settings after a
// time. It kept no record of what changed.
func (r *Reader) mayHaveChangedUnrecorded(ctx context.Context, account string, at int64) (may bool, err error) {
	if !r.db.Upgraded() {
		return false, nil
	}
	later := r.db.From(ctx, "runs", "t.type, t.count").
		Where("t.account = ? AND t.at > ?", account, r.db.At(at)).
		Order("t.at, t.version").
		Limit(formatOneRows)
	const sql = `SELECT count(*) = ? OR count(*) FILTER (WHERE t.type = 'settings') > 0
		FROM (?) t WHERE t.count IS NULL`
	err = r.db.Raw(ctx, sql, formatOneRows, later).Row().Scan(&may)
	return may, err
}
