package persist

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
)

// Each list of columns here is of a table called t, and goes with the scan after it.

const StateColumns = "t.id, t.balance, t.held, t.version, t.updated_at, t.counters, CAST(t.settings AS text)"

func ScanState(r Row, s *journal.State) error { return r.Scan(StateFields(s)...) }

func StateFields(s *journal.State) []any {
	return []any{&s.ID, &s.Balance, &s.Held, &s.Version, (*Moment)(&s.At), (*counters)(&s.Counters), &s.Settings}
}

// FigureColumns are those of a run's last entry.
const FigureColumns = "t.account, t.key, t.type, t.version, t.at, t.delta, t.balance, t.held, t.amount, t.inflow, t.laps"

func FigureFields(e *journal.Entry) []any {
	return []any{
		&e.Account,
		&e.Key,
		(*string)(&e.Type),
		&e.Version,
		(*Moment)(&e.At),
		&e.Delta,
		&e.Balance,
		&e.Held,
		&e.Amount,
		&e.TotalInLow,
		&e.TotalInHigh,
	}
}

// Only rows of format 1 have the columns from requested on.
const RunColumns = FigureColumns + `, COALESCE(t.count, 0), COALESCE(t.keys, ''), COALESCE(t.columns, ''),
	COALESCE(t.requested, 0), COALESCE(t.ref, ''), COALESCE(t.counterparty, ''), COALESCE(t.code, ''), t.expires_at,
	COALESCE(t.reserved, 0), t.reserved_at, COALESCE(t.from_version, 0), COALESCE(t.to_version, 0),
	COALESCE(t.peer_version, 0), COALESCE(CAST(t.metadata AS text), '')`

func ScanRun(r Row, run *journal.Run) error {
	return r.Scan(append(FigureFields(&run.Entry), &run.Count, &run.Keys, &run.Columns,
		&run.Requested, &run.Ref, &run.Counterparty, &run.Code, (*Moment)(&run.ExpiresAt),
		&run.Covered, (*Moment)(&run.CoveredAt), &run.FromVersion, &run.ToVersion, &run.PeerVersion, &run.Metadata)...)
}

const ClaimColumns = `t.account, t.kind, t.name, t.state, t.amount, t.remaining, t.at, t.expires_at,
	COALESCE(t.counterparty, ''), COALESCE(t.more, '')`

func ScanClaim(r Row, c *journal.Claim) error {
	return r.Scan(&c.Account, &c.Kind, &c.Name, &c.State, &c.Amount, &c.Remaining, (*Moment)(&c.At),
		(*Moment)(&c.ExpiresAt), &c.Counterparty, &c.More)
}

// cursorColumns name no table, so that an UPDATE can return them.
func (db *DB) cursorColumns() string {
	return "ledger, partitions, epoch, generation, sequence, token, fenced, at, operations, bytes, recent, refusal, " +
		lockedBefore + ", " + db.dialect.replicated()
}

func scanCursor(r Row, c *journal.Cursor) error {
	return r.Scan(&c.Database, &c.Partitions, &c.Epoch, &c.Generation, &c.Sequence, &c.Token, &c.Fenced, &c.At,
		&c.Operations, &c.Bytes, &c.Recent, &c.Refusal, &c.LockedBefore, &c.Replicated)
}

func ScanText(r Row, text *string) error { return r.Scan(text) }

func ScanMoment(r Row, at *int64) error { return r.Scan((*Moment)(at)) }

// Moment scans a time of either dialect as Unix milliseconds, and NULL as zero.
type Moment int64

func (m *Moment) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*m = 0
	case time.Time:
		*m = Moment(value.UnixMilli())
	case string:
		t, err := time.Parse(time.RFC3339, value)
		*m = Moment(t.UnixMilli())
		return err
	default:
		return fmt.Errorf("%T is not a time", value)
	}
	return nil
}

// counters scans an account's counters, and gives those of an earlier format in the present one.
type counters string

func (c *counters) Scan(value any) error {
	var stored sql.NullString
	err := stored.Scan(value)
	*c = counters(legacy.Counters(stored.String))
	return err
}
