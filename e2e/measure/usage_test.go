package measure

import (
	"fmt"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/usage"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkUsage reports on a month of one account: whose debits came in batches, a few at a time, or one by one.
func BenchmarkUsage(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	for _, size := range []int{1000, 20, 1} {
		b.Run(fmt.Sprint("RunsOf", size), func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			s := startLedger(b, postgres)
			entries, spent := s.seedUsage(b, size, oldEntries)
			s.service.Stop()
			s.service.Start()
			say("the job summed the month in %.0f s", milliseconds(func() { s.awaitRollups(b) })/1000)
			idle := megabytes(s.service.PID(), peakResident)
			span := "&from=" + seededFrom.Format(
				time.RFC3339,
			) + "&to=" + seededFrom.Add(seededDays*day).
				Format(time.RFC3339)
			for _, query := range []string{"period=hour", "group_by=metadata.model"} {
				var report ledger.Page[ledger.Usage]
				took := milliseconds(
					func() { s.call(b, http.MethodGet, "/v1/usage?account=customer&"+query+span, nil, &report) },
				)
				var total ledger.Usage
				for _, row := range report.Data {
					total.Count, total.Spent = total.Count+row.Count, total.Spent+row.Spent
				}
				if total.Count != entries || total.Spent != spent {
					b.Fatalf(
						"the report has %d operations that spent %d, want %d and %d",
						total.Count,
						total.Spent,
						entries,
						spent,
					)
				}
				atMost(english.Sprintf("%s over %d entries in runs of %d", query, entries, size), took/1000, 5, " s")
			}
			say("peak memory %.0f MB, from %.0f MB before the reports", megabytes(s.service.PID(), peakResident), idle)
			s.discard(b)
		})
	}
}

// awaitRollups waits for the job to do at once what it would have done as the month went by.
func (s *stack) awaitRollups(tb testing.TB) {
	for left, stalled := math.Inf(1), 0; left >= usage.RollupSize; time.Sleep(time.Second) {
		before := left
		left = s.number(
			tb,
			"SELECT version - (SELECT COALESCE(max(version), 0) FROM rollups) FROM accounts WHERE id = 'customer'",
		)
		if stalled++; left < before {
			stalled = 0
		} else if stalled > 60 {
			tb.Fatalf("the job has stopped with %.0f entries left", left)
		}
	}
}

// seedUsage has the service write a few runs of a size, and spreads copies of them over seededDays.
// The copies repeat keys and balances, which a report does not read.
func (s *stack) seedUsage(tb testing.TB, size, wanted int) (entries, spent int64) {
	const models = 5
	s.create(tb, ledger.NewAccount{ID: "customer"})
	for run := range models {
		ops := make([]ledger.Operation, size)
		for i := range ops {
			ops[i] = ledger.Operation{
				Type:    ledger.Debit,
				Account: "customer",
				Key:     newKey(),
				Amount:  int64(1 + (run+i*i)%97),
				Metadata: ledger.Metadata{
					"model":   fmt.Sprint("model-", (run+i)%models),
					"feature": fmt.Sprint("feature-", i%3),
				},
			}
			spent += ops[i].Amount
		}
		s.call(tb, http.MethodPost, "/v1/batch", map[string]any{"operations": ops}, &struct{}{})
	}
	copies := max(1, wanted/(models*size))
	testbed.Exec(
		tb,
		s.database,
		`SELECT add_entries_month(at) FROM generate_series($1::timestamptz, now(), '1 day') at`,
		seededFrom,
	)
	testbed.Exec(
		tb,
		s.database,
		`WITH written AS MATERIALIZED (SELECT * FROM runs WHERE account = 'customer' AND type = 'debit')
		INSERT INTO runs (account, at, version, key, type, delta, balance, held, amount, inflow, laps, count, keys, columns)
		SELECT account, $1::timestamptz + n * $2::bigint / $3::bigint * interval '1 millisecond', version + (n + 1) * $4::bigint,
			key, type, delta, balance, held, amount, inflow, laps, count, keys, columns
		FROM (SELECT generate_series(0, $3::bigint - 1) AS n) copies, written`,
		seededFrom,
		(seededDays * day).Milliseconds(),
		copies,
		models*size,
	)
	// Versions must follow time, so the originals go.
	testbed.Exec(
		tb,
		s.database,
		"DELETE FROM runs WHERE account = 'customer' AND version <= $1::bigint + 1",
		models*size,
	)
	testbed.Exec(tb, s.database, "UPDATE accounts SET version = (SELECT max(version) FROM runs) WHERE id = 'customer'")
	testbed.Exec(tb, s.database, "VACUUM ANALYZE runs")
	testbed.Exec(tb, s.database, "CHECKPOINT")
	return int64(copies * models * size), int64(copies) * spent
}
