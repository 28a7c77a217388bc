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

// column holds one value for each row: a []int64, a []string or a []*time.Time.
type column struct {
	name   string
	values any
	// optional stores a zero value as NULL. cast is a type that Postgres needs.
	optional bool
	cast     string
	// parameter is its number in Postgres's statement, once it has one.
	parameter int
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
	sql := "INSERT INTO " + table + " (" + strings.Join(names, ", ") + ") SELECT * FROM {rows} WHERE {moved} " + conflict
	return write{sql: sql, rows: rows, columns: columns}
}

// shape is the same for batches whose writes have the same SQL.
func (b *batch) shape() [7]bool {
	return [...]bool{len(b.opened) > 0, len(b.changed) > 0, len(b.plain) > 0, len(b.detailed) > 0,
		len(b.keys) > 0, len(b.claims) > 0, len(b.events) > 0}
}

// writes lists the statements that the batch needs. sameID is how the dialect
// says that accounts.id is u.id.
func (b *batch) writes(sameID string) (all []write) {
	if len(b.opened) > 0 {
		all = append(all, openAccounts(b.opened))
	}
	if len(b.changed) > 0 {
		all = append(all, changeAccounts(b.changed, sameID))
	}
	if n := len(b.plain); n > 0 {
		names := lineNames(b.plain)
		all = append(all, insert("entries", n, append(lineFigures(b.plain), names...), ""),
			insert("operations", n, append(names, fingerprints(b.plain)), ""))
	}
	if n := len(b.detailed); n > 0 {
		names := lineNames(b.detailed)
		names[0] = values("key", b.detailed, (*journal.Line).Shown)
		all = append(all, insert("entries", n, append(append(lineFigures(b.detailed), names...), lineDetails(b.detailed)...), ""))
	}
	if n := len(b.keys); n > 0 {
		all = append(all, insert("operations", n, append(lineNames(b.keys), fingerprints(b.keys)), ""))
	}
	if len(b.claims) > 0 {
		all = append(all, putClaims(b.claims))
	}
	if len(b.events) > 0 {
		all = append(all, addEvents(b.events))
	}
	return all
}

func lineNames(lines []*journal.Line) []*column {
	return []*column{
		values("key", lines, func(l *journal.Line) string { return l.Key }),
		values("account", lines, func(l *journal.Line) string { return l.Account }),
		values("version", lines, func(l *journal.Line) int64 { return l.Version }),
		times("at", lines, func(l *journal.Line) int64 { return l.At }),
	}
}

func fingerprints(lines []*journal.Line) *column {
	return values("fingerprint", lines, func(l *journal.Line) int64 { return int64(l.Fingerprint) })
}

func lineFigures(lines []*journal.Line) []*column {
	return []*column{
		values("type", lines, func(l *journal.Line) string { return string(l.Type) }),
		values("delta", lines, func(l *journal.Line) int64 { return l.Delta }),
		values("balance", lines, func(l *journal.Line) int64 { return l.Balance }),
		values("held", lines, func(l *journal.Line) int64 { return l.Held }),
		values("amount", lines, func(l *journal.Line) int64 { return l.Amount }),
		values("inflow", lines, func(l *journal.Line) int64 { return l.Inflow }),
		values("laps", lines, func(l *journal.Line) int64 { return l.Laps }),
	}
}

func lineDetails(lines []*journal.Line) []*column {
	return []*column{
		values("requested", lines, func(l *journal.Line) int64 { return l.More().Requested }).orNull(),
		values("ref", lines, func(l *journal.Line) string { return l.More().Ref }).orNull(),
		values("counterparty", lines, func(l *journal.Line) string { return l.More().Counterparty }).orNull(),
		values("code", lines, func(l *journal.Line) string { return l.More().Code }).orNull(),
		times("expires_at", lines, func(l *journal.Line) int64 { return l.More().ExpiresAt }),
		values("reserved", lines, func(l *journal.Line) int64 { return l.More().Reserved }).orNull(),
		times("reserved_at", lines, func(l *journal.Line) int64 { return l.More().ReservedAt }),
		values("from_version", lines, func(l *journal.Line) int64 { return l.More().FromVersion }).orNull(),
		values("to_version", lines, func(l *journal.Line) int64 { return l.More().ToVersion }).orNull(),
		values("peer_version", lines, func(l *journal.Line) int64 { return l.More().PeerVersion }).orNull(),
		values("metadata", lines, func(l *journal.Line) string { return l.More().Metadata }).orNull().as("jsonb"),
	}
}

