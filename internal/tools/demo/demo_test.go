package demo

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func connect(t *testing.T, url string) *client.Client {
	t.Helper()
	return inprocess.Client(t, url, client.Config{Attempts: 1})
}

func TestSimulationSpendsBidsAndPays(t *testing.T) {
	c := connect(t, testbed.Serve(t).URL)
	if err := Seed(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	s := New(c)
	for i := range parkedPayments + 2 {
		s.steps = i * paymentSteps
		if err := s.step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}

	for account, types := range map[string][]ledger.Type{
		winterOrder + "~display": {ledger.Hold, ledger.Capture, ledger.Release},
		"brightside~cold-brew":   {ledger.Debit},
		"brightside":             {ledger.Debit, ledger.TransferIn},
		customer:                 {ledger.Allowed, ledger.Credit, ledger.Debit, ledger.Capture, ledger.Refund},
		bookshop:                 {ledger.TransferIn, ledger.Reversal},
		register:                 {ledger.TransferIn, ledger.TransferOut},
	} {
		seen := map[ledger.Type]bool{}
		for entry, err := range c.Entries(t.Context(), ledger.HistoryQuery{Account: account}) {
			if err != nil {
				t.Fatal(err)
			}
			seen[entry.Type] = true
		}
		for _, want := range types {
			if !seen[want] {
				t.Errorf("%s has no %s entry, only %v", account, want, seen)
			}
		}
	}

	for id, code := range map[string]ledger.Code{"meadow~brand": ledger.AccountFrozen, "alpine~spring": ledger.OutsideSchedule, reserved: ledger.InsufficientFunds} {
		if account, err := c.Account(
			t.Context(),
			id,
		); err != nil || !account.Blocked() ||
			account.BlockedBy.Code != code {
			t.Errorf("%s is not blocked by %s: %+v, %v", id, code, account, err)
		}
	}

	if _, err := c.Change(t.Context(), "alpine", ledger.Settings{Status: ledger.Frozen}, "status"); err != nil {
		t.Fatal(err)
	}
	if err := s.step(t.Context()); err != nil {
		t.Errorf("a frozen wallet counts as a failure: %v", err)
	}
}

func TestCommandServesTrafficAndLeavesNothingBehind(t *testing.T) {
	scratch := t.TempDir()
	server := testbed.NewServer(t, "demo")
	// The settings of a real ledger must not draw simulated money into it.
	server.Env = []string{"TMPDIR=" + scratch, "HOTLEDGER_DATA_DIR=" + scratch + "/real"}
	server.Start()

	c := connect(t, server.URL)
	testbed.Eventually(t, "a campaign to spend", func() bool {
		account, err := c.Account(t.Context(), "brightside~cold-brew")
		return err == nil && account.Version > 10
	})
	for entry, err := range c.Entries(t.Context(), ledger.HistoryQuery{Account: "meadow"}) {
		if err != nil || entry.Actor != "back-office" {
			t.Errorf("an entry does not say who made it: %+v, %v", entry, err)
		}
	}
	response, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if response.StatusCode != http.StatusOK || !strings.Contains(server.Log(), "Open "+server.URL) {
		t.Errorf("the dashboard answers %s, and the command said:\n%s", response.Status, server.Log())
	}

	if code := server.Stop(); code != 0 {
		t.Errorf("exit code %d:\n%s", code, server.Log())
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
