package browser

import (
	"fmt"
	"strings"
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
	s, ctx := serve(t), t.Context()
	b := open(t, s.URL)
	b.js("window.sameDocument = true")
	b.shows("#accounts", "No accounts yet")

	account := acme()
	account.Caps = []ledger.Cap{{Period: ledger.Month, Amount: 50_000}}
	s.create(t, account, ledger.NewAccount{ID: "register", Currency: "EUR", Kind: ledger.Suspense})
	b.shows("#accounts", "1,000.00")
	must(s.Debit(ctx, "acme", 250))
	b.shows("#accounts", "997.50")

	b.activate("#accounts a")
	b.reads("#balance", "997.50")
	b.shows("#holds", "No open holds")
	must(s.Debit(ctx, "acme", 1_000, client.Key("second")))
	b.reads("#balance", "987.50")
	b.reads("#entries tbody tr:first-child td:nth-child(n+3):nth-child(-n+6)", "Debit|-10.00|987.50|second")
	b.shows("#caps", "12.50 of 500.00")
	b.shows("#trend .legend", "Balance 987.50")
	b.activate("#trend .segments button:nth-child(4)")
	b.shows("#trend .legend", "Balance 987.50\nSpend per day")
	b.await(visibleText("#empty"), "a length of time", func(got, _ string) bool { return strings.ContainsAny(got, "0123456789") })

	must(s.Hold(ctx, "acme", 750, client.Key("bid-1")))
	b.reads("#available", "980.00")
	b.shows("#holds", "bid-1")

	must(s.Transfer(ctx, "acme", "register", 500, client.Code("invoice-7")))
	b.activate("#entries a")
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
	must(s.Debit(t.Context(), "acme", 1))
	b.reads("#balance", "999.99")
	b.reads("#connection", "Live")
	b.reads("#banner, .stale", "")
	b.shows("#entries", "-0.01")
	if b.js("window.sameDocument") != "true" {
		t.Error("the page was reloaded")
	}
}

func TestOverviewShowsTrafficOutagesAndIncidents(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	s := serve(t, "--redis", redis.URL, "--postgres", testbed.Database(t))
	s.create(t, acme())
	b := open(t, s.URL)
	b.reads("#health .badge", "Up|Up")
	b.shows("#incidents", "None recorded")
	testbed.Eventually(t, "traffic on the page", func() bool {
		must(s.Debit(t.Context(), "acme", 1))
		return b.js(visibleText("#busiest a")) == "acme" && b.js(visibleText("#operations")) != "0"
	})

	redis.Kill()
	b.reads("#health .badge", "Down|Up")
	b.reads("#connection", "Degraded")
	b.shows("#banner", "writes are being refused")

	redis.Start()
	b.shows("#incidents", "Redis empty")
	b.reads("#connection", "Live")
}

func TestAccountsAreSearchedAndPagedByKeyboard(t *testing.T) {
	t.Parallel()
	s := serve(t)
	var accounts []ledger.NewAccount
	for i := range 22 {
		accounts = append(accounts, ledger.NewAccount{ID: fmt.Sprintf("shop-%02d", i)})
	}
	s.create(t, append(accounts, ledger.NewAccount{ID: "user:a@b~c", OpeningBalance: -5})...)
	b := open(t, s.URL)
	b.activate("#accounts footer button:last-child")
	b.reads("#accounts a", "shop-20|shop-21|user:a@b~c")
	must(s.Credit(t.Context(), "shop-21", 123))
	b.shows("#accounts", "1.23")

	b.press("/")
	b.await("document.activeElement.id", "search", strings.EqualFold)
	b.fill("#search", "no body")
	b.shows("#accounts", "No account id starts with “no body”")
	b.fill("#search", "user:")
	b.reads("#accounts a", "user:a@b~c")
	b.press("\t\r")
	b.reads("h1", "user:a@b~c")
	b.reads("#balance", "-0.05")

	b.js(`location.hash = "#/accounts/nobody"`)
	b.shows("main", "There is no account with this id")
}

func TestSplitAccountShowsEachShardsHistory(t *testing.T) {
	t.Parallel()
	s := serve(t, "--partitions", "2")
	account := acme()
	account.Shards = 2
	s.create(t, account)
	shard := *must(s.Debit(t.Context(), "acme", 7, client.Key("only"))).Shard

	b := open(t, s.URL+acmePage)
	b.reads("#balance", "999.93")
	b.js(`document.querySelector("#shard").focus()`)
	b.press(fmt.Sprint(shard))
	b.shows("#entries", "only")
	b.activate("#trend .segments button:nth-child(2)")
	b.shows("#trend .legend", "Balance 999.93\nSpend per minute")
	b.reads("#freeze, .note.bad", "")
}

func TestLongestValuesFitAPhone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	id := strings.Repeat("W", ledger.MaxIDLength)
	s.create(t, ledger.NewAccount{ID: id, Currency: strings.Repeat("W", 16), OpeningBalance: ledger.MaxAmount, Settings: ledger.Settings{
		Metadata: ledger.Metadata{id: id}, Caps: []ledger.Cap{{Period: ledger.Day, Amount: ledger.MaxAmount}},
	}})
	b := open(t, s.URL)
	b.do(chromedp.EmulateViewport(360, 740))
	fits := func() {
		t.Helper()
		b.await(`[document.documentElement, ...document.querySelectorAll(".card, .figure")].filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)`, "", strings.EqualFold)
	}
	b.shows("#accounts", "90,071,992,547,409.91")
	fits()
	b.activate("#accounts a")
	b.reads("#balance", "90,071,992,547,409.91")
	b.shows("#entries", "Opening")
	fits()
}
