package browser

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func (b tab) openSettings() {
	b.t.Helper()
	b.reads("dialog", "")
	b.activate("#edit")
	b.js(`document.querySelectorAll("details").forEach((section) => { section.open = true })`)
}

func (b tab) cancel() {
	b.t.Helper()
	b.activate("dialog footer button")
	b.reads("dialog", "")
}

func TestAFormSavesWhatItShowsAndNothingElse(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	account := acme()
	account.Schedule = &ledger.Schedule{EndsAt: time.Date(2099, time.June, 1, 9, 0, 0, 0, time.UTC)}
	s.create(t, account)
	g := newFlakyGateway(t, s)
	b := open(t, g.url+acmePage)

	// The end still reads 09:00 in the form, and is now a time in Tokyo.
	b.openSettings()
	b.fill("#hours", "mon 9:00-25:00")
	b.fill("#timezone", "Asia/Tokyo\r")
	b.reads("#hours-error", "25:00 is not a time of day from 00:00 to 24:00.")
	b.fill("#hours", "9:00-17:00")
	b.activate("#confirm")
	b.confirm("until 2099-06-01 09:00 UTC → until 2099-06-01 09:00 Asia/Tokyo, 09:00-17:00")
	b.reads("#outcome", "The settings are saved.")
	schedule := testbed.MustGet(s.Account(ctx, "acme")).Schedule
	if got := fmt.Sprint(schedule.EndsAt, schedule.Hours); got != "2099-06-01 00:00:00 +0000 UTC [{[] 09:00 17:00}]" {
		t.Errorf("the schedule is %s", got)
	}

	// The reply is lost, and the resend meets the settings that its first attempt has saved.
	b.openSettings()
	b.fill("#low-available", "5")
	b.fill("#cooldown", "90m")
	b.fill("#cap-day", "80\r")
	g.plan(mishap{status: http.StatusBadGateway, delivered: true})
	b.confirm("none → 80.00 per day")
	b.shows("#dialog-error", "Not confirmed")
	b.activate("#confirm")
	b.reads("dialog, #outcome", "The settings are saved.")

	setStatus := func(status ledger.AccountStatus) {
		testbed.MustGet(s.Change(ctx, "acme", ledger.Settings{Status: status}, "status"))
	}
	setStatus(ledger.Frozen)
	b.reads("#freeze", "Unfreeze")
	b.activate("#freeze")
	b.shows("#review", "accepted again")
	setStatus(ledger.Active)
	setStatus(ledger.Frozen)
	b.activate("#confirm")
	b.shows("#dialog-error", "have changed since this form opened")
	b.cancel()
	b.reads(".title .badge", "Frozen")

	b.activate("#top-up")
	b.fill("#amount", "50\r\r\r")
	b.is("document.activeElement.id", "review")
	b.cancel()
	s.hasBalance(t, 100_000)

	// Enter comes before the form has read any parent.
	b.activate("nav a")
	b.activate("#create")
	b.fill("#new-id", "acme~x~y\r")
	b.confirm("Spends from\nacme\nOpening balance\n0.00 EUR")
	b.reads(".title h1", "acme~x~y")
	if budget := testbed.MustGet(s.Account(ctx, "acme~x~y")); budget.Parent != "acme" || budget.Currency != "EUR" {
		t.Errorf("the budget is %+v", budget)
	}
}
