package persist

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
)

// followRetired returns the entries for the candidates whose runs are gone. The index cannot say whose
// key a candidate is for, but the remains that retire keeps can. Where there are none, as in a month that
// was dropped by hand, the key counts as applied.
func (db *DB) followRetired(
	ctx context.Context,
	aside bool,
	candidates []Candidate,
) (uses []*journal.Entry, err error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	var retired timeRanges
	remains := map[string][]journal.Remains{}
	if db.Kind() == "postgres" {
		err := db.dialect.lookUp(ctx, aside, retiredMonthsQuery(&retired), remainsQuery(candidates, remains))
		if err != nil {
			return nil, err
		}
	}
	// In this order each row of remains is unpacked once.
	slices.SortFunc(candidates, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Version, b.Version))
	})
	var unpacked *journal.Remains
	var entries []journal.Entry
	var damage error
	for _, candidate := range candidates {
		rows := remains[candidate.Account]
		i := slices.IndexFunc(rows, func(r journal.Remains) bool { return r.Version >= candidate.Version })
		if i >= 0 && unpacked != &rows[i] {
			unpacked = &rows[i]
			entries, damage = unpacked.Entries()
		}
		damaged := i >= 0 && damage != nil
		covered := i >= 0 && !damaged && entries[0].Version <= candidate.Version
		switch {
		case damaged, !covered && (candidate.fingerprint != "" || !retired.hold(candidate.At)):
			uses = append(uses, candidate.retired())
		case !covered:
			// The candidate is another account's.
		case candidate.fingerprint != "":
			use := entries[candidate.Version-entries[0].Version]
			use.Key, use.Fingerprint, use.At = candidate.Key, candidate.fingerprint, candidate.At
			uses = append(uses, &use)
		default:
			if use := journal.RetiredUse(entries, candidate.Key); use != nil {
				use.At = candidate.At
				uses = append(uses, use)
			}
		}
	}
	return uses, nil
}

// timeRanges each run from a time to before another, in Unix milliseconds.
type timeRanges []timeRange

type timeRange struct{ from, to int64 }

func (ranges timeRanges) hold(at int64) bool {
	return slices.ContainsFunc(ranges, func(r timeRange) bool { return r.from <= at && at < r.to })
}

// retiredMonthsQuery finds the times for which the table retired_keys is complete.
func retiredMonthsQuery(retired *timeRanges) Query {
	return Query{
		SQL: "SELECT starts_at, ends_at FROM retired_months WHERE starts_at IS NOT NULL",
		Scan: func(r Row) error {
			var month timeRange
			err := r.Scan((*Moment)(&month.from), (*Moment)(&month.to))
			*retired = append(*retired, month)
			return err
		},
	}
}

// remainsQuery finds the row that may have each candidate's run, and lists them by account and in order.
func remainsQuery(candidates []Candidate, remains map[string][]journal.Remains) Query {
	ids := map[runID]bool{}
	for _, candidate := range candidates {
		ids[runID{candidate.Account, candidate.Place}] = true
	}
	return Query{
		`SELECT DISTINCT ON (t.account, t.version) t.account, t.version, t.lines FROM jsonb_array_elements($1::text::jsonb) w, LATERAL (
			SELECT * FROM retired_keys t WHERE t.account = w.value->>0 AND t.version >= (w.value->>1)::bigint ORDER BY t.version LIMIT 1) t
		ORDER BY t.account, t.version`,
		Tuples(slices.Collect(maps.Keys(ids)), func(id runID) []any { return []any{id.account, id.Version} }),
		func(r Row) error {
			var one journal.Remains
			err := r.Scan(&one.Account, &one.Version, &one.Lines)
			remains[one.Account] = append(remains[one.Account], one)
			return err
		},
	}
}
