package persist

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// ErrNoPartition means that the stored partition count has no such partition.
var ErrNoPartition = errors.New("the database has no such partition")

// operationColumns is what a dialect's operations query selects.
const operationColumns = "t.account, t.key, t.fingerprint, t.version, t.at"

// Cursor returns a partition's cursor.
func (db *DB) Cursor(ctx context.Context, partition int) (journal.Cursor, error) {
	found, err := db.LookUp(ctx, partition, journal.Wanted{})
	return found.Cursor, err
}

// LookUp returns the cursor, and the committed rows among those wanted. The
// cursor is read first, so no row is older than it.
func (db *DB) LookUp(ctx context.Context, partition int, wanted journal.Wanted) (journal.Found, error) {
	var found journal.Found
	queries := []query{{
		"SELECT " + cursorColumns + " FROM cursors t WHERE t.partition = $1", []any{partition},
		func(r row) error { return scanCursor(r, &found.Cursor) },
	}}
	if len(wanted.Keys) > 0 {
		queries = append(queries, db.keysQuery(wanted.Keys, &found))
	}
	if len(wanted.Accounts) > 0 {
		queries = append(queries, db.accountsQuery(wanted.Accounts, &found))
	}
	if len(wanted.Claims) > 0 {
		queries = append(queries, db.claimsQuery(wanted.Claims, &found))
	}
	if err := db.dialect.lookUp(ctx, queries); err != nil {
		return journal.Found{}, err
	}
	if found.Cursor.Database == "" {
		return journal.Found{}, ErrNoPartition
	}
	if len(found.Keys) > 0 {
		if err := db.dialect.lookUp(ctx, []query{db.linesQuery(found.Keys)}); err != nil {
			return journal.Found{}, err
		}
	}
	return found, nil
}

// tuples is the argument of dialect.each.
func tuples[T any](items []T, tuple func(T) []any) []any {
	all := make([][]any, len(items))
	for i, item := range items {
		all[i] = tuple(item)
	}
	// Strings and integers always encode.
	text, _ := json.Marshal(all)
	return []any{string(text)}
}

func (db *DB) keysQuery(keys []journal.KeyID, found *journal.Found) query {
	q := db.dialect.operations(keys)
	q.scan = func(r row) error {
		line := &journal.Line{Named: true}
		var fingerprint int64
		if err := r.Scan(&line.Account, &line.Key, &fingerprint, &line.Version, (*moment)(&line.At)); err != nil {
			return err
		}
		line.Fingerprint = uint64(fingerprint)
		if found.Keys == nil {
			found.Keys = map[journal.KeyID]*journal.Line{}
		}
		// The first use of a key is the one that counts.
		id := journal.KeyID{Account: line.Account, Key: line.Key}
		if earlier := found.Keys[id]; earlier == nil || line.Version < earlier.Version {
			found.Keys[id] = line
		}
		return nil
	}
	return q
}

// linesQuery fills in the entries of keys that were found.
func (db *DB) linesQuery(keys map[journal.KeyID]*journal.Line) query {
	type place struct {
		account string
		version int64
	}
	named := make(map[place]*journal.Line, len(keys))
	var lines []*journal.Line
	for _, line := range keys {
		if !line.Voided() {
			named[place{line.Account, line.Version}], lines = line, append(lines, line)
		}
	}
	return query{
		"SELECT " + lineColumns + db.dialect.each("entries", db.dialect.lineAt()), linePlaces(lines),
		func(r row) error {
			var stored journal.Line
			if err := scanLine(r, &stored); err != nil {
				return err
			}
			line := named[place{stored.Account, stored.Version}]
			if stored.Key != line.Key {
				detail := *stored.More()
				detail.ShownKey, stored.Detail = stored.Key, &detail
			}
			stored.Key, stored.Named, stored.Fingerprint = line.Key, true, line.Fingerprint
			*line = stored
			return nil
		},
	}
}

// linePlaces is the argument that goes with dialect.lineAt.
func linePlaces(lines []*journal.Line) []any {
	return tuples(lines, func(l *journal.Line) []any { return []any{l.Account, timeText(time.UnixMilli(l.At)), l.Version} })
}

func (db *DB) accountsQuery(ids []string, found *journal.Found) query {
	found.Accounts = make(map[string]*journal.State, len(ids))
	return query{
		"SELECT " + stateColumns + db.dialect.each("accounts", "t.id = w.value->>0"),
		tuples(ids, func(id string) []any { return []any{id} }),
		func(r row) error {
			state := &journal.State{}
			err := scanState(r, state)
			found.Accounts[state.ID] = state
			return err
		},
	}
}

func (db *DB) claimsQuery(ids []journal.ClaimID, found *journal.Found) query {
	return query{
		"SELECT " + claimColumns + db.dialect.each("claims", "t.account = w.value->>0 AND t.kind = w.value->>1 AND t.name = w.value->>2"),
		tuples(ids, func(id journal.ClaimID) []any { return []any{id.Account, id.Kind, id.Name} }),
		func(r row) error {
			var claim journal.Claim
			err := scanClaim(r, &claim)
			found.Claims = append(found.Claims, claim)
			return err
		},
	}
}
