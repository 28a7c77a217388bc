package measure

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkFeed writes in batches as fast as it can, and then reads it all with one follower.
func BenchmarkFeed(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	debits := max(scaled(1_000_000), batchSize)
	for _, accounts := range []int{1, max(scaled(10_000), 2)} {
		s := startLedger(b, postgres)
		c, err := client.New(s.service.URL, client.Config{})
		testbed.Must(b, err)
		opened := make([]ledger.NewAccount, accounts)
		for i := range opened {
			opened[i] = ledger.NewAccount{ID: seededAccount(1 + i), OpeningBalance: plenty}
		}
		for _, created := range c.CreateAccounts(b.Context(), opened) {
			testbed.Must(b, created.Err)
		}
		writing := milliseconds(func() { debitInTurn(b, c, accounts, debits) })

		versions, read := map[string]int64{}, 0
		reading := milliseconds(func() {
			for page, err := range c.Feed(b.Context(), ledger.FeedQuery{Paging: ledger.Paging{Limit: ledger.MaxPage}}) {
				testbed.Must(b, err)
				for _, e := range page.Data {
					read++
					versions[e.Account]++
					if e.Version != versions[e.Account] {
						b.Fatalf("%+v came as number %d of its account", e, versions[e.Account])
					}
				}
			}
		})
		if read != accounts+debits {
			b.Fatalf("the feed has %d entries of %d", read, accounts+debits)
		}
		written, followed := 1000*float64(debits)/writing, 1000*float64(read)/reading
		say(
			"%d debits over %d accounts: written at %.0f a second, and read at %.0f",
			debits,
			accounts,
			written,
			followed,
		)
		atLeast("reading over writing", followed/written, 1, "x")
		c.Close()
		s.discard(b)
	}
}

// debitInTurn sends debits of 1 to each of the first seeded accounts in turn, in concurrent batches.
func debitInTurn(b *testing.B, c *client.Client, accounts, debits int) {
	var group errgroup.Group
	group.SetLimit(batchConnections)
	for first := 0; first < debits; first += batchSize {
		group.Go(func() error {
			operations := make([]ledger.Operation, min(batchSize, debits-first))
			for i := range operations {
				operations[i] = ledger.Operation{
					Type:    ledger.Debit,
					Account: seededAccount(1 + (first+i)%accounts),
					Amount:  1,
				}
			}
			for _, outcome := range c.Batch(b.Context(), operations) {
				if outcome.Err != nil {
					return outcome.Err
				}
			}
			return nil
		})
	}
	testbed.Must(b, group.Wait())
}

// BenchmarkBalances first closes a tenth as many accounts, to show whether memory is flat.
func BenchmarkBalances(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	for _, accounts := range []int{scaled(100_000), scaled(1_000_000)} {
		s := startFormat1(b, postgres)
		s.seedAccounts(b, accounts)
		s.upgrade(b)
		c, err := client.New(s.service.URL, client.Config{})
		testbed.Must(b, err)
		// An account that moved in the period costs a probe of its history.
		moved := max(accounts/10, 1)
		debitInTurn(b, c, moved, moved)
		c.Close()
		// The peak memory is to be that of the report alone.
		s.service.Stop()
		s.service.Start()

		output, seconds, peakMB := command(
			b,
			"balances",
			"--url",
			s.service.URL,
			"--prefix",
			"seeded-",
			"--minor-units",
			"--from",
			seededFrom.Add(day).Format(time.RFC3339),
		)
		opening := int64(accounts) * plenty
		if want := fmt.Sprintf(
			",%d,0,%d,%d,,\n",
			opening,
			moved,
			opening-int64(moved),
		); !strings.HasSuffix(output, want) ||
			strings.Count(output, "\n") != accounts+4 {
			b.Fatalf("%d lines end in %q, want %q", strings.Count(output, "\n"), output[max(0, len(output)-200):], want)
		}
		say(
			"%d accounts: %.1f s; peak memory %.0f MB, and %.0f MB in the service",
			accounts,
			seconds,
			peakMB,
			megabytes(s.service.PID(), peakResident),
		)
		s.discard(b)
	}
}
