package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// LookUp returns the cursor, and the committed rows among those wanted, for a
// write. The cursor is read first, so no row is older than it.
func (db *DB) LookUp(ctx context.Context, partition int, wanted journal.Wanted) (journal.Found, error) {
	return db.lookUp(ctx, false, partition, wanted)
}

// Read is LookUp for what no write waits for. It leaves connections free for those.
func (db *DB) Read(ctx context.Context, partition int, wanted journal.Wanted) (journal.Found, error) {
	return db.lookUp(ctx, true, partition, wanted)
}

func (db *DB) lookUp(ctx context.Context, aside bool, partition int, wanted journal.Wanted) (journal.Found, error) {
	var found journal.Found
	queries := []Query{{
		"SELECT " + db.cursorColumns() + " FROM partition_cursors WHERE partition = $1", []any{partition},
		func(r Row) error { return scanCursor(r, &found.Cursor) },
	}}
	// Claims come before keys: one that is gone by then has left its entry.
	if len(wanted.Claims) > 0 {
		queries = append(queries, db.claimsQuery(wanted.Claims, &found))
	}
	search := keySearch{keys: wanted.Keys}
	queries = append(queries, db.searchQueries(&search)...)
	if len(wanted.Accounts) > 0 {
		queries = append(queries, db.accountsQuery(wanted.Accounts, &found))
	}
	err := db.dialect.lookUp(ctx, aside, queries...)
	if err == nil && found.Cursor.Database == "" {
		err = ErrNoPartition
	}
	if err == nil && len(search.candidates) > 0 {
		found.Keys, err = db.firstUses(ctx, aside, search.candidates)
	}
	if err != nil {
		return journal.Found{}, err
	}
	return found, nil
}

func (db *DB) accountsQuery(ids []string, found *journal.Found) Query {
	found.Accounts = make(map[string]*journal.State, len(ids))
	return Query{
		"SELECT " + StateColumns + db.Each("accounts", "t.id = w.value->>0"),
		Tuples(ids, func(id string) []any { return []any{id} }),
		func(r Row) error {
			state := &journal.State{}
			err := ScanState(r, state)
			found.Accounts[state.ID] = state
			return err
		},
	}
}

func (db *DB) claimsQuery(ids []journal.ClaimID, found *journal.Found) Query {
	found.Claims = make(map[journal.ClaimID]*journal.Claim, len(ids))
	return Query{
		"SELECT " + ClaimColumns + db.Each(
			"claims",
			"t.account = w.value->>0 AND t.kind = w.value->>1 AND t.name = w.value->>2",
		),
		Tuples(ids, func(id journal.ClaimID) []any { return []any{id.Account, id.Kind, id.Name} }),
		func(r Row) error {
			claim := &journal.Claim{}
			err := ScanClaim(r, claim)
			found.Claims[claim.ClaimID] = claim
			return err
		},
	}
}
