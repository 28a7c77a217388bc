package persist

import (
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// Each list of columns here is of a table called t, and goes with the scan after it.

const stateColumns = "t.id, t.balance, t.held, t.version, t.updated_at, t.counters, CAST(t.settings AS text)"

func scanState(r row, s *journal.State) error { return r.Scan(stateFields(s)...) }

func stateFields(s *journal.State) []any {
	return []any{&s.ID, &s.Balance, &s.Held, &s.Version, (*moment)(&s.At), &s.Counters, &s.Settings}
}

const lineColumns = `t.account, t.key, t.type, t.version, t.at, t.delta, t.balance, t.held, t.amount, t.inflow, t.laps,
	COALESCE(t.requested, 0), COALESCE(t.ref, ''), COALESCE(t.counterparty, ''), COALESCE(t.code, ''), t.expires_at,
	COALESCE(t.reserved, 0), t.reserved_at, COALESCE(t.from_version, 0), COALESCE(t.to_version, 0),
	COALESCE(t.peer_version, 0), COALESCE(CAST(t.metadata AS text), '')`

func scanLine(r row, l *journal.Line) error {
	var d journal.Detail
	err := r.Scan(&l.Account, &l.Key, (*string)(&l.Type), &l.Version, (*moment)(&l.At), &l.Delta, &l.Balance, &l.Held,
		&l.Amount, &l.Inflow, &l.Laps, &d.Requested, &d.Ref, &d.Counterparty, &d.Code, (*moment)(&d.ExpiresAt),
		&d.Reserved, (*moment)(&d.ReservedAt), &d.FromVersion, &d.ToVersion, &d.PeerVersion, &d.Metadata)
	if d != (journal.Detail{}) {
		l.Detail = &d
	}
	return err
}

const claimColumns = "t.account, t.kind, t.name, t.state, t.amount, t.remaining, t.at, t.expires_at, COALESCE(t.counterparty, '')"

func scanClaim(r row, c *journal.Claim) error {
	return r.Scan(&c.Account, &c.Kind, &c.Name, &c.State, &c.Amount, &c.Remaining, (*moment)(&c.At),
		(*moment)(&c.ExpiresAt), &c.Counterparty)
}

const cursorColumns = "t.ledger, t.partitions, t.generation, t.sequence, t.token, t.fenced, t.at, t.operations, t.recent"

func scanCursor(r row, c *journal.Cursor) error {
	return r.Scan(&c.Database, &c.Partitions, &c.Generation, &c.Sequence, &c.Token, &c.Fenced, &c.At, &c.Operations, &c.Recent)
}

// moment scans a time of either dialect as Unix milliseconds, and NULL as zero.
type moment int64

func (m *moment) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*m = 0
	case time.Time:
		*m = moment(value.UnixMilli())
	case string:
		t, err := time.Parse(time.RFC3339, value)
		*m = moment(t.UnixMilli())
		return err
	default:
		return fmt.Errorf("%T is not a time", value)
	}
	return nil
}
