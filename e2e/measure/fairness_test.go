package measure

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// neighbours is a service on which one tenant does the heaviest work that the limits allow.
type neighbours struct {
	*testing.B
	client *client.Client
}

// BenchmarkFairness times the slowest debit of one tenant while another does such work.
func BenchmarkFairness(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b), "--request-timeout", "2m")
	n := neighbours{b, inprocess.Client(b, s.service.URL, client.Config{Timeout: 3 * time.Minute})}
	n.open(ledger.NewAccount{ID: "other", OpeningBalance: ledger.MaxAmount})
	leaf := n.plantTree("tree", func(int) int { return 8 })
	longLeaf := n.plantTree("long", func(level int) int { return map[int]int{0: ledger.MaxKeyLength}[level] })
	n.plantPacedBudgets()

	n.beside("300 holds and releases on the tree", func() {
		for _, outcome := range n.client.Batch(b.Context(), holdsAndReleases(leaf, 300)) {
			testbed.Must(b, outcome.Err)
		}
	})
	for what, account := range map[string]string{"the tree": leaf, "long keys": longLeaf} {
		n.beside("an atomic batch of 1,000 on "+what, func() {
			_, err := n.client.Atomic(b.Context(), holdsAndReleases(account, ledger.MaxAtomicBatch))
			n.wantRefusal(err, ledger.TooLarge)
		})
	}
	n.beside("500 refused debits under a long schedule", func() {
		debits := make([]ledger.Operation, 500)
		for i := range debits {
			debits[i] = ledger.Operation{Type: ledger.Debit, Account: "paced", Amount: 1_000_000}
		}
		for _, outcome := range n.client.Batch(b.Context(), debits) {
			n.wantRefusal(outcome.Err, ledger.CapExceeded)
		}
	})
	n.beside("a list of its 1,000 budgets", func() {
		for _, err := range n.client.Accounts(b.Context(), "paced~") {
			testbed.Must(b, err)
		}
	})
	say("the service's peak memory: %.0f MB", megabytes(s.service.PID(), peakResident))
}

func (n neighbours) wantRefusal(err error, code ledger.Code) {
	if !errors.Is(err, code) {
		n.Fatalf("got %v, want %s", err, code)
	}
}

func (n neighbours) open(accounts ...ledger.NewAccount) {
	for _, creation := range n.client.CreateAccounts(n.Context(), accounts) {
		testbed.Must(n, creation.Err)
	}
}

// plantTree makes five levels, and returns the last. A level whose keys have some length has 100 grants.
func (n neighbours) plantTree(root string, keyLength func(level int) int) (leaf string) {
	for level := range 5 {
		account := ledger.NewAccount{ID: root + strings.Repeat("~b", level), Parent: leaf}
		if keyLength(level) == 0 {
			account.OpeningBalance = ledger.MaxGrants
		}
		n.open(account)
		leaf = account.ID
		for i := 0; i < ledger.MaxGrants && keyLength(level) > 0; i++ {
			key := fmt.Sprintf("%0*d", keyLength(level), i)
			grant := ledger.Operation{Type: ledger.Credit, Account: leaf, Key: key, Amount: 1, Priority: new(1)}
			_, err := n.client.Apply(n.Context(), grant)
			testbed.Must(n, err)
		}
	}
	return leaf
}

// plantPacedBudgets paces an account over five years with the most stretches, and gives it 1,000 budgets.
func (n neighbours) plantPacedBudgets() {
	schedule := &ledger.Schedule{EndsAt: time.Now().AddDate(5, 0, 0), Paced: true}
	// Each hour is closed for the one minute that is furthest from now.
	closedMinute := (time.Now().Minute() + 30) % 60
	for _, day := range []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"} {
		for hour := range 24 {
			opens := time.Date(2000, 1, 1, hour, closedMinute+1, 0, 0, time.UTC)
			from, to := opens.Format("15:04"), opens.Add(59*time.Minute).Format("15:04")
			schedule.Hours = append(schedule.Hours, ledger.Hours{Days: []string{day}, From: from, To: to})
		}
	}
	settings := ledger.Settings{Timezone: "Europe/Berlin", Schedule: schedule}
	accounts := []ledger.NewAccount{{ID: "paced", OpeningBalance: 1_000_000_000, Settings: settings}}
	for i := range 1000 {
		accounts = append(
			accounts,
			ledger.NewAccount{ID: fmt.Sprint("paced~", i), Parent: "paced", Kind: ledger.Unfunded},
		)
	}
	n.open(accounts...)
}

// holdsAndReleases makes so many operations, of which each touches every grant of an account and its ancestors.
func holdsAndReleases(account string, count int) []ledger.Operation {
	var ops []ledger.Operation
	for len(ops) < count {
		hold := ledger.Operation{Type: ledger.Hold, Account: account, Key: client.NewKey(), Amount: ledger.MaxGrants}
		ops = append(ops, hold, ledger.Operation{Type: ledger.Release, Account: account, Ref: hold.Key})
	}
	return ops
}

// beside sends one debit after another for as long as some work takes.
func (n neighbours) beside(what string, work func()) {
	done, longest := make(chan struct{}), make(chan time.Duration, 1)
	go func() {
		var slowest time.Duration
		for {
			sent := time.Now()
			if _, err := n.client.Debit(n.Context(), "other", 1); err != nil {
				n.Error(err)
			}
			slowest = max(slowest, time.Since(sent))
			select {
			case <-done:
				longest <- slowest
				return
			default:
			}
		}
	}()
	began := time.Now()
	work()
	close(done)
	say("%s took %.2f s", what, time.Since(began).Seconds())
	atMost("another tenant's slowest debit", float64(<-longest)/float64(time.Millisecond), 250, " ms")
}
