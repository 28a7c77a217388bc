package reports

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

// run returns what a command printed, which must succeed.
func run(t *testing.T, server *testbed.Server, args ...string) string {
	t.Helper()
	result := testbed.Run(t, append(args, "--url", server.URL)...)
	if result.Code != 0 {
		t.Fatalf("%v: %+v", args, result)
	}
	return result.Stdout
}

func TestAPeriodsCloseCountsABudgetOnceAndAgesSuspense(t *testing.T) {
	t.Parallel()
	server := testbed.Serve(t, "--partitions", "2")
	c := connect(t, server, "")
	open(
		t,
		c,
		ledger.NewAccount{ID: "acme", OpeningBalance: 1000},
		ledger.NewAccount{ID: "acme~ads", Parent: "acme", OpeningBalance: 300},
		ledger.NewAccount{
			ID:   "till",
			Kind: ledger.Suspense,
		},
		ledger.NewAccount{ID: "yen", Currency: "JPY", Scale: new(0), Shards: 2, OpeningBalance: 90},
	)
	from := time.Now().Add(time.Millisecond)
	testbed.Eventually(t, "the period to start", func() bool { return time.Since(from) > time.Millisecond })
	testbed.Must(t, apply(
		t.Context(),
		c,
		ledger.Operation{Type: ledger.Debit, Account: "acme~ads", Amount: 120},
		ledger.Operation{
			Type:    ledger.Transfer,
			Account: "acme",
			To:      "till",
			Amount:  45,
		},
		ledger.Operation{Type: ledger.Debit, Account: "yen", Amount: 80},
	))

	want := `row,account,parent,currency,opening,in,out,closing,age,items
account,acme,,XXX,10.00,0.00,1.65,8.35,,
account,acme~ads,acme,XXX,3.00,0.00,1.20,1.80,,
account,till,,XXX,0.00,0.45,0.00,0.45,,
suspense,till,,XXX,,,,0.45,0-30,1
account,yen,,JPY,90,0,80,10,,
subtotal,,,JPY,90,0,80,10,,
in_flight,,,JPY,0,0,0,0,,
total,,,JPY,90,0,80,10,,
subtotal,,,XXX,10.00,0.45,1.65,8.80,,
in_flight,,,XXX,0.00,0.00,0.00,0.00,,
total,,,XXX,10.00,0.45,1.65,8.80,,
`
	if got := run(t, server, "balances", "--from", from.Format(time.RFC3339Nano)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	lines := strings.Split(strings.TrimSpace(run(t, server, "balances", "--prefix", "acme~", "--json")), "\n")
	var total export.BalanceRow
	testbed.Must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &total))
	if len(lines) != 4 || total.Row != "total" || total.In != 300 || total.Closing != 180 {
		t.Errorf("the budget alone gives %q", lines)
	}
}

