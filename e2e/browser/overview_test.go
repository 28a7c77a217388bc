package browser

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// atNoon is a zone in which the day will not end during a test.
func atNoon() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

func TestBlockedAccountsSayWhyAndUntilWhen(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	zone := atNoon()
	account := func(id string, balance int64, settings ledger.Settings) ledger.NewAccount {
		settings.Timezone = zone
		made := ledger.NewAccount{ID: id, Currency: "EUR", OpeningBalance: balance, Settings: settings}
		if id != ledger.Root(id) {
			made.Parent = ledger.Root(id)
		}
		return made
	}
	s.create(
		t,
		account("capped", 900, ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Day, Amount: 500}}}),
		account("empty", 0, ledger.Settings{}),
		account("empty~budget", 900, ledger.Settings{}),
		account("fine", 900, ledger.Settings{}),
		account(
			"frozen",
			900,
			ledger.Settings{Status: ledger.Frozen},
		),
		account("frozen~budget", 900, ledger.Settings{}),
		account("held", 900, ledger.Settings{}),
		account("later", 900, ledger.Settings{Schedule: &ledger.Schedule{StartsAt: time.Now().Add(72 * time.Hour)}}),
		account("low", 900, ledger.Settings{LowAvailable: &ledger.LowAvailable{Amount: 1_000}}),
		// It is within 5% of even spending, and pacing allows nothing more until after 13:30.
		account("paced", 9_000, ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Day, Amount: 21, Paced: true}}}),
	)
	testbed.MustGet(s.Debit(ctx, "capped", 500))
	testbed.MustGet(s.Hold(ctx, "held", 900, client.ExpiresIn(3*time.Hour)))
	testbed.MustGet(s.Debit(ctx, "paced", 11, client.Force()))

	b := open(t, s.URL)
	b.reads("#attention td.name", "capped|empty|empty~budget|frozen|frozen~budget|held|later|low|paced")
	for id, want := range map[string][2]string{
		"capped":        {"Blocked|It has reached its daily cap of 5.00 EUR.", "at 00:00 " + zone},
		"empty":         {"Blocked|It is empty.", "with a top-up"},
		"empty~budget":  {"Blocked|It spends from empty, which is empty.", "with a top-up"},
		"frozen":        {"Frozen|It is frozen.", "when it is unfrozen"},
		"frozen~budget": {"Blocked|It spends from frozen, which is frozen.", "when it is unfrozen"},
		"held":          {"Blocked|It has all of its funds held: 9.00 EUR.", " h"},
		"later":         {"Blocked|It has not started its schedule yet.", "in 3 days"},
		"low":           {"Low|It has less than 10.00 EUR available.", "with a top-up"},
		"paced":         {"Blocked|It has spent all that pacing allows so far.", ", at 13:"},
	} {
		row := fmt.Sprintf("[data-key=%q] ", id)
		b.reads("#attention "+row+"td:is(:nth-child(2), :nth-child(3))", want[0])
		b.shows("#attention "+row+"td:nth-child(4)", want[1])
		b.reads("#accounts "+row+":is(.badge, small)", want[0])
	}
	b.reads("#accounts .badge.good", "Active")

	b.visit("paced")
	b.shows("#caps", "Held back by pacing")
	b.visit("empty~budget")
	b.reads("#verdict > *", "Cannot spend.|It spends from empty, which is empty.|This may end with a top-up.")
	testbed.MustGet(s.Credit(ctx, "empty", 300))
	b.reads("#verdict b, .title .badge", "Active|Can spend 3.00 EUR now.")
}

