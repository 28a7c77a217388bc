package browser

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestAKeySeesNothingOfTheKeyBeforeIt(t *testing.T) {
	t.Parallel()
	keys := "ops admin " + adminSecret + "\ntenant admin tenant-secret accounts=acme\n"
	s := serve(t, "--api-keys", testbed.TempFile(t, "keys", keys))
	s.create(t, acme(), ledger.NewAccount{ID: "rival"})
	g := newFlakyGateway(t, s)
	b := open(t, g.url+"/")
	b.fill("#key", adminSecret+"\r")
	b.reads("#refusals, #incidents h2, #traffic h2", "0|Incidents|Traffic")

	const doubt = "A top-up of 50.00 EUR for acme is not confirmed."
	b.visit("acme")
	b.topUpInDoubt(g, mishap{status: http.StatusBadGateway})
	b.do(chromedp.Reload())
	b.reads("#unconfirmed, #settle", doubt+"|Settle what is unconfirmed")

	// A tab that was closed with no signing out leaves the top-up in the browser, for its own key alone.
	other := open(t, g.url+acmePage)
	other.fill("#key", "tenant-secret\r")
	other.reads("#balance, #unconfirmed, #settle", "1,000.00")

	b.activate("#forget")
	b.confirm(doubt)
	b.reads("h1", "Sign in")
	b.is("Object.keys({...localStorage, ...sessionStorage})", "hotledger.theme")
	b.fill("#key", "tenant-secret\r")
	b.reads("#accounts a", "acme")
	b.reads("#refusals, #backlog, #incidents, #traffic, #unconfirmed", "")

	b.js(`location.hash = "#/accounts/rival"`)
	b.reads("main .note", "This key is not allowed to see this.")
}
