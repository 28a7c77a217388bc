package measure

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// Each customer of a month-end report has these, and spends all of the allowance and part of the pack.
const (
	monthlyAllowance, packAmount = 30, 100
	debitsEach, debitAmount      = 5, 10
)

// BenchmarkMonthEnd reports by grant on a month of many customers. It first does so on half as many, which
// already fill a page, to show whether memory is flat.
func BenchmarkMonthEnd(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	var peaks []float64
	for _, customers := range []int{scaled(50_000), scaled(100_000)} {
		s := startLedger(b, postgres)
		c, err := client.New(s.service.URL, client.Config{Timeout: time.Minute})
		testbed.Must(b, err)
		from := time.Now().Add(-time.Minute)
		seedCustomers(b, c, customers)
		testbed.Exec(b, s.database, "VACUUM ANALYZE")
		// The peak memory is to be that of the reports alone.
		s.service.Stop()
		s.service.Start()

		for _, groupBy := range []string{"grant", "account,grant", "grant.metadata.price"} {
			query := ledger.UsageQuery{Prefix: "customer-", From: from, GroupBy: groupBy}
			var rows int
			took := milliseconds(func() { rows = readMonthEnd(b, c, query, customers) })
			say("%d customers by %s: %d rows in %.1f s", customers, groupBy, rows, took/1000)
		}
		peaks = append(peaks, megabytes(s.service.PID(), peakResident))
		say("%d customers: peak memory %.0f MB in the service", customers, peaks[len(peaks)-1])
		c.Close()
		s.discard(b)
	}
	atMost("peak memory for twice the customers", 100*peaks[1]/peaks[0], 120, "%")
}

func seedCustomers(b *testing.B, c *client.Client, count int) {
	plan := ledger.Settings{Allowance: &ledger.Allowance{Amount: monthlyAllowance, Every: "month"}}
	customers := make([]ledger.NewAccount, count)
	for i := range customers {
		customers[i] = ledger.NewAccount{ID: fmt.Sprint("customer-", i), Settings: plan}
	}
	for _, created := range c.CreateAccounts(b.Context(), customers) {
		testbed.Must(b, created.Err)
	}

	// Each round gives every customer a run of its own, as operations that come days apart would.
	for round := range 1 + debitsEach {
		for some := range slices.Chunk(customers, batchSize) {
			operations := make([]ledger.Operation, len(some))
			for i, customer := range some {
				operations[i] = ledger.Operation{Type: ledger.Debit, Account: customer.ID, Amount: debitAmount}
				if round == 0 {
					operations[i].Type = ledger.Credit
					operations[i].Amount = packAmount
					operations[i].ExpiresIn = ledger.Duration(365 * day)
					operations[i].Metadata = ledger.Metadata{"price": fmt.Sprint(i % 4)}
				}
			}
			for _, outcome := range c.Batch(b.Context(), operations) {
				testbed.Must(b, outcome.Err)
			}
		}
	}
}

// readMonthEnd reads all the pages of a report, checks its totals, and returns the number of its rows.
func readMonthEnd(b *testing.B, c *client.Client, query ledger.UsageQuery, customers int) (rows int) {
	var credited, spent int
	for row, err := range c.UsageRows(b.Context(), query) {
		testbed.Must(b, err)
		rows++
		credited += int(row.Credited)
		spent += int(row.Spent)
	}
	if credited != customers*(monthlyAllowance+packAmount) || spent != customers*debitsEach*debitAmount {
		b.Fatalf("by %s, %d customers were credited %d and spent %d", query.GroupBy, customers, credited, spent)
	}
	return rows
}
