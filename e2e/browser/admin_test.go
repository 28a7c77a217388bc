package browser

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func keysFile(t *testing.T) string {
	t.Helper()
	return testbed.TempFile(t, "keys", "ops admin "+adminSecret+"\nviewer read read-secret\n")
}

func TestKeyPrompt(t *testing.T) {
	t.Parallel()
	s := serve(t, "--api-keys", keysFile(t))
	s.create(t, acme())

	b := open(t, s.URL+acmePage)
	b.reads("h1", "Sign in")
	b.reads("#signin [role=alert]", "")
	b.fill("#key", "wrong\r")
	b.shows("#signin", "does not know that key")

	b.fill("#key", "read-secret\r")
	b.reads("#balance", "1,000.00")
	b.reads("#role", "viewer · read key")
	b.reads(".heading button", "")
	testbed.MustGet(s.Debit(t.Context(), "acme", 100))
	b.reads("#balance", "999.00")
	b.do(chromedp.Reload())
	b.reads("#balance", "999.00")

	b.activate("#forget")
	b.reads("h1", "Sign in")
	kept := b.js("JSON.stringify([location.href, sessionStorage, localStorage, document.cookie])")
	if strings.Contains(kept, "secret") {
		t.Errorf("the key is still in the browser: %s", kept)
	}
	b.fill("#key", adminSecret+"\r")
	b.visit("acme")
	b.reads(".heading button", "Settings|Freeze|Give a grant|Top up")
}

func TestTopUpAndFreeze(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	s.create(t, acme())
	b := open(t, s.URL+acmePage)

	b.activate("#top-up")
	b.fill("#amount", "1.000\r")
	b.reads("#amount-error", "1.000 can be read in two ways. Write 1000 or 1.")
	b.fill("#amount", "12,50\r")
	b.reads("#amount-error", "Use a point for decimals: 12.50.")
	b.fill("#amount", "90071992547409.91\r")
	b.confirm("+90,071,992,547,409.91 EUR")
	b.shows("#dialog-error", "Not applied")
	b.activate("#back")
	b.fill("#amount", "19.99\r")
	b.reads("#confirm", "Add 19.99 EUR")
	if account := testbed.MustGet(s.Account(ctx, "acme")); account.Version != 1 {
		t.Errorf("before any amount was confirmed: %+v", account)
	}
	b.confirm("+19.99 EUR")
	b.reads("#outcome", "Added 19.99 EUR.")
	b.reads("#balance", "1,019.99")
	if account := testbed.MustGet(s.Account(ctx, "acme")); account.Balance != 101_999 || account.Version != 2 {
		t.Errorf("after one top-up: %+v", account)
	}
	testbed.MustGet(s.Debit(ctx, "acme", 1))
	b.reads("#outcome", "")

	b.activate("#freeze")
	b.activate("#confirm")
	b.reads(".title .badge", "Frozen")
	if _, err := s.Debit(ctx, "acme", 1); !errors.Is(err, ledger.AccountFrozen) {
		t.Errorf("a debit after the freeze: %v", err)
	}
	b.reads("#outcome", "The account is frozen.")
	testbed.MustGet(s.Change(ctx, "acme", ledger.Settings{Status: ledger.Active}, "status"))
	b.reads("#outcome", "")

	testbed.MustGet(s.Change(ctx, "acme", ledger.Settings{Status: ledger.Frozen}, "status"))
	b.reads("#freeze", "Unfreeze")
	b.activate("#freeze")
	b.activate("#confirm")
	b.reads(".title .badge", "Active")
	testbed.MustGet(s.Debit(ctx, "acme", 1))
}

func TestAdminCreatesAnAccountEditsItAndGivesAGrant(t *testing.T) {
	t.Parallel()
	s := serve(t, "--api-keys", keysFile(t))
	ctx := t.Context()
	b := open(t, s.URL)
	b.fill("#key", adminSecret+"\r")

	b.activate("#create")
	b.fill("#new-id", "no spaces\r")
	b.shows("#new-id-error", "letters, digits")
	b.fill("#new-id", "acme")
	b.fill("#new-currency", "inr")
	b.fill("#timezone", "Asia/Kolkata")
	b.fill("#new-balance", "250\r")
	b.confirm("250.00 INR")
	b.reads("#balance", "250.00")

	metadata := ledger.Metadata{"address": " two\r\nlines "}
	testbed.MustGet(s.Change(ctx, "acme", ledger.Settings{Metadata: metadata}, "metadata"))
	b.shows("#details", "address")
	b.activate("#edit")
	b.js(`document.querySelectorAll("details").forEach((section) => { section.open = true })`)
	b.set("#ends-at", "2100-01-01T00:00")
	b.fill("#allowance", "30")
	b.fill("#metadata-name-1", "plan")
	b.fill("#metadata-value-1", "Team")
	b.fill("#hours", "weekdays")
	b.fill("#cap-day", "75.5\r")
	b.shows("#hours-error", "is not like mon-fri")
	b.fill("#hours", "sat-mon 22:00-02:00")
	b.activate("#confirm")
	b.confirm("none → 75.50 per day")
	b.reads("#outcome", "The settings are saved.")
	account := testbed.MustGet(s.Account(ctx, "acme"))
	metadata["plan"] = "Team"
	got := fmt.Sprint(account.Caps[0].Amount, account.Schedule.EndsAt, account.Schedule.Hours, account.Allowance.Amount)
	if got != "7550 2099-12-31 18:30:00 +0000 UTC [{[mon sat sun] 22:00 02:00}] 3000" ||
		!maps.Equal(account.Metadata, metadata) {
		t.Errorf("the settings are %s, with %q", got, account.Metadata)
	}
	b.shows("#entries td.details", "by ops")
	b.shows("#entries td.details", "Caps none → 75.50 per day")

	b.activate("#edit")
	b.fill("#cap-day", "80\r")
	testbed.MustGet(s.Change(ctx, "acme", ledger.Settings{Overdraft: 5}, "overdraft"))
	b.confirm("75.50 per day → 80.00 per day")
	b.shows("#dialog-error", "have changed since this form opened")
	b.activate("dialog footer button")
	b.reads("dialog", "")

	b.activate("#grant")
	b.set("#expires-at", "2099-06-01T12:00")
	b.fill("#priority", "0")
	b.fill("#amount", "40\r")
	b.confirm("2099-06-01 12:00 Asia/Kolkata")
	b.reads("#grants td:last-child", "40.00|30.00")
	grant := testbed.MustGet(s.Grants(ctx, "acme"))[0]
	if grant.Priority != 0 || grant.ExpiresAt.Format(time.RFC3339) != "2099-06-01T06:30:00Z" {
		t.Errorf("the grant is %+v", grant)
	}
}
