package persist

import (
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// write is one bulk statement of a commit. In its SQL, {rows} is the dialect's
// source of the columns, called u, and {moved} is true if the cursor moved.
type write struct {
	sql     string
	rows    int
	columns []*column
	// checked says that each row must find or make its account.
	checked bool
}

// column holds one value for each row: a []int64, a []string, a [][]byte or a []*time.Time.
type column struct {
	name   string
	values any
	// optional stores a zero value as NULL. cast is a type that Postgres needs.
	optional bool
	cast     string
}

func values[T, V any](name string, rows []T, get func(T) V) *column {
	all := make([]V, len(rows))
	for i, row := range rows {
		all[i] = get(row)
	}
	return &column{name: name, values: all}
}

func times[T any](name string, rows []T, get func(T) int64) *column {
	var last *time.Time
	return values(name, rows, func(row T) *time.Time {
		milliseconds := get(row)
		if milliseconds == 0 {
			return nil
		}
		if last == nil || last.UnixMilli() != milliseconds {
			last = new(time.UnixMilli(milliseconds))
		}
		return last
	})
}

func (c *column) orNull() *column { c.optional = true; return c }

func (c *column) as(cast string) *column { c.cast = cast; return c }

// expression wraps the SQL that yields the column's raw value.
func (c *column) expression(raw string) string {
	if !c.optional {
		return raw
	}
	if _, text := c.values.([]string); text {
		return "NULLIF(" + raw + ", '')"
	}
	return "NULLIF(" + raw + ", 0)"
}

func insert(table string, rows int, columns []*column, conflict string) write {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	into := table + " (" + strings.Join(names, ", ") + ")"
	sql := "INSERT INTO " + into + " SELECT * FROM {rows} WHERE {moved} " + conflict
	return write{sql: sql, rows: rows, columns: columns}
}

// writes lists the statements that the batch needs.
func (b *batch) writes() []write {
	var opened, withSettings, moved []*change
	for i := range b.accounts {
		switch account := &b.accounts[i]; {
		case account.fromVersion == 0:
			opened = append(opened, account)
		case account.Settings != "":
			withSettings = append(withSettings, account)
		default:
			moved = append(moved, account)
		}
	}
	var made, kept, obsolete []*journal.Claim
	for _, claim := range b.claims {
		switch {
		case claim.Obsolete():
			obsolete = append(obsolete, claim)
		case claim.IsNew:
			made = append(made, claim)
		default:
			kept = append(kept, claim)
		}
	}

	all := []write{addRuns(b.runs), addCommit(b)}
	all = appendIfAny(all, opened, openAccounts)
	all = appendIfAny(all, withSettings, changeSettings)
	all = appendIfAny(all, moved, changeFigures)
	all = appendIfAny(all, b.keys, addKeys)
	all = appendIfAny(all, made, addClaims)
	all = appendIfAny(all, kept, putClaims)
	all = appendIfAny(all, obsolete, dropClaims)
	all = appendIfAny(all, b.endedTransfers, addEndedTransfers)
	all = appendIfAny(all, b.settings, addPastSettings)
	return appendIfAny(all, b.events, addEvents)
}

func appendIfAny[T any](all []write, rows []T, statement func([]T) write) []write {
	if len(rows) == 0 {
		return all
	}
	return append(all, statement(rows))
}

func addRuns(runs []runRow) write {
	return insert("runs", len(runs), []*column{
		values("account", runs, func(r runRow) string { return r.last.Account }),
		values("version", runs, func(r runRow) int64 { return r.last.Version }),
		times("at", runs, func(r runRow) int64 { return r.last.At }),
		values("key", runs, func(r runRow) string { return r.last.Key }),
		values("type", runs, func(r runRow) string { return string(r.last.Type) }),
		values("delta", runs, func(r runRow) int64 { return r.last.Delta }),
		values("balance", runs, func(r runRow) int64 { return r.last.Balance }),
		values("held", runs, func(r runRow) int64 { return r.last.Held }),
		values("amount", runs, func(r runRow) int64 { return r.last.Amount }),
		values("inflow", runs, func(r runRow) int64 { return r.last.TotalInLow }),
		values("laps", runs, func(r runRow) int64 { return r.last.TotalInHigh }),
		values("count", runs, func(r runRow) int64 { return r.count }),
		values("keys", runs, func(r runRow) string { return r.keys }).orNull(),
		values("columns", runs, func(r runRow) string { return r.columns }).orNull(),
	}, "")
}

func addKeys(rows []keyRow) write {
	return insert("keys", len(rows), []*column{
		values("stem", rows, func(r keyRow) int64 { return r.bucket }),
		times("at", rows, func(r keyRow) int64 { return r.run.At }),
		values("version", rows, func(r keyRow) int64 { return r.run.Version }),
		values("marks", rows, func(r keyRow) []byte { return r.shortHashes }),
	}, "")
}

func addCommit(b *batch) write {
	one := []*batch{b}
	return insert("commits", 1, []*column{
		values("epoch", one, func(b *batch) int64 { return b.to.Epoch }),
		values("partition", one, func(b *batch) int64 { return int64(b.partition) }),
		values("sequence", one, func(b *batch) int64 { return b.to.Sequence }),
		values("previous", one, func(b *batch) int64 { return b.from.Sequence }),
		times("first_at", one, func(b *batch) int64 { return b.firstAt }),
		times("at", one, func(b *batch) int64 { return b.to.At }),
		values("runs", one, (*batch).spans),
	}, "")
}

func accountFigures(accounts []*change) []*column {
	return []*column{
		values("id", accounts, func(a *change) string { return a.ID }),
		values("balance", accounts, func(a *change) int64 { return a.Balance }),
		values("held", accounts, func(a *change) int64 { return a.Held }),
		values("version", accounts, func(a *change) int64 { return a.Version }),
		times("updated_at", accounts, func(a *change) int64 { return a.At }),
		values("counters", accounts, func(a *change) string { return a.Counters }),
		values("unposted", accounts, func(a *change) int64 {
			if a.HasUnposted() {
				return 1
			}
			return 0
		}),
		times("due_at", accounts, func(a *change) int64 { return a.Due() }),
	}
}

func accountSettings(accounts []*change) *column {
	return values("settings", accounts, func(a *change) string { return a.Settings }).as("json")
}

func openAccounts(accounts []*change) write {
	return write{
		sql: `INSERT INTO accounts (id, balance, held, version, created_at, updated_at, counters, unposted, due_at, settings,
				currency, scale, status, parent, posting_to)
			SELECT id, balance, held, version, created_at, updated_at, counters, unposted > 0, due_at, settings, settings->>'currency',
				CAST(settings->>'scale' AS integer), settings->>'status', settings->>'parent', settings->'posting'->>'to'
			FROM {rows} WHERE {moved} ON CONFLICT DO NOTHING`,
		rows:    len(accounts),
		checked: true,
		columns: append(accountFigures(accounts), accountSettings(accounts),
			times("created_at", accounts, func(a *change) int64 { return a.firstAt })),
	}
}

// An account is changed only if it still has the version and the balance that its first entry started from.
const (
	setFigures = `UPDATE accounts SET balance = u.balance, held = u.held, version = u.version,
		updated_at = u.updated_at, counters = u.counters, unposted = u.unposted > 0, due_at = u.due_at`
	setSettings = `, settings = u.settings, status = u.settings->>'status', posting_to = u.settings->'posting'->>'to'`
	ifUnchanged = ` FROM {rows} WHERE {moved} AND accounts.id = u.id
		AND accounts.version = u.from_version AND accounts.balance = u.from_balance`
)

func changeFigures(accounts []*change) write {
	return write{
		sql:     setFigures + ifUnchanged,
		rows:    len(accounts),
		checked: true,
		columns: append(accountFigures(accounts),
			values("from_version", accounts, func(a *change) int64 { return a.fromVersion }),
			values("from_balance", accounts, func(a *change) int64 { return a.fromBalance })),
	}
}

func changeSettings(accounts []*change) write {
	w := changeFigures(accounts)
	w.sql = setFigures + setSettings + ifUnchanged
	w.columns = append(w.columns, accountSettings(accounts))
	return w
}

func claimNames(claims []*journal.Claim) []*column {
	return []*column{
		values("account", claims, func(c *journal.Claim) string { return c.Account }),
		values("kind", claims, func(c *journal.Claim) string { return c.Kind }),
		values("name", claims, func(c *journal.Claim) string { return c.Name }),
	}
}

func claimColumns(claims []*journal.Claim) []*column {
	return append(claimNames(claims),
		values("state", claims, func(c *journal.Claim) string { return c.State }),
		values("amount", claims, func(c *journal.Claim) int64 { return c.Amount }),
		values("remaining", claims, func(c *journal.Claim) int64 { return c.Remaining }),
		times("at", claims, func(c *journal.Claim) int64 { return c.At }),
		times("expires_at", claims, func(c *journal.Claim) int64 { return c.ExpiresAt }),
		values("counterparty", claims, func(c *journal.Claim) string { return c.Counterparty }).orNull(),
		values("more", claims, func(c *journal.Claim) string { return c.More }).orNull(),
	)
}

// addClaims spares new claims the search for an earlier row that putClaims makes.
func addClaims(claims []*journal.Claim) write {
	return insert("claims", len(claims), claimColumns(claims), "")
}

func putClaims(claims []*journal.Claim) write {
	const replace = `ON CONFLICT (account, kind, name) DO UPDATE SET state = excluded.state, amount = excluded.amount,
		remaining = excluded.remaining, at = excluded.at, expires_at = excluded.expires_at,
		counterparty = excluded.counterparty, more = excluded.more`
	return insert("claims", len(claims), claimColumns(claims), replace)
}

func dropClaims(claims []*journal.Claim) write {
	return write{
		sql:     "DELETE FROM claims WHERE {moved} AND (account, kind, name) IN (SELECT * FROM {rows})",
		rows:    len(claims),
		columns: claimNames(claims),
	}
}

func addEvents(events []Event) write {
	return insert("outbox", len(events), []*column{
		values("id", events, func(e Event) string { return e.ID }),
		times("at", events, func(e Event) int64 { return e.At }),
		times("due_at", events, func(e Event) int64 { return e.At }),
		values("body", events, func(e Event) string { return e.Body }),
	}, "ON CONFLICT DO NOTHING")
}
