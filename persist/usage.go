package persist

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// IDs are those from First to below Below, or with no Below the one id First.
type IDs struct{ First, Below string }

// Sweep is a pass over the runs of some accounts, by account and version.
type Sweep struct {
	IDs
	// From and To bound the times of the runs. Those up to Late count too, if any of their entries has occurred_at.
	From, To, Late int64
	// After and Last bound the runs of one account, unless they are zero.
	After, Last Place
	// Holds asks for the keys of the runs that may have holds. Other runs come without theirs.
	Holds bool
	// Transfers leaves out most runs that have no transfer.
	Transfers bool

	account string
	after   Place
}

// Money is a currency and its scale.
type Money struct {
	Currency string
	Scale    int
}

// SweepRuns visits up to so many more runs, and returns how many it did. A run has
// what a report needs, and lasts only for its visit. A row of format 1 comes as a run
// of one. Money is given for a range of ids.
func (db *DB) SweepRuns(ctx context.Context, s *Sweep, limit int, visit func(*journal.Run, Money) error) (n int, err error) {
	if s.account == "" {
		if s.account, s.after = s.First, (Place{At: s.From}); s.After.At >= s.From {
			s.after = s.After
		}
	}
	// A short run costs what its columns do, so none is read that this sweep has no use for.
	run, unit := &journal.Run{Entry: journal.Entry{Account: s.First}}, ""
	columns := "t.at, t.version, t.type, t.delta, COALESCE(t.count, 0), COALESCE(t.columns, '')"
	fields := []any{(*Moment)(&run.At), &run.Version, (*string)(&run.Type), &run.Delta, &run.Count, &run.Columns}
	if s.Holds {
		// The column of types is the first, if the run has several.
		columns += `, CASE WHEN t.type = 'hold' OR substr(t.columns, 1, 7) = '{"type"' THEN COALESCE(t.keys, t.key) ELSE '' END`
		fields = append(fields, &run.Keys)
	}
	if db.oldKeys {
		columns += ", COALESCE(t.ref, ''), COALESCE(t.counterparty, ''), COALESCE(t.peer_version, 0), COALESCE(CAST(t.metadata AS text), '')"
		fields = append(fields, &run.Ref, &run.Counterparty, &run.PeerVersion, &run.Metadata)
	}
	where, order := "t.account = $1 AND (t.at, t.version) > ($2, $3)", "t.at, t.version"
	last := cmp.Or(s.Last, End)
	args := []any{s.account, db.At(s.after.At), s.after.Version, db.At(s.From), db.At(s.To), db.At(min(s.Late, last.At+1)), limit}
	if s.Below != "" {
		where, order, args = "(t.account, t.at, t.version) > ($1, $2, $3) AND t.account < $8", "t.account, "+order, append(args, s.Below)
		columns += ", t.account, (SELECT a.scale || a.currency FROM accounts a WHERE a.id = t.account)"
		fields = append(fields, &run.Account, &unit)
	} else {
		// This lets Postgres skip the months that are done.
		args[3] = args[1]
		where, args = where+" AND t.version <= $8", append(args, last.Version)
	}
	if s.Transfers {
		where += ` AND (t.type IN ('transfer_in', 'transfer_out', 'return') OR substr(t.columns, 1, 7) = '{"type"')`
	}
	err = db.Scan(ctx, Query{"SELECT " + columns + " FROM runs t WHERE " + where +
		` AND t.at >= $4 AND t.at < $6 AND (t.at < $5 OR t.columns LIKE '%"occurred_at":[%') ORDER BY ` + order + " LIMIT $7", args, func(r Row) error {
		if err := r.Scan(fields...); err != nil {
			return err
		}
		if keys := run.Keys; run.Count == 0 {
			*run = journal.NewRun([]*journal.Entry{&run.Entry})
			run.Keys = keys
		}
		n, s.account, s.after = n+1, run.Account, PlaceOf(&run.Entry)
		if unit == "" {
			return visit(run, Money{})
		}
		// A scale is one digit.
		return visit(run, Money{Currency: unit[1:], Scale: int(unit[0] - '0')})
	}})
	return n, err
}

// OpenedBefore reports whether any of some accounts is older than a time.
func (db *DB) OpenedBefore(ctx context.Context, ids IDs, at int64) (bool, error) {
	found, err := Collect(db.From(ctx, "accounts", "id").
		Where("id >= ? AND id < ? AND created_at < ?", ids.First, max(ids.Below, ids.First+"!"), db.At(at)).Limit(1), ScanText)
	return len(found) > 0, err
}

// Named returns the committed entries that some keys stand for. Unlike Read, it takes no connection that a commit could use.
func (db *DB) Named(ctx context.Context, keys []journal.KeyID) (map[journal.KeyID]*journal.Entry, error) {
	apart := &DB{reads: db.reads, dialect: ordinary{db.dialect, db}, oldKeys: db.oldKeys}
	leads, err := apart.Leads(ctx, keys)
	if err != nil {
		return nil, err
	}
	return apart.firstUses(ctx, true, leads)
}

// ordinary is a dialect whose look-ups are ordinary queries.
type ordinary struct {
	dialect
	db *DB
}

func (o ordinary) lookUp(ctx context.Context, _ bool, queries ...Query) error {
	for _, q := range queries {
		if err := o.db.Scan(ctx, q); err != nil {
			return err
		}
	}
	return nil
}
