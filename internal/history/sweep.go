package history

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Sweep is a pass over the runs of some accounts, by account and version. It is for reports,
// which read a few columns of millions of entries.
type Sweep struct {
	IDs
	// From and To bound the times of the runs. A run from To until Late counts too, if any of
	// its entries has occurred_at.
	From, To, Late int64
	// After and Last bound the runs of a single account, unless they are zero.
	After, Last persist.Place
	// HoldKeys asks for the keys of the runs that may have holds. Other runs come without theirs.
	HoldKeys bool
	// OnlyTransfers leaves out most of the runs that have no transfer.
	OnlyTransfers bool
	// Postdated adds the retired runs that were kept because an entry of theirs is dated in a later month.
	Postdated bool

	// account and reached are those of the last run that was visited.
	account string
	reached persist.Place
}

// entriesPerQuery is about how many entries one query of a sweep reads. Its queries are short,
// so that none keeps a connection from others, or old rows from being cleared.
const entriesPerQuery = 100_000

// SweepVisitor is given a run, which it must not keep. A row of format 1 comes as a run of one.
// The account's money is given only in a sweep of a range of ids.
type SweepVisitor func(run *journal.Run, money Money) error

// Run visits all the runs. Between queries, and after the last, it calls rest unless that is nil.
// No connection is held then, so rest may use the database.
func (s Sweep) Run(ctx context.Context, db *persist.DB, visit SweepVisitor, rest func() error) error {
	s.account = s.First
	s.reached = persist.Place{At: s.From}
	if s.After.At >= s.From {
		s.reached = s.After
	}

	// How long the runs are is not known at first, so the queries start small.
	for limit := int64(32); ; {
		var runs, entries int64
		err := s.next(ctx, db, limit, func(run *journal.Run, money Money) error {
			runs++
			entries += run.Count
			return visit(run, money)
		})
		if err == nil && rest != nil {
			err = rest()
		}
		if err != nil || runs < limit {
			return err
		}
		limit = min(4*limit, 1+entriesPerQuery*runs/entries, entriesPerQuery/10)
	}
}

// next visits up to so many more runs.
func (s *Sweep) next(ctx context.Context, db *persist.DB, limit int64, visit SweepVisitor) error {
	run := &journal.Run{Entry: journal.Entry{Account: s.First}}
	var scaleAndCurrency string
	columns, fields := s.columns(db, run)
	if s.Below != "" {
		columns += ", t.account, (SELECT a.scale || a.currency FROM accounts a WHERE a.id = t.account)"
		fields = append(fields, &run.Account, &scaleAndCurrency)
	}

	clauses, args := s.clauses(db, limit)
	return db.Scan(ctx, persist.Query{
		SQL:  "SELECT " + columns + " FROM " + s.table(db) + " t " + clauses,
		Args: args,
		Scan: func(row persist.Row) error {
			if err := row.Scan(fields...); err != nil {
				return err
			}
			if run.Count == 0 {
				keys := run.Keys
				*run = journal.NewRun([]*journal.Entry{&run.Entry})
				run.Keys = keys
			}
			s.account = run.Account
			s.reached = persist.PlaceOf(&run.Entry)

			var money Money
			if scaleAndCurrency != "" {
				// A scale is one digit.
				money = Money{Currency: scaleAndCurrency[1:], Scale: int(scaleAndCurrency[0] - '0')}
			}
			return visit(run, money)
		},
	})
}

// SweptColumns are all the columns of a run that a sweep may read.
const SweptColumns = "account, at, version, type, delta, count, columns, key, keys, " +
	"ref, counterparty, peer_version, metadata"

// table returns what the sweep reads from. Only Postgres retires entries. A run is copied to
// retired_runs before its month is dropped, so the copy counts only once history starts after it.
func (s *Sweep) table(db *persist.DB) string {
	if !s.Postdated || db.Kind() != "postgres" {
		return "runs"
	}
	return "(SELECT " + SweptColumns + " FROM runs UNION ALL SELECT " + SweptColumns +
		" FROM retired_runs WHERE at < (SELECT max(at) FROM history_starts))"
}

// hasSeveralTypes is true of a run whose entries differ in type. That column comes first.
const hasSeveralTypes = `substr(t.columns, 1, 7) = '{"type"'`

// columns lists what the sweep reads of a run. A short run costs what its columns do, so none
// is read that the sweep has no use for.
func (s *Sweep) columns(db *persist.DB, run *journal.Run) (columns string, fields []any) {
	columns = "t.at, t.version, t.type, t.delta, COALESCE(t.count, 0), COALESCE(t.columns, '')"
	fields = []any{(*persist.Moment)(&run.At), &run.Version, (*string)(&run.Type), &run.Delta, &run.Count, &run.Columns}
	if s.HoldKeys {
		columns += ", CASE WHEN t.type = 'hold' OR " + hasSeveralTypes + " THEN COALESCE(t.keys, t.key) ELSE '' END"
		fields = append(fields, &run.Keys)
	}
	if db.Upgraded() {
		columns += `, COALESCE(t.ref, ''), COALESCE(t.counterparty, ''), COALESCE(t.peer_version, 0),
			COALESCE(CAST(t.metadata AS text), '')`
		fields = append(fields, &run.Ref, &run.Counterparty, &run.PeerVersion, &run.Metadata)
	}
	return columns, fields
}

// clauses returns the part of the next query that follows its table.
func (s *Sweep) clauses(db *persist.DB, limit int64) (sql string, args []any) {
	last := cmp.Or(s.Last, persist.End)
	where := "(t.account, t.at, t.version) > ($1, $2, $3) AND t.account < $8"
	order := "t.account, t.at, t.version"
	from, upperBound := s.From, any(s.Below)
	if s.Below == "" {
		where = "t.account = $1 AND (t.at, t.version) > ($2, $3) AND t.version <= $8"
		order = "t.at, t.version"
		// Moving the start along lets Postgres skip the months that are done.
		from, upperBound = s.reached.At, last.Version
	}

	where += ` AND t.at >= $4 AND t.at < $6 AND (t.at < $5 OR t.columns LIKE '%"occurred_at":[%')`
	if s.OnlyTransfers {
		where += " AND (t.type IN ('transfer_in', 'transfer_out', 'return') OR " + hasSeveralTypes + ")"
	}
	return "WHERE " + where + " ORDER BY " + order + " LIMIT $7", []any{
		s.account, db.At(s.reached.At), s.reached.Version,
		db.At(from), db.At(s.To), db.At(min(max(s.To, s.Late), last.At+1)),
		limit, upperBound,
	}
}
