package faults

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/internal/testbed"
)

// books is all of SQL at one moment, by account. Its checks need no knowledge
// of what the clients were told.
type books map[string]*book

type book struct {
	id, status             string
	balance, held, version int64
	entries                []entry
}

type entry struct {
	Account, Key, Type, Ref, Counterparty, Code string
	Version, Delta, Amount, Balance, Held       int64
	FromVersion, ToVersion                      int64
	// The feed has these two in another form.
	AtMilli int64  `json:"-"`
	Changes string `json:"-"`
}

// own reports whether the service wrote the entry by itself.
func (e entry) own() bool {
	endsTransfer := e.Type == "delivery" || e.Type == "rejection" || e.Type == "return"
	return strings.HasPrefix(e.Key, "§") || e.Key == "" || endsTransfer
}

func (r *rig) readBooks() books {
	r.Helper()
	ctx, conn := r.Context(), r.connect()
	defer conn.Close(context.Background())
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	testbed.Must(r, err)

	b := books{}
	var row book
	rows, _ := tx.Query(ctx, "SELECT id, status, balance, held, version FROM accounts")
	_, err = pgx.ForEachRow(rows, []any{&row.id, &row.status, &row.balance, &row.held, &row.version}, func() error {
		b[row.id] = new(row)
		return nil
	})
	testbed.Must(r, err)
	rows, _ = tx.Query(ctx, `
		SELECT account, key, type, coalesce(ref, ''), coalesce(counterparty, ''), coalesce(code, ''),
			version, delta, amount, balance, held, coalesce(from_version, 0), coalesce(to_version, 0),
			(extract(epoch FROM at) * 1000)::bigint, coalesce(changes::text, '')
		FROM entries ORDER BY version`)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[entry])
	testbed.Must(r, err)
	for _, e := range entries {
		if b[e.Account] == nil {
			r.Fatalf("%+v has no account", e)
		}
		b[e.Account].entries = append(b[e.Account].entries, e)
	}
	return b
}

// checkHistories is the promise of continuous history.
func (b books) checkHistories(t testing.TB) {
	t.Helper()
	for _, a := range b {
		var last entry
		for _, e := range a.entries {
			if e.Version != last.Version+1 || e.Balance != last.Balance+e.Delta {
				t.Fatalf("%+v does not follow %+v", e, last)
			}
			last = e
		}
		if a.version != last.Version || a.balance != last.Balance || a.held != last.Held {
			t.Fatalf("%s is at %d (%d held, version %d), but ends with %+v", a.id, a.balance, a.held, a.version, last)
		}
	}
}

// checkFunds is the promise of no overspend, for an account that has no
// overdraft and takes nothing forced.
func (a *book) checkFunds(t testing.TB) {
	for _, e := range a.entries {
		if e.Held < 0 || e.Balance < e.Held {
			t.Errorf("overspent: %+v", e)
			return
		}
	}
	if a.status == "closed" && (a.balance != 0 || a.held != 0) {
		t.Errorf("%s is closed with %d, %d held", a.id, a.balance, a.held)
	}
}

// checkClaims wants each hold to end once and free just what it reserved, and no
// refund or write-off to pass what it draws on.
func (a *book) checkClaims(t testing.TB) {
	reserved, taken, parked := map[string]int64{}, map[string]int64{}, map[string]int64{}
	expired, released := map[string]bool{}, map[string]bool{}
	var held int64
	for _, e := range a.entries {
		change := e.Held - held
		held = e.Held
		switch e.Type {
		case "hold":
			reserved[e.Key] = change
		case "capture", "release", "expiry":
			reserved[e.Ref] += change
			ends := e.Type != "capture"
			wrongAmount := reserved[e.Ref] < 0 || ends && reserved[e.Ref] > 0
			endedTwice := released[e.Ref] || e.Type == "expiry" && expired[e.Ref]
			if wrongAmount || endedTwice {
				t.Errorf("a hold ended twice, or freed the wrong amount: %+v", e)
			}
			expired[e.Ref] = expired[e.Ref] || ends
			released[e.Ref] = e.Type == "release"
		case "refund":
			taken[e.Ref] -= e.Delta
			if taken[e.Ref] < 0 {
				t.Errorf("refunds passed their debit: %+v", e)
			}
		default:
			if change != 0 {
				t.Errorf("held changed without a hold: %+v", e)
			}
		}
		if e.Type == "debit" || e.Type == "capture" {
			taken[e.Key] = -e.Delta
		}
		if e.Code != "" && strings.HasPrefix(a.id, "register") {
			parked[e.Code] += e.Delta
			if parked[e.Code] < 0 {
				t.Errorf("a code was written off for more than it parked: %+v", e)
			}
		}
	}
}

// checkPosting wants each entry of the source that moved money to be in exactly
// one posting on the target, and each posting to be the net of its entries.
func (b books) checkPosting(t testing.TB, source, target string) {
	entries, covered := b[source].entries, map[int64]int{}
	for _, posting := range b[target].entries {
		if posting.Type != "posting" || posting.Counterparty != source {
			continue
		}
		var net int64
		for _, e := range entries[posting.FromVersion-1 : posting.ToVersion] {
			if e.Type != "posting" {
				net += e.Delta
				covered[e.Version]++
			}
		}
		if net != posting.Delta {
			t.Errorf("%+v covers a net of %d", posting, net)
		}
	}
	// A summary whose net is zero need not reach the target.
	var unposted int64
	for _, e := range entries {
		if covered[e.Version] > 1 {
			t.Errorf("posted %d times: %+v", covered[e.Version], e)
		}
		if e.Type == "posting" || e.Delta == 0 {
			continue
		}
		if covered[e.Version] == 0 {
			unposted += e.Delta
		}
		if unposted != 0 && (covered[e.Version] > 0 || strings.HasSuffix(source, "each")) {
			t.Fatalf("%s: %d was never posted, by %+v", source, unposted, e)
		}
	}
	if unposted != 0 || b[source].balance != 0 {
		t.Errorf("%s: %d was never posted, and %d is left", source, unposted, b[source].balance)
	}
}
