package browser

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const acmePage = "/#/accounts/acme"

func acme() ledger.NewAccount {
	return ledger.NewAccount{ID: "acme", Currency: "EUR", OpeningBalance: 100_000}
}

func TestChangesAppearWithNoReload(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	b := open(t, s.URL)
	b.js("window.sameDocument = true")
	b.shows("#accounts", "No accounts yet")

	account := acme()
	account.Caps = []ledger.Cap{{Period: ledger.Month, Amount: 50_000}}
	s.create(t, account, ledger.NewAccount{ID: "register", Currency: "EUR", Kind: ledger.Suspense})
	b.shows("#accounts", "1,000.00")
	testbed.MustGet(s.Debit(ctx, "acme", 250))
	b.shows("#accounts", "997.50")

	b.activate("#accounts a")
	b.reads("#balance", "997.50")
	testbed.MustGet(s.Debit(ctx, "acme", 1_000, client.Key("second")))
	b.reads("#balance", "987.50")
	b.reads("#entries tbody tr:first-child td:nth-child(n+3):nth-child(-n+6)", "Debit|-10.00|987.50|second")
	b.shows("#caps", "12.50 of 500.00")
	b.shows("#trend .legend", "Balance 987.50")
	// The account is young, so its year is drawn by the minute, and falls from its opening balance.
	b.activate("#range [value=year]")
	b.shows("#trend .legend", "Balance 987.50\nSpend per minute")
	b.is(`document.querySelector("#trend .line").getBBox().height > 50`, "true")
	b.await(
		visibleText("#empty"),
		"a length of time",
		func(got, _ string) bool { return strings.ContainsAny(got, "0123456789") },
	)

	b.activate("#tab [value=holds]")
	b.shows("#holds", "No open holds")
	testbed.MustGet(s.Hold(ctx, "acme", 750, client.Key("bid-1")))
	b.reads("#available", "980.00")
	b.shows("#holds", "bid-1")

	testbed.MustGet(s.Transfer(ctx, "acme", "register", 500, client.Code("invoice-7")))
	b.activate("#tab [value=entries]")
	b.activate("#entries td.details a")
	b.activate("#tab [value=items]")
	b.reads("#items td:is(.key, .name, :last-child)", "invoice-7|acme|5.00")
	if b.js("window.sameDocument") != "true" {
		t.Error("the page was reloaded")
	}
}

func TestPageRecoversAfterARestart(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	b := open(t, s.URL+acmePage)
	b.reads("#balance", "1,000.00")
	b.js("window.sameDocument = true")

	s.Kill()
	b.reads("#connection", "Disconnected")
	b.shows("#banner", "The figures below are from")
	b.reads(".stale #balance", "1,000.00")

	s.Start()
	testbed.MustGet(s.Debit(t.Context(), "acme", 1))
	b.reads("#balance", "999.99")
	b.reads("#connection", "Live")
	b.reads("#banner, .stale", "")
	b.shows("#entries", "-0.01")
	if b.js("window.sameDocument") != "true" {
		t.Error("the page was reloaded")
	}
}

func TestThePolledFigureWinsWhenTheStreamFails(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	var noStreams, noReads atomic.Bool
	front := gateway(t, func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/v1/stream" && noStreams.Load(), r.URL.Path == "/v1/accounts/acme" && noReads.Load():
			http.Error(w, "refused by the gateway", http.StatusBadGateway)
			return true
		default:
			return false
		}
	}, s)
	b := open(t, front.URL+prefix+acmePage)
	b.reads("#balance", "1,000.00")

	// With the reads refused, only the stream can bring a figure, and it is not vouched for.
	noReads.Store(true)
	b.reads(".stale #balance", "1,000.00")
	testbed.MustGet(s.Debit(t.Context(), "acme", 1))
	b.reads("#balance", "999.99")

	noStreams.Store(true)
	front.CloseClientConnections()
	noReads.Store(false)
	testbed.MustGet(s.Debit(t.Context(), "acme", 1))
	b.reads("#balance", "999.98")
	b.reads(".stale", "")
	b.activate("nav a")
	b.shows("#accounts", "999.98")
}

func TestSixWindowsAreAllLive(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	var windows []tab
	for range 6 {
		b := open(t, s.URL+acmePage)
		b.reads("#balance", "1,000.00")
		windows = append(windows, b)
	}
	testbed.MustGet(s.Debit(t.Context(), "acme", 1))
	for _, b := range windows {
		b.reads("#connection, #balance", "Live|999.99")
		// Entries are read with a connection of their own, which six streams would leave none for.
		b.shows("#entries", "-0.01")
	}
}

func TestSplitAccountShowsAsOne(t *testing.T) {
	t.Parallel()
	s := serve(t, "--partitions", "2")
	account := acme()
	account.Shards = 2
	s.create(t, account)
	keys, spent := map[int]string{}, 0
	for ; len(keys) < 2; spent++ {
		result := testbed.MustGet(s.Debit(t.Context(), "acme", 100, client.Key(fmt.Sprint("debit-", spent))))
		keys[*result.Shard] = result.Key
	}
	balance := fmt.Sprint(1000-spent, ".00")

	b := open(t, s.URL+acmePage+"?range=hour")
	b.reads("#balance", balance)
	b.reads("#entries tbody tr:first-child td:nth-child(5)", balance)
	b.shows("#entries", keys[0])
	b.shows("#entries", keys[1])
	b.shows("#trend .legend", "Balance "+balance+"\nSpend per minute")
	b.reads("#grant, .note.bad", "")
}

func TestLongestValuesFitAPhone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	id := strings.Repeat("W", ledger.MaxIDLength)
	s.create(
		t,
		ledger.NewAccount{
			ID:             id,
			Currency:       strings.Repeat("W", 16),
			OpeningBalance: ledger.MaxAmount,
			Settings: ledger.Settings{
				Metadata: ledger.Metadata{id: id}, Caps: []ledger.Cap{{Period: ledger.Day, Amount: ledger.MaxAmount}},
			},
		},
		ledger.NewAccount{ID: "wallet", OpeningBalance: 123_456_789_012},
		ledger.NewAccount{ID: "wallet~empty-budget-with-a-long-name", Parent: "wallet"},
	)
	testbed.MustGet(s.Credit(t.Context(), "wallet", 123_456_789_012, client.Priority(1)))
	b := open(t, s.URL)
	b.do(chromedp.EmulateViewport(360, 740))
	fits := func() {
		t.Helper()
		b.await(
			`[document.documentElement, ...document.querySelectorAll(".card, .figure, .scroll, dialog")]
				.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)`,
			"",
			strings.EqualFold,
		)
	}
	b.reads(
		"#accounts tbody tr:first-child .number",
		"90,071,992,547,409.91|0.00|90,071,992,547,409.91 "+strings.Repeat("W", 16),
	)
	b.shows("#attention", "It is empty.")
	fits()
	b.activate("#accounts a")
	b.reads("#balance", "90,071,992,547,409.91")
	b.shows("#entries", "Opening")
	fits()
	b.activate("#edit")
	fits()
	b.visit("wallet?tab=usage")
	b.shows("#tree", "2,469,135,780.24")
	b.shows("#grants", "1,234,567,890.12")
	b.shows("#usage", "1,234,567,890.12")
	fits()
}