func TestTheBooksBalanceAtAnyCutOffUnderTraffic(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, append(realStores(t), "--partitions", "4")...), "")
	ids := []string{"acme", "bolt", "core", "dune", "echo"}
	for _, id := range ids {
		open(t, c, ledger.NewAccount{ID: id, OpeningBalance: 1000})
	}
	open(t, c, ledger.NewAccount{ID: "full", OpeningBalance: ledger.MaxAmount})
	var cutOffs []time.Time
	transfer := func(n int) {
		// The full account rejects what it is sent.
		outcomes := c.Batch(
			t.Context(),
			[]ledger.Operation{{Type: ledger.Transfer, Account: ids[n%5], To: ids[(n+1+n/5%4)%5], Amount: 7},
				{Type: ledger.Transfer, Account: ids[n%5], To: "full", Amount: 3}},
		)
		if testbed.Must(t, outcomes[0].Err); n < 10 {
			cutOffs = append(
				cutOffs,
				outcomes[0].Result.At.Add(time.Millisecond),
				outcomes[0].Result.At.Add(4*time.Millisecond),
			)
		}
	}
	for n := range 10 {
		transfer(n)
	}

	inFlight, checked := 0, make(chan struct{})
	go func(cutOffs []time.Time) {
		defer close(checked)
		for _, to := range cutOffs {
			query := ledger.BalancesQuery{From: cutOffs[0], To: to, Paging: ledger.Paging{Limit: 4}}
			err := export.Balances(t.Context(), c, query, func(row *export.BalanceRow) error {
				if row.Row == "in_flight" && row.Closing != 0 {
					inFlight++
				}
				if want := 5000 + ledger.MaxAmount; row.Opening+row.In-row.Out != row.Closing ||
					row.Row == "total" && (row.Opening != want || row.Closing != want) {
					t.Errorf("up to %v: %+v", to, *row)
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		}
	}(append(cutOffs, time.Time{}))
	for n := 10; ; n++ {
		select {
		case <-checked:
			if inFlight == 0 {
				t.Error("no cut-off found money in flight")
			}
			return
		default:
			transfer(n)
		}
	}
}

func TestAPeriodsCloseCountsADeepTreeOnceAndALapseAsMoneyOut(t *testing.T) {
	t.Parallel()
	server := testbed.Serve(t)
	c := connect(t, server, "")
	open(
		t,
		c,
		ledger.NewAccount{ID: "acme", OpeningBalance: 1000},
		ledger.NewAccount{ID: "acme~io", Parent: "acme", OpeningBalance: 500},
		ledger.NewAccount{ID: "acme~line", Parent: "acme~io", Kind: ledger.Unfunded},
		ledger.NewAccount{ID: "acme~io-ad", Parent: "acme~line", Kind: ledger.Unfunded},
	)
	testbed.Must(
		t,
		apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "acme~io-ad", Key: "d", Amount: 120},
			ledger.Operation{Type: ledger.Refund, Account: "acme~io-ad", Ref: "d", Amount: 20},
			ledger.Operation{Type: ledger.Adjustment, Account: "acme~io", Amount: -50}),
	)
	testbed.Eventually(t, "a grant to arrive before it expires", func() bool {
		return apply(
			t.Context(),
			c,
			ledger.Operation{Type: ledger.Credit, Account: "acme", Amount: 7, ExpiresAt: time.Now().Add(time.Second)},
		) == nil
	})

	want := `row,account,parent,currency,opening,in,out,closing,age,items
account,acme,,XXX,0,1027,127,900,,
account,acme~io,acme,XXX,0,520,170,350,,
account,acme~io-ad,acme~line,XXX,0,20,120,-100,,
account,acme~line,acme~io,XXX,0,20,120,-100,,
subtotal,,,XXX,0,1027,127,900,,
in_flight,,,XXX,0,0,0,0,,
total,,,XXX,0,1027,127,900,,
`
	testbed.Eventually(
		t,
		"the lapse to be written",
		func() bool { return strings.Contains(run(t, server, "export", "acme"), ",lapse,") },
	)
	if got := run(t, server, "balances", "--minor-units"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	// The second prefix has a budget and its grandchild, but not the level between.
	for _, prefix := range []string{"acme~", "acme~io"} {
		if got := run(
			t,
			server,
			"balances",
			"--minor-units",
			"--prefix",
			prefix,
		); !strings.HasSuffix(
			got,
			"\ntotal,,,XXX,0,520,170,350,,\n",
		) {
			t.Errorf("under %s:\n%s", prefix, got)
		}
	}
}

func TestAClosedPeriodKeepsItsSuspenseWhenItemsArePaidOutLater(t *testing.T) {
	t.Parallel()
	server := testbed.Serve(t, "--partitions", "3")
	c := connect(t, server, "")
	open(
		t,
		c,
		ledger.NewAccount{ID: "till", Kind: ledger.Suspense},
		ledger.NewAccount{ID: "acme", OpeningBalance: 1000},
	)
	park := func(code string, amount int64) ledger.Operation {
		return ledger.Operation{Type: ledger.Transfer, Account: "acme", To: "till", Code: code, Amount: amount}
	}
	pay := func(code string, amount int64) ledger.Operation {
		return ledger.Operation{Type: ledger.Debit, Account: "till", Code: code, Amount: amount}
	}
	testbed.Must(
		t,
		apply(
			t.Context(),
			c,
			park("idle", 1),
			park("part", 30),
			park("whole", 400),
			park("gone", 8),
			pay("part", 10),
			pay("gone", 8),
		),
	)
	to := time.Now().Add(time.Millisecond)
	testbed.Eventually(t, "the period to end", func() bool { return time.Since(to) > time.Millisecond })
	closing := []string{"balances", "--minor-units", "--to", to.Format(time.RFC3339Nano)}
	atTheClose := run(t, server, closing...)

	testbed.Must(t, apply(t.Context(), c, pay("part", 5), pay("whole", 400), park("new", 70), pay("new", 7)))
	if later := run(
		t,
		server,
		closing...); later != atTheClose ||
		!strings.Contains(later, "\nsuspense,till,,XXX,,,,421,0-30,3\n") {
		t.Errorf("at the close it gave\n%s\nand later\n%s", atTheClose, later)
	}
}
