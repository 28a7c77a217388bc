package browser

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestFiguresAreMarkedWhileTheServerStallsAndFreshSoonAfter(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	var stall sync.RWMutex
	front := gateway(t, func(http.ResponseWriter, *http.Request) bool {
		stall.RLock()
		defer stall.RUnlock()
		return false
	}, s)
	b := open(t, front.URL+prefix+"/")
	b.shows("#accounts", "1,000.00")

	stall.Lock()
	resume := sync.OnceFunc(stall.Unlock)
	defer resume()
	b.reads("#connection", "Waiting")
	b.is(`document.querySelectorAll(":is(#accounts, #attention) [data-age]").length`, "2")
	resume()
	b.reads("#connection, [data-age]", "Live")
	testbed.MustGet(s.Debit(t.Context(), "acme", 1))
	b.shows("#accounts", "999.99")

	// One slow load between two fast ones must not lengthen the pause after it.
	b.js(`window.poll = (await import("./assets/poll.js")).poll`)
	const longestMeasure = `await new Promise((resolve) => {
		const done = new AbortController(), lengths = [0, 1000, 0], measures = [];
		poll(done.signal, {
			every: (took) => (measures.push(took), 0),
			load: async () => lengths[0] && new Promise((wake) => setTimeout(wake, lengths[0])),
			loaded: () => (lengths.shift(), lengths.length || (done.abort(), resolve(Math.max(...measures)))),
		});
	})`
	if short := b.js(longestMeasure + " < 900"); short != "true" {
		t.Error("the pause followed the one slow load")
	}
}

func TestPlansAndPeriodsAreTheServicesOwn(t *testing.T) {
	t.Parallel()
	s := serve(t, "--test-clock")
	ctx := t.Context()
	year := time.Now().Year() + 3
	moveTo := func(to time.Time) { testbed.MustGet(s.MoveClock(ctx, ledger.ClockMove{To: to})) }
	first := func(year int, month time.Month) time.Time { return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC) }
	inYear := func(text string) string { return strings.ReplaceAll(text, "YEAR", fmt.Sprint(year)) }
	end := first(year+1, time.January)
	s.create(t,
		ledger.NewAccount{ID: "old", OpeningBalance: 1_000_000, Settings: ledger.Settings{
			Schedule: &ledger.Schedule{EndsAt: end, Paced: true},
		}},
		ledger.NewAccount{ID: "night", OpeningBalance: 1_000_000, Settings: ledger.Settings{
			Timezone: "Europe/Berlin",
			Schedule: &ledger.Schedule{Hours: []ledger.Hours{{From: "02:00", To: "04:00"}}},
			Caps:     []ledger.Cap{{Period: ledger.Day, Amount: 6_000, Paced: true}},
		}},
	)
	moveTo(first(year, time.February))
	s.create(t, ledger.NewAccount{ID: "plan", Settings: ledger.Settings{
		Allowance: &ledger.Allowance{Amount: 1_000, Every: "month", RolloverMax: 600},
	}})
	testbed.MustGet(s.Debit(ctx, "plan", 470, client.Key("february")))

	// On the last Sunday of March, Berlin skips from 02:00 to 03:00. The 30th of 60 open minutes is running.
	lastOfMarch := first(year, time.April).AddDate(0, 0, -1)
	now := lastOfMarch.AddDate(0, 0, -int(lastOfMarch.Weekday())).Add(89*time.Minute + 30*time.Second)
	moveTo(now)
	testbed.MustGet(s.Debit(ctx, "plan", 530, client.Key("march")))
	b := open(t, s.URL+"/#/accounts/night")
	b.reads("#test-clock", "Test clock: "+now.Format(time.DateTime)+" UTC")
	b.shows("#caps", "Pacing allows 30.00 more")
	b.reads("#schedule .badge", "Open")

	b.visit("old")
	planned := *testbed.MustGet(s.Account(ctx, "old")).Schedule.Planned
	b.reads("#schedule :is(.cap .number, .bad)", fmt.Sprintf("0.00 of %d.%02d", planned/100, planned%100))

	b.visit(inYear("plan?tab=usage&by=grant&from=YEAR-02-01"))
	b.reads("#grants td.name", inYear("Allowance YEAR-03-01 to YEAR-04-01"))
	b.reads(
		"#usage tr:nth-child(-n+2) td:is(.name, .share, [data-title=Spent])",
		inYear(
			"Rollover YEAR-03-01 to YEAR-04-01|53.0%|5.30|Allowance YEAR-02-01 to YEAR-03-01|47.0%|4.70|Total||10.00",
		),
	)
	b.is(`document.querySelector("#usage .level").getAttribute("width")`, "53.0%")
}

func TestATreeHasItsOwnBudgetsAndEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	accounts := []ledger.NewAccount{{ID: "agency", OpeningBalance: 900}, {ID: "gone"}}
	budget := func(id, parent string) {
		accounts = append(accounts, ledger.NewAccount{ID: id, Parent: parent, Kind: ledger.Unfunded})
	}
	budget("agency~alpha", "agency")
	for i := range 30 {
		budget(fmt.Sprint("agency~alpha~", i), "agency~alpha")
	}
	budget("agency~beta", "agency")
	budget("agency~beta~line", "agency~beta")
	accounts[0].Posting = &ledger.Posting{To: "revenue", Every: ledger.Duration(time.Second), Mode: "each"}
	s.create(t, ledger.NewAccount{ID: "revenue"})
	s.create(t, accounts...)
	testbed.MustGet(s.Change(ctx, "gone", ledger.Settings{Status: ledger.Closed}, "status"))
	testbed.MustGet(s.Debit(ctx, "agency~beta~line", 7, client.Key("click")))

	b := open(t, s.URL+"/#/accounts/agency~beta")
	b.reads("#tree td.name", "agency|agency~beta|agency~beta~line")

	b.visit("revenue")
	b.shows("#entries td.details", "ref click")
	b.reads("#entries td.details a", "agency")
	b.is(`(await import("./assets/parts.js")).accountLink("split#3").hash`, "#/accounts/split")

	b.activate("nav a")
	b.fill("#search", "gone")
	b.reads("#accounts .badge, #attention .note", "No account that matches is blocked or low.|Closed")
}