func TestThePlaceIsKeptInTheAddress(t *testing.T) {
	t.Parallel()
	s := serve(t)
	accounts := []ledger.NewAccount{{ID: "user:a@b~c", OpeningBalance: -5}}
	for i := range 82 {
		accounts = append(accounts, ledger.NewAccount{ID: fmt.Sprintf("eu-Shop-%02d", i), OpeningBalance: 1})
	}
	s.create(t, accounts...)
	b := open(t, s.URL)
	b.shows("#accounts", "eu-Shop-00")
	b.press("/")
	b.is("document.activeElement.id", "search")
	b.fill("#search", "no body")
	b.shows("#accounts", "No account id contains “no body”")
	b.fill("#search", "shop")
	for page := range 4 {
		b.reads("#accounts tbody tr:first-child a", fmt.Sprintf("eu-Shop-%02d", 20*page))
		b.activate("#accounts footer button:last-child")
	}
	b.reads("#accounts a", "eu-Shop-80|eu-Shop-81")

	b.activate("#accounts a")
	b.set("#first-day", "2001-02-03")
	b.set("#last-day", "2001-02-04")
	b.activate("#range [value=day]")
	b.do(chromedp.Reload())
	b.shows("#entries", "No entries in this range")
	b.is(
		`[...document.querySelectorAll("[type=date], #range [aria-pressed=true]")].map((e) => e.value)`,
		"day,2001-02-03,2001-02-04",
	)

	b.js("history.back()")
	b.reads("#accounts :is(a, footer span)", "eu-Shop-80|eu-Shop-81|Page 5")
	b.is(`document.querySelector("#search").value`, "shop")
	b.activate("#accounts footer button")
	b.reads("#accounts tbody tr:first-child a", "eu-Shop-60")

	const place = `[document.activeElement.textContent, scrollY, document.querySelector("#search")?.value]`
	for _, wayBack := range []string{`history.back()`, `document.querySelector("nav a").click()`} {
		b.js(`(document.querySelector('[data-key="eu-Shop-75"] a').focus(), scrollTo(0, 400))`)
		b.press("\r")
		b.reads(".title h1", "eu-Shop-75")
		b.is("scrollY", "0")
		b.js(wayBack)
		b.is(place, "eu-Shop-75,400,shop")
	}
	b.activate("#accounts footer button")
	b.reads("#accounts tbody tr:first-child a", "eu-Shop-40")
	b.is(`document.querySelector("#accounts").getBoundingClientRect().top > -1`, "true")

	b.fill("#search", "@B")
	b.reads("#accounts a", "user:a@b~c")
	b.activate("#accounts a")
	b.shows("#verdict", "It owes 0.05.")

	b.js(`location.hash = "#/accounts/nobody"`)
	b.shows("main", "There is no account with this id")
}

func TestBusiestLeadsWithTheHottestAndKeepsTheFocus(t *testing.T) {
	t.Parallel()
	s := serve(t, "--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t))
	ctx := t.Context()
	accounts := []ledger.NewAccount{{ID: "hot", OpeningBalance: 100}, {ID: "rival", OpeningBalance: 1 << 40}}
	var crowd []ledger.Operation
	for i := range 1_500 {
		accounts = append(accounts, ledger.NewAccount{ID: fmt.Sprint("small-", i), OpeningBalance: 1_000})
		crowd = append(crowd, ledger.Operation{Type: ledger.Debit, Account: fmt.Sprint("small-", i), Amount: 1})
	}
	s.create(t, accounts...)
	debits := func(account string, count int) (operations []ledger.Operation) {
		for range count {
			operations = append(operations, ledger.Operation{Type: ledger.Debit, Account: account, Amount: 1})
		}
		return operations
	}
	b := open(t, s.URL)
	b.shows("#busiest", "No traffic")
	s.Batch(ctx, append(append(crowd, debits("hot", 500)...), debits("ghost", 900)...))
	b.reads("#busiest li:first-child :is(a, small)", "hot|80% refused")
	b.reads("#busiest [data-key=ghost]", "")

	b.js(`document.querySelector("#busiest a").focus()`)
	s.Batch(ctx, debits("rival", 1_000))
	b.reads("#busiest li:first-child a", "rival")
	b.is("document.activeElement.textContent", "hot")
}
