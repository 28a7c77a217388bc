package service

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// runLow creates an account and raises one event on it.
func (c caller) runLow(id string) {
	c.t.Helper()
	c.create(`{"id":"` + id + `","opening_balance":100,"low_available":{"amount":50}}`)
	c.move(id+"/debits", "k", 60)
}

func (r *receiver) awaitCount(n int) (all []delivery) {
	r.t.Helper()
	testbed.Eventually(r.t, fmt.Sprint(n, " deliveries"), func() bool {
		all = r.await("a delivery", func(delivery) bool { return true })
		return len(all) >= n
	})
	return all
}

func TestARotationSignsWithBothSecretsAndWarnsOfAShortOne(t *testing.T) {
	t.Parallel()
	r, short := receive(t), []byte("short")
	secrets := "whsec_" + base64.StdEncoding.EncodeToString(short) + "," + webhookSecret
	c := serve(t, append(r.flags, "--webhook-secret", secrets)...)
	c.runLow("acme")
	wantPrinted(t, "signed with the old secret too", r.awaitCount(1)[0].signedWith(short), "true")
	wantPrinted(t, "warnings", strings.Count(c.Log(), "24 to 64 bytes"), "1")
}

func TestAReceiverThatIsGoneGetsNoMoreUntilARestart(t *testing.T) {
	t.Parallel()
	r := receive(t)
	r.answer = func(w http.ResponseWriter, _ delivery, before int) {
		if before == 0 {
			w.WriteHeader(http.StatusGone)
		}
	}
	c := serve(t, r.flags...)
	c.runLow("first")
	testbed.Eventually(t, "an error in the log", func() bool { return strings.Contains(c.Log(), "sends no more") })
	c.runLow("second")
	time.Sleep(1500 * time.Millisecond) // longer than the first retry would take
	wantPrinted(t, "deliveries", len(r.awaitCount(1)), "1")
	c.Stop()
	c.Start()
	r.awaitCount(3)
	c.awaitEmptyOutbox()
}

func TestRetryAfterDelaysTheEventAndWith429AllOthers(t *testing.T) {
	t.Parallel()
	for status, next := range map[int]string{
		http.StatusServiceUnavailable: "first",
		http.StatusTooManyRequests:    "second",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			r := receive(t)
			r.answer = func(w http.ResponseWriter, _ delivery, before int) {
				if before == 0 {
					w.Header().Set("Retry-After", "3")
					w.WriteHeader(status)
				}
			}
			c := serve(t, r.flags...)
			c.runLow("first")
			testbed.Eventually(t, "the refusal", func() bool { return strings.Contains(c.Log(), "not delivered") })
			c.runLow("second")
			all := r.awaitCount(3)
			for _, d := range all[1:] {
				if waited := d.arrived.Sub(all[0].arrived); d.Account == next && waited < 2990*time.Millisecond {
					t.Errorf("the event of %s came after %s", next, waited)
				}
			}
		})
	}
}

// The slow events are answered only after all have arrived, so any event that
// waits for one of them comes after a time-out, which is logged.
func TestSlowEventsDoNotHoldUpTheOthers(t *testing.T) {
	t.Parallel()
	r, done := receive(t), make(chan struct{})
	defer close(done)
	r.answer = func(_ http.ResponseWriter, d delivery, _ int) {
		if d.Version%4 == 0 {
			<-done
		}
	}
	c := serve(t, r.flags...)
	const events = 200
	var accounts, debits []string
	for n := range events {
		// Every other event is about version 4, and so is answered slowly.
		const account = `{"id":"a%d","opening_balance":100,"low_available":{"amount":%d}}`
		accounts = append(accounts, fmt.Sprintf(account, n, 90-n%2*10))
		for _, key := range []string{"first", "second", "third"} {
			debits = append(debits, fmt.Sprintf(`{"type":"debit","account":"a%d","key":%q,"amount":7}`, n, key))
		}
	}
	c.send("POST /v1/batch/accounts", `{"accounts":[`+strings.Join(accounts, ",")+`]}`).is(http.StatusOK)
	c.send("POST /v1/batch", `{"operations":[`+strings.Join(debits, ",")+`]}`).is(http.StatusOK)
	r.awaitCount(events)
	wantPrinted(t, "attempts that timed out", strings.Count(c.Log(), "not delivered"), "0")
}
