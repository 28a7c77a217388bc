package service

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// awaitUndelivered returns the list of undelivered events, once its rows read as wanted.
func (c caller) awaitUndelivered(query string, want ...string) (rows []ledger.UndeliveredEvent) {
	c.t.Helper()
	testbed.Eventually(c.t, fmt.Sprint("the undelivered events to be ", want), func() bool {
		rows = get[ledger.Page[ledger.UndeliveredEvent]](c, "/v1/events"+query).Data
		var got []string
		for _, row := range rows {
			got = append(got, fmt.Sprint(row.Account, " ", row.Version, " ", row.State, " ", row.Error != ""))
		}
		return slices.Equal(got, want)
	})
	return rows
}

func (c caller) resend(filter string) int64 {
	c.t.Helper()
	return as[ledger.Resent](c.send("POST /v1/events/resend", filter).is(http.StatusOK)).Count
}

// accepted describes the events that the receiver has taken so far.
func (r *receiver) accepted() (events []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, d := range r.deliveries {
		if d.accepted {
			events = append(events, fmt.Sprint(d.Type, " ", d.Account, " ", d.Version))
		}
	}
	slices.Sort(events)
	return events
}

func TestAReceiverThatWasDownGetsOneEventOfAnOpenEpisodeAndNoneOfAnEndedOne(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		r := receive(t)
		r.setDown(true)
		c := serve(t, append(r.flags, stores...)...)
		c.runLow("lifted")
		c.awaitUndelivered("", "lifted 2 pending true")
		c.create(`{"id":"low","opening_balance":100,"low_available":{"amount":50,"cooldown":"1s"}}`)
		c.move("low/debits", "d0", 60)
		first := c.awaitUndelivered("?account=low", "low 2 pending true")[0]
		c.move("low/debits", "d1", 1)
		// The second event goes with that debit, or with a reminder once the cooldown is over.
		second := r.await("a second event", func(d delivery) bool { return d.Version > 2 })
		version := slices.MaxFunc(second, func(a, b delivery) int { return int(a.Version - b.Version) }).Version
		waiting := fmt.Sprint("low ", version, " pending true")
		wantPrinted(t, "the second event's id", c.awaitUndelivered("?account=low", waiting)[0].ID, first.ID)

		page := get[ledger.Page[ledger.UndeliveredEvent]](c, "/v1/events?type=available.low&limit=1")
		c.awaitUndelivered("?after="+*page.Next, waiting)
		c.move("lifted/credits", "by hand", 10)
		c.awaitUndelivered("", waiting)

		r.setDown(false)
		wantPrinted(t, "resent", c.resend(`{}`), "1")
		c.awaitEmptyOutbox()
		wantPrinted(t, "delivered", slices.Compact(r.accepted()), fmt.Sprint("[available.low low ", version, "]"))
	})
}

func TestEachReceiverHasItsOwnTypesAndRetriesAndFailuresAreKept(t *testing.T) {
	t.Parallel()
	billing, archive := receive(t), receive(t)
	archive.setDown(true)
	c := serveFrom(t, "2030-01-01", append(archive.flags, "--webhook-url", billing.flags[1]+"#types=available.low")...)
	c.runLow("acme")
	c.awaitUndelivered("", "acme 2 pending true")
	c.create(`{"id":"trial"}`)
	c.post("trial/credits", "free", `{"amount":5,"expires_at":"2030-01-01T01:00:00Z"}`).is(http.StatusCreated)
	c.moveClock(`{"advance":"1h"}`)
	c.awaitUndelivered("", "acme 2 pending true", "trial 3 pending true")

	c.moveClock(`{"advance":"72h"}`)
	failed := c.awaitUndelivered("?state=failed", "acme 2 failed true", "trial 3 failed true")
	wantPrinted(t, "the error", failed[0].Error, "the receiver answered 503 Service Unavailable")
	c.wantMetrics("hotledger_outbox_events 0")
	listed := testbed.Run(t, "events", "--url", c.URL, "--account", "acme").Stdout
	if !strings.Contains(listed, failed[0].ID) || strings.Contains(listed, "trial") {
		t.Errorf("hotledger events lists:\n%s", listed)
	}

	archive.setDown(false)
	c.moveClock(`{"to":"2030-01-30T23:00:00Z"}`)
	resent := testbed.Run(t, "events", "resend", "--url", c.URL, "--id", failed[0].ID)
	wantPrinted(t, "hotledger events resend", resent, "{Events to be sent again: 1.\n  0}")
	c.awaitUndelivered("", "trial 3 failed true")
	c.moveClock(`{"to":"2030-01-31T02:00:00Z"}`)
	wantPrinted(t, "resent after 30 days", c.resend(`{}`), "0")
	wantPrinted(t, "the archive", archive.accepted(), "[available.low acme 2]")
	wantPrinted(t, "billing", billing.accepted(), "[available.low acme 2]")

	c.send("GET /v1/events?type=low", "").refuses(ledger.InvalidRequest, "available.low")
	c.send("POST /v1/events/resend", `{"ids":[]}`).refuses(ledger.InvalidRequest, "ids")
}

func TestEventsFollowAReceiverToItsNewURL(t *testing.T) {
	t.Parallel()
	old, moved := receive(t), receive(t)
	old.setDown(true)
	c := serveFrom(t, "2030-01-01", old.flags...)
	c.runLow("acme")
	c.awaitUndelivered("", "acme 2 pending true")
	c.Stop()
	c.Args[slices.Index(c.Args, old.flags[1])] = moved.flags[1]
	c.Start()
	c.moveClock(`{"advance":"5m"}`)
	wantPrinted(t, "the event's account", moved.awaitCount(1)[0].Account, "acme")
	c.awaitEmptyOutbox()
}
