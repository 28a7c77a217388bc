package browser

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestPlanChangesLaterGrantsEventsAndTheLock(t *testing.T) {
	t.Parallel()
	var takesEvents atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !takesEvents.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(receiver.Close)
	s := serve(t, "--webhook-url", receiver.URL, "--webhook-secret", "whsec_"+strings.Repeat("A", 32))
	ctx := t.Context()
	s.create(t, ledger.NewAccount{ID: "acme", Currency: "EUR", Settings: ledger.Settings{
		Allowance:    &ledger.Allowance{Amount: 1_000, Every: "month"},
		LowAvailable: &ledger.LowAvailable{Amount: 700},
	}})
	renewal := testbed.MustGet(s.Account(ctx, "acme")).Allowance.RenewsAt.Format("2006-01-02 15:04")
	testbed.MustGet(s.Debit(ctx, "acme", 400))
	testbed.MustGet(s.Credit(ctx, "acme", 500, client.Key("vision"), client.AppliesTo("model", "vision")))
	testbed.MustGet(s.SetLock(ctx, time.Date(2020, time.April, 1, 12, 0, 0, 0, time.UTC)))

	b := open(t, s.URL)
	b.shows("#lock", "Nothing can be dated before 2020-0")
	// Money that is for one product does not lift an account that is low.
	b.reads("#attention .badge", "Low")
	b.reads("#events td.name, #events .badge", "available.low acme|Pending")
	b.shows("#events", "500")
	b.activate("#events td button")
	b.confirm("Each is tried at once")
	b.reads("#resent", "Due now: 1.")
	takesEvents.Store(true)
	b.reads("#events .note", "Every event has been delivered.")

	b.visit("acme")
	b.openSettings()
	b.fill("#allowance", "30\r")
	b.shows("#outlook", "At once\nno change to the balance\nOn "+renewal+"\n30.00 EUR")
	b.activate("#confirm")
	b.shows("#details", "Allowance now\n10.00 every month\nFrom its renewal\n30.00 every month")
	b.openSettings()
	b.set("#allowance-apply", "now")
	b.activate("#confirm")
	b.shows("#outlook", "At once\n+20.00 EUR")
	s.hasBalance(t, 1_100)
	b.activate("#confirm")
	b.reads("#balance, dialog", "31.00")

	b.activate("#grant")
	b.set("#starts-at", time.Now().UTC().Add(72*time.Hour).Format("2006-01-02T15:04"))
	b.fill("#applies-to-values", "large, small")
	b.fill("#amount", "40\r")
	b.reads("#applies-to-name-error", "Give the name that has these values.")
	b.fill("#applies-to-name", "model\r")
	b.confirm("Pays only for\nmodel large or small")
	b.shows("#grants", "only for model large or small")
	b.shows("#grants .badge", "Starts in 3 days")
	s.hasBalance(t, 3_100)
}
