package legacy

import (
	"encoding/json"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
)

// Format 1 indexed its keys in the table operations, which gains no more rows. The queries here
// find the rows of one key or more. Each first asks whether the table has any key between the
// least and the greatest of them, which spares the probes for keys that carry a later time.

// KeyRow is a row of the table operations, but for its time.
type KeyRow struct {
	journal.KeyID
	// Version is that of the entry that the key stands for.
	Version     int64
	fingerprint int64
}

const keyColumns = "t.account, t.key, t.at, t.version, t.fingerprint"

// Fields returns what a row of the queries is scanned into. at takes the time of the entry.
func (r *KeyRow) Fields(at any) []any {
	return []any{&r.Account, &r.Key, at, &r.Version, &r.fingerprint}
}

// Fingerprint returns that of the key's request, in the form that entries have.
func (r *KeyRow) Fingerprint() string { return journal.Base36(uint64(r.fingerprint)) }

func split(ids []journal.KeyID) (accounts, keys []string) {
	accounts = make([]string, len(ids))
	keys = make([]string, len(ids))
	for i, id := range ids {
		accounts[i] = id.Account
		keys[i] = id.Key
	}
	return accounts, keys
}

// PostgresKeys is the query for Postgres.
func PostgresKeys(ids []journal.KeyID) (sql string, args []any) {
	const hasAnyBetween = "(SELECT key FROM operations WHERE key >= $3 ORDER BY key LIMIT 1) <= $4"
	const ofOneAccount = "SELECT " + keyColumns + ` FROM operations t
		WHERE t.key = ANY($1::text[]) AND t.account = $2 AND ` + hasAnyBetween
	const ofSeveral = "SELECT " + keyColumns + `
		FROM (SELECT unnest($1::text[]) AS key, unnest($2::text[]) AS account) w,
			LATERAL (SELECT * FROM operations t WHERE t.key = w.key AND t.account = w.account OFFSET 0) t
		WHERE ` + hasAnyBetween
	accounts, keys := split(ids)
	if slices.Min(accounts) == slices.Max(accounts) {
		return ofOneAccount, []any{keys, accounts[0], slices.Min(keys), slices.Max(keys)}
	}
	return ofSeveral, []any{keys, accounts, slices.Min(keys), slices.Max(keys)}
}

// SQLiteKeys is the query for SQLite.
func SQLiteKeys(ids []journal.KeyID) (sql string, args []any) {
	const query = "SELECT " + keyColumns + `
		FROM json_each((SELECT $1 WHERE EXISTS (SELECT 1 FROM operations WHERE key BETWEEN $2 AND $3))) w
		CROSS JOIN operations t WHERE t.key = w.value->>0 AND t.account = w.value->>1`
	accounts, keys := split(ids)
	pairs := make([][2]string, len(ids))
	for i := range ids {
		pairs[i] = [2]string{keys[i], accounts[i]}
	}
	// Strings always encode.
	text, _ := json.Marshal(pairs)
	return query, []any{string(text), slices.Min(keys), slices.Max(keys)}
}
