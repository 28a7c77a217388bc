package service

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

var (
	signingKey    = []byte("twenty-four bytes or more")
	webhookSecret = "whsec_" + base64.StdEncoding.EncodeToString(signingKey)
)

type delivery struct {
	ledger.Event
	body     string
	header   http.Header
	arrived  time.Time
	accepted bool
}

// receiver is a webhook endpoint that checks every signature.
type receiver struct {
	t     *testing.T
	flags []string
	// answer, if set, replies in the receiver's place. It is told how many deliveries came before.
	answer func(w http.ResponseWriter, d delivery, before int)

	mutex      sync.Mutex
	down       bool
	deliveries []delivery
}

func receive(t *testing.T) *receiver {
	r := &receiver{t: t}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.flags = []string{"--webhook-url", server.URL + "/events", "--webhook-secret", webhookSecret}
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The sender was killed.
	}
	d := delivery{body: string(body), header: request.Header, arrived: time.Now()}
	if err := json.Unmarshal(body, &d.Event); err != nil || !d.signedWith(signingKey) {
		r.t.Errorf("a delivery is not a signed event: %v %s", request.Header, body)
	}
	r.mutex.Lock()
	before := len(r.deliveries)
	d.accepted = !r.down
	r.deliveries = append(r.deliveries, d)
	r.mutex.Unlock()
	if r.answer != nil {
		r.answer(w, d, before)
	} else if !d.accepted {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// signedWith follows the Standard Webhooks specification, not the library that the service signs with.
func (d delivery) signedWith(key []byte) bool {
	header := d.header
	sent, _ := strconv.ParseInt(header.Get("Webhook-Timestamp"), 10, 64)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%d.%s", d.ID, sent, d.body)
	signature := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return header.Get("Webhook-Id") == d.ID &&
		time.Since(time.Unix(sent, 0)).Abs() < 5*time.Minute &&
		slices.Contains(strings.Fields(header.Get("Webhook-Signature")), signature)
}

func (r *receiver) setDown(down bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.down = down
}

// await returns all deliveries so far, once one of them is as wanted.
func (r *receiver) await(what string, wanted func(delivery) bool) (all []delivery) {
	r.t.Helper()
	testbed.Eventually(r.t, what, func() bool {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		all = slices.Clone(r.deliveries)
		return slices.ContainsFunc(all, wanted)
	})
	return all
}

func (c caller) awaitEmptyOutbox() {
	c.t.Helper()
	testbed.Eventually(c.t, "the outbox to empty", func() bool {
		return strings.Contains(c.wantMetrics(), "\nhotledger_outbox_events 0\n")
	})
}

func TestAnEventIsSentOnceWhicheverInstanceTakesTheDebit(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		r := receive(t)
		first := serve(t, append(r.flags, stores...)...)
		second := first
		if stores != nil {
			second = serve(t, append(r.flags, stores...)...)
		}
		first.create(`{"id":"acme","opening_balance":100,"low_available":{"amount":50}}`)
		first.move("acme/debits", "down to it", 50)
		last := second.move("acme/debits", "below", 1)
		first.move("acme/debits", "below", 1)
		first.move("acme/debits", "further", 9)

		first.awaitEmptyOutbox()
		events := map[string]string{}
		for _, d := range r.await("the event", func(d delivery) bool { return d.Version == last.Version }) {
			events[d.ID] = fmt.Sprint(d.Type, " ", d.Account, " ", d.Version, " ", d.Data)
		}
		wantPrinted(t, "events", slices.Sorted(maps.Values(events)),
			"[available.low acme 3 map[available:49 cause:debit low_available:50]]")
	})
}

func TestAWebhookIsRetriedAcrossARestartUnderOneID(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		r := receive(t)
		r.setDown(true)
		c := serve(t, append(r.flags, stores...)...)
		c.create(`{"id":"acme","opening_balance":100,"low_available":{"amount":50}}`)
		c.move("acme/debits", "k", 60)
		refused := r.await("a first attempt", func(delivery) bool { return true })[0]
		c.wantMetrics("hotledger_outbox_events 1")

		c.Kill()
		r.setDown(false)
		c.Start()
		for _, d := range r.await("a retry", func(d delivery) bool { return d.accepted }) {
			wantPrinted(t, "retry", d.body, refused.body)
		}
		c.awaitEmptyOutbox()
	})
}

func TestAnIncidentIsSent(t *testing.T) {
	t.Parallel()
	r, redis := receive(t), testbed.Redis(t)
	c := serve(t, append(r.flags, "--redis", redis.URL, "--postgres", testbed.Database(t))...)
	c.create(`{"id":"acme","opening_balance":100}`)
	redis.Do("FLUSHALL")

	event := r.await("an incident", func(d delivery) bool { return d.Type == ledger.EventIncident })[0]
	var sent struct{ Data ledger.Incident }
	testbed.Must(t, json.Unmarshal([]byte(event.body), &sent))
	wantPrinted(t, "kind", sent.Data.Kind, "redis_empty")
	testbed.Eventually(t, "the status to list it", func() bool {
		incidents := get[ledger.Status](c, "/v1/status").Incidents
		return slices.ContainsFunc(incidents, func(i ledger.Incident) bool { return i.ID == sent.Data.ID })
	})
}
