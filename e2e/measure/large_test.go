package measure

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// history is a ledger in which one account has many entries.
type history struct {
	*stack
	entries int
}

// BenchmarkLarge seeds two ledgers once for its parts, of which those that write come last.
func BenchmarkLarge(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	small := history{startFormat1(b, postgres), scaled(1_000_000)}
	large := history{startFormat1(b, postgres), scaled(10_000_000)}
	for _, h := range []history{small, large} {
		say("seeded %d entries in %.0f s", h.entries, milliseconds(func() { h.seedHistory(b, h.entries) })/1000)
		h.upgrade(b)
	}

	b.Run("History", func(b *testing.B) {
		begin(b)
		var at, summary [2][]float64
		const reads = 101
		for i := range reads {
			for j, h := range []history{small, large} {
				at[j] = append(at[j], h.timeBalanceAt(b, seededDays*day*time.Duration(i+1)/(reads+1)))
				summary[j] = append(summary[j], h.timeSummary(b))
			}
		}
		say("=> ?at=: %.2f ms at %d entries, %.2f ms at %d", median(at[0]), small.entries, median(at[1]), large.entries)
		say(
			"=> 30-day summary: %.2f ms at %d entries, %.2f ms at %d",
			median(summary[0]),
			small.entries,
			median(summary[1]),
			large.entries,
		)
	})

	b.Run("Reconcile", func(b *testing.B) {
		begin(b)
		smallTime, smallMB := small.reconcile(b)
		largeTime, largeMB := large.reconcile(b)
		say("=> reconcile: %.1f s and %.0f MB at %d entries, %.1f s and %.0f MB at %d: %.1f× the time",
			smallTime, smallMB, small.entries, largeTime, largeMB, large.entries, largeTime/smallTime)
	})

	against := func(b *testing.B, keys bench.Keys) (single, batches float64) {
		var shares []float64
		for _, batch := range []int{1, batchSize} {
			empty := startLedger(b, postgres)
			empty.create(b, ledger.NewAccount{ID: historyAccount})
			o := bench.Options{Existing: []string{historyAccount}, Keys: keys, Batch: batch}
			all := inTurn(b,
				empty.load(b, english.Sprintf("empty, batch %d", batch), o),
				large.load(b, english.Sprintf("large, batch %d", batch), o))
			shares = append(shares, all[1].percentOf(all[0]))
			empty.discard(b)
		}
		return shares[0], shares[1]
	}

	b.Run("OrderedKeys", func(b *testing.B) {
		begin(b)
		single, batches := against(b, bench.OrderedKeys)
		atLeast("UUIDv7 keys, large ledger against empty", single, 80, "%")
		say("=> in batches: %.0f%%", batches)
	})

	b.Run("RandomKeys", func(b *testing.B) {
		begin(b)
		say("the database is %.0f MB, and shared_buffers %.0f MB", large.sqlBytes(b)/1e6,
			large.number(b, "SELECT pg_size_bytes(current_setting('shared_buffers'))")/1e6)
		single, batches := against(b, bench.RandomKeys)
		say("=> random keys, large ledger against empty: %.0f%% singly, %.0f%% in batches", single, batches)
	})
}

func (h history) timeBalanceAt(tb testing.TB, offset time.Duration) float64 {
	var account ledger.Account
	at := seededFrom.Add(offset).Format(time.RFC3339)
	took := milliseconds(func() { h.call(tb, http.MethodGet, "/v1/accounts/"+historyAccount+"?at="+at, nil, &account) })
	if account.Version < 1 || account.Version >= int64(h.entries) || account.Balance != plenty+1-account.Version {
		tb.Fatalf("at %s the account was %+v", at, account)
	}
	return took
}

func (h history) timeSummary(tb testing.TB) float64 {
	var days []ledger.Summary
	path := "/v1/accounts/" + historyAccount + "/summary?period=day&from=" + seededFrom.Format(time.RFC3339) +
		"&to=" + seededFrom.Add(seededDays*day).Format(time.RFC3339)
	took := milliseconds(func() { days = list[ledger.Summary](tb, h.stack, path) })
	var count int64
	for _, d := range days {
		count += d.Count
	}
	if len(days) != seededDays || count != int64(h.entries) {
		tb.Fatalf("the summary has %d days and %d entries", len(days), count)
	}
	return took
}

func (h history) reconcile(tb testing.TB) (seconds, peakMB float64) {
	output, seconds, peakMB := commandOf(tb, h.binary, append([]string{"reconcile", "--json"}, h.storeFlags()...)...)
	var report struct{ Entries int }
	testbed.Must(tb, json.NewDecoder(strings.NewReader(output)).Decode(&report))
	if report.Entries < h.entries {
		tb.Fatalf("reconcile read %d of %d entries", report.Entries, h.entries)
	}
	return seconds, peakMB
}
