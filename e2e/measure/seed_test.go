package measure

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// Seeding writes straight to SQL in format 1, which no later change can alter.
// It writes only accounts that Redis has never seen, which is how the service
// finds any account that has long been idle.

const (
	day        = 24 * time.Hour
	seededDays = 30
)

var (
	seededFrom     = time.Now().UTC().Truncate(day).Add(-seededDays * day)
	historyAccount = seededAccount(1)
)

func startFormat1(tb testing.TB, postgres *testbed.PostgresServer) *stack {
	return startBinary(tb, testbed.Release(tb, testbed.Format1), postgres)
}

// upgrade replaces the service with this tree's, and gives the seconds from its start until it is ready.
func (s *stack) upgrade(tb testing.TB) float64 {
	if code := s.service.Stop(); code != 0 {
		tb.Fatalf("the release ended with %d", code)
	}
	s.binary = testbed.Binary(tb)
	s.service.Args = append(s.service.Args, serveFlags...)
	return milliseconds(s.service.Use(s.binary).Start) / 1000
}

func seededAccount(n int) string { return "seeded-" + strconv.Itoa(n) }

// copyAccounts copies one that the service opened, so that it need not know how
// settings and counters are stored.
func (s *stack) copyAccounts(tb testing.TB, accounts int) {
	s.create(tb, ledger.NewAccount{ID: "template"})
	testbed.Exec(
		tb,
		s.database,
		`SELECT add_entries_month(at) FROM generate_series($1::timestamptz, now(), '1 day') at`,
		seededFrom,
	)
	const copies = `, generate_series(1, $1::bigint) n, concat('seeded-', n) copy`
	s.concurrently(
		tb,
		[]any{accounts, seededFrom},
		`INSERT INTO accounts (id, created_at, updated_at, currency, scale, status, balance, held, version, settings, counters)
			SELECT copy, $2::timestamptz, $2, currency, scale, status, balance, held, version, settings, counters
			FROM accounts`+copies+` WHERE id = 'template'`,
		`INSERT INTO entries (account, at, version, key, type, delta, balance, held, amount, inflow, laps)
			SELECT copy, $2::timestamptz, version, key, type, delta, balance, held, amount, inflow, laps
			FROM entries`+copies+` WHERE account = 'template'`,
		`INSERT INTO operations (account, at, version, key, fingerprint)
			SELECT copy, $2::timestamptz, version, key, fingerprint
			FROM operations`+copies+` WHERE account = 'template'`,
	)
}

func (s *stack) seedAccounts(tb testing.TB, accounts int) {
	s.copyAccounts(tb, accounts)
	s.settle(tb)
}

// seedHistory gives historyAccount its opening entry and debits of 1, evenly
// over seededDays. The keys cover the range of random UUIDs, but in rising
// order, which builds their index many times faster.
func (s *stack) seedHistory(tb testing.TB, entries int) {
	s.copyAccounts(tb, 1)
	const (
		at     = `$2::timestamptz + (v - 1) * $3::bigint / $1::bigint * interval '1 millisecond'`
		key    = `lpad(to_hex((v - 1) * 4294967296 / $1), 8, '0') || '-0000-4000-8000-' || lpad(to_hex(v), 12, '0')`
		debits = ` FROM (SELECT generate_series(2, $1::bigint) AS v) versions`
	)
	opening := strconv.Itoa(plenty)
	s.concurrently(tb, []any{entries, seededFrom, (seededDays * day).Milliseconds(), historyAccount},
		`INSERT INTO entries (account, version, at, key, type, delta, balance, held, amount, inflow, laps)
			SELECT $4::text, v, `+at+`, `+key+`, 'debit', -1, `+opening+` + 1 - v, 0, 1, `+opening+`, 0`+debits,
		`INSERT INTO operations (account, version, at, key, fingerprint)
			SELECT $4::text, v, `+at+`, `+key+`, 1`+debits,
		`UPDATE accounts SET balance = balance + 1 - v, version = v, updated_at = `+at+`
			FROM (SELECT $1::bigint AS v) last WHERE id = $4`)
	s.settle(tb)
}

func (s *stack) concurrently(tb testing.TB, args []any, statements ...string) {
	tb.Helper()
	group, ctx := errgroup.WithContext(tb.Context())
	for _, statement := range statements {
		group.Go(func() error { return testbed.TryExec(ctx, s.database, statement, args...) })
	}
	testbed.Must(tb, group.Wait())
}

// settle does now what Postgres would otherwise do during a measurement.
func (s *stack) settle(tb testing.TB) {
	s.concurrently(tb, nil, "VACUUM ANALYZE entries", "VACUUM ANALYZE operations, accounts")
	testbed.Exec(tb, s.database, "CHECKPOINT")
}

func TestSeededLedgersAreSound(t *testing.T) {
	postgres := testbed.Postgres(t)
	many, long := history{startFormat1(t, postgres), 50}, history{startFormat1(t, postgres), 500}
	many.seedAccounts(t, many.entries)
	long.seedHistory(t, long.entries)
	many.upgrade(t)
	long.upgrade(t)

	long.timeBalanceAt(t, 10*day)
	long.timeSummary(t)
	var found ledger.Result
	long.call(
		t,
		http.MethodGet,
		"/v1/accounts/"+historyAccount+"/operations?key=80000000-0000-4000-8000-0000000000fb",
		nil,
		&found,
	)
	if found.Version != 251 {
		t.Errorf("the middle key names %+v", found)
	}
	if got := long.debit(t, historyAccount); got.Version != 501 || got.Balance != plenty-500 {
		t.Errorf("a debit after the seeded history gave %+v", got)
	}
	if got := many.debit(t, seededAccount(50)); got.Version != 2 || got.Balance != plenty-1 {
		t.Errorf("a debit of the last seeded account gave %+v", got)
	}
	many.reconcile(t)
	long.reconcile(t)
}