func accountFigures(accounts []*change) []*column {
	return []*column{
		values("id", accounts, func(a *change) string { return a.ID }),
		values("balance", accounts, func(a *change) int64 { return a.Balance }),
		values("held", accounts, func(a *change) int64 { return a.Held }),
		values("version", accounts, func(a *change) int64 { return a.Version }),
		times("updated_at", accounts, func(a *change) int64 { return a.At }),
		values("counters", accounts, func(a *change) string { return a.Counters }),
		values("unposted", accounts, func(a *change) int64 { c := a.Count(); return c.MovedVersion - c.PostedVersion }),
		values("settings", accounts, func(a *change) string { return a.Settings }).orNull().as("json"),
	}
}

func openAccounts(accounts []*change) write {
	return write{
		sql: `INSERT INTO accounts (id, balance, held, version, created_at, updated_at, counters, unposted, settings,
				currency, scale, status, parent, posting_to)
			SELECT id, balance, held, version, created_at, updated_at, counters, unposted > 0, settings, settings->>'currency',
				CAST(settings->>'scale' AS integer), settings->>'status', settings->>'parent', settings->'posting'->>'to'
			FROM {rows} WHERE {moved} ON CONFLICT DO NOTHING`,
		rows: len(accounts), checked: true,
		columns: append(accountFigures(accounts), times("created_at", accounts, func(a *change) int64 { return a.firstAt })),
	}
}

func changeAccounts(accounts []*change, sameID string) write {
	return write{
		sql: `UPDATE accounts SET balance = u.balance, held = u.held, version = u.version, updated_at = u.updated_at,
				counters = u.counters, unposted = u.unposted > 0, settings = COALESCE(u.settings, accounts.settings),
				status = COALESCE(u.settings->>'status', accounts.status),
				posting_to = CASE WHEN u.settings IS NULL THEN accounts.posting_to ELSE u.settings->'posting'->>'to' END
			FROM {rows} WHERE {moved} AND ` + sameID + `
				AND accounts.version = u.from_version AND accounts.balance = u.from_balance`,
		rows: len(accounts), checked: true,
		columns: append(accountFigures(accounts),
			values("from_version", accounts, func(a *change) int64 { return a.fromVersion }),
			values("from_balance", accounts, func(a *change) int64 { return a.fromBalance })),
	}
}

func putClaims(claims []*journal.Claim) write {
	return insert("claims", len(claims), []*column{
		values("account", claims, func(c *journal.Claim) string { return c.Account }),
		values("kind", claims, func(c *journal.Claim) string { return c.Kind }),
		values("name", claims, func(c *journal.Claim) string { return c.Name }),
		values("state", claims, func(c *journal.Claim) string { return c.State }),
		values("amount", claims, func(c *journal.Claim) int64 { return c.Amount }),
		values("remaining", claims, func(c *journal.Claim) int64 { return c.Remaining }),
		times("at", claims, func(c *journal.Claim) int64 { return c.At }),
		times("expires_at", claims, func(c *journal.Claim) int64 { return c.ExpiresAt }),
		values("counterparty", claims, func(c *journal.Claim) string { return c.Counterparty }).orNull(),
	}, `ON CONFLICT (account, kind, name) DO UPDATE SET state = excluded.state, amount = excluded.amount,
		remaining = excluded.remaining, at = excluded.at, expires_at = excluded.expires_at`)
}

func addEvents(events []Event) write {
	return insert("outbox", len(events), []*column{
		values("id", events, func(e Event) string { return e.ID }),
		times("at", events, func(e Event) int64 { return e.At }),
		times("due_at", events, func(e Event) int64 { return e.At }),
		values("body", events, func(e Event) string { return e.Body }),
	}, "ON CONFLICT DO NOTHING")
}
