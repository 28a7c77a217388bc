package service

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func serveFrom(t *testing.T, start string, flags ...string) caller {
	t.Helper()
	return serve(t, append([]string{"--test-clock", "--clock-start", start}, flags...)...)
}

// moveClock returns the time that the clock then shows.
func (c caller) moveClock(body string) string {
	c.t.Helper()
	return as[ledger.Clock](c.send("POST /v1/clock", body).is(http.StatusOK)).Now.Format(time.RFC3339)
}

// timeline gives the time, type and delta of each of an account's entries, a line for each.
func (c caller) timeline(id string) string {
	c.t.Helper()
	var lines []string
	for _, e := range get[ledger.Page[ledger.Entry]](c, "/v1/accounts/"+id+"/entries?order=asc").Data {
		lines = append(lines, fmt.Sprint(e.At.Format("01-02 15:04 "), e.Type, " ", e.Delta))
	}
	return strings.Join(lines, "\n")
}

func TestAMoveOfTheTestClockWritesEachEntryAtItsOwnTime(t *testing.T) {
	t.Parallel()
	c := serveFrom(t, "2021-01-01")
	c.create(`{"id":"plan","allowance":{"amount":100,"every":"month"}}`)
	c.create(`{"id":"books"}`)
	c.create(`{"id":"till","timezone":"Europe/Berlin","posting":{"to":"books","every":"24h"}}`)
	c.post("plan/credits", "pack", `{"amount":7,"expires_at":"2021-01-20T12:00:00Z"}`).is(http.StatusCreated)
	c.post("till/credits", "sale", `{"amount":30}`).is(http.StatusCreated)
	c.post("till/holds", "bid", `{"amount":5,"expires_in":"10m"}`).is(http.StatusCreated)

	wantPrinted(t, "the time", c.moveClock(`{"advance":"1440h"}`), "2021-03-02T00:00:00Z")
	wantPrinted(t, "the plan", c.timeline("plan"), `01-01 00:00 opening 0
01-01 00:00 allowance 100
01-01 00:00 credit 7
01-20 12:00 lapse -7
02-01 00:00 lapse -100
02-01 00:00 allowance 100
03-01 00:00 lapse -100
03-01 00:00 allowance 100`)
	wantPrinted(t, "the till", c.timeline("till"), `01-01 00:00 opening 0
01-01 00:00 credit 30
01-01 00:00 hold 0
01-01 00:10 expiry 0
01-01 23:00 posting -30`)
	c.wantAccount("books", 30, 2)

	c.send("POST /v1/clock", `{"to":"2021-03-01T00:00:00Z"}`).refuses(ledger.InvalidRequest, "only moves forward")
	c.send("POST /v1/clock", `{"advance":"100000h"}`).refuses(ledger.InvalidRequest, "ten years")
	c.send("POST /v1/clock", `{}`).refuses(ledger.InvalidRequest, "either advance")
	c.send("POST /v1/clock", `{"advance":"30d"}`).refuses(ledger.InvalidRequest, "duration")
	wantPrinted(t, "the time", c.moveClock(`{"to":"2021-03-02T01:00:00+01:00"}`), "2021-03-02T00:00:00Z")
	moved := testbed.Run(t, "clock", "--url", c.URL, "--advance", "36h")
	wantPrinted(t, "hotledger clock", moved, "{2021-03-03T12:00:00Z\n  0}")
	for _, command := range []string{"reconcile", "doctor"} {
		if got := testbed.Run(t, command, "--data-dir", c.DataDir); got.Code != 0 {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestKeysLimitsAndWebhooksWorkFarFromTheRealTime(t *testing.T) {
	for _, year := range []string{"2001", "2150"} {
		t.Run(year, func(t *testing.T) {
			t.Parallel()
			r := receive(t)
			r.setDown(true)
			c := serveFrom(t, year+"-06-01", r.flags...)
			c.create(`{"id":"acme","opening_balance":100,"low_available":{"amount":50},"rate_limit":1}`)
			key := uuid.Must(uuid.NewV7()).String()
			c.move("acme/debits", key, 60)
			limited := c.post("acme/debits", "too soon", `{"amount":1}`).is(http.StatusTooManyRequests)
			wantPrinted(t, "Retry-After", limited.header.Get("Retry-After"), "1")

			// The receiver checks the signature's time against the real one, and the clock need not move for a retry.
			r.await("a first attempt", func(delivery) bool { return true })
			r.setDown(false)
			event := r.await("a retry", func(d delivery) bool { return d.accepted })[0]
			wantPrinted(t, "the event's time", event.At.Format(time.DateOnly), year+"-06-01")

			c.moveClock(`{"advance":"48h"}`)
			c.Kill()
			c.Start()
			wantPrinted(t, "the time", get[ledger.Clock](c, "/v1/clock").Now.Format(time.DateOnly), year+"-06-03")
			c.move("acme/debits", key, 60)
			c.wantAccount("acme", 40, 2)
		})
	}
}

func TestALedgerKeepsTheKindOfClockThatItBeganWith(t *testing.T) {
	t.Parallel()
	onTest, onReal := serveFrom(t, "2030-01-01"), serve(t)
	onReal.send("POST /v1/clock", `{"advance":"1h"}`).refuses(ledger.RouteNotFound, "--test-clock")
	onTest.Kill()
	onReal.Kill()
	const serveIn, nowhere = "serve --listen 127.0.0.1:0 --data-dir ", "postgres:///none?host=/nonexistent"
	for command, cause := range map[string]string{
		serveIn + onTest.DataDir: "began on a test clock",
		serveIn + onTest.DataDir + " --test-clock --clock-start 2031-01-01": "began at 2030-01-01",
		serveIn + onReal.DataDir + " --test-clock":                          "goes by the real time",
		serveIn + onReal.DataDir + " --clock-start 2031-01-01":              "needs --test-clock",
		"serve --test-clock --redis none --postgres " + nowhere:             "for the embedded stores",
		"copy --data-dir " + onTest.DataDir + " --postgres " + nowhere:      "began on a test clock",
	} {
		if got := testbed.Run(t, strings.Fields(command)...); got.Code != 2 || !strings.Contains(got.Stderr, cause) {
			t.Errorf("%s: got %+v, want an error naming %q", command, got, cause)
		}
	}
}
