package faults

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

const year = 365 * 24 * time.Hour

func (r *rig) serveWithClock(offset time.Duration, flags ...[]string) *instance {
	r.Helper()
	return r.serveBinary(testbed.WithClock(r.T, testbed.Binary(r.T), offset), flags...)
}

// isRecent wants an operation's time to lie between a moment and the present.
func isRecent(t *testing.T, reply model.Reply, since time.Time) {
	t.Helper()
	var operation struct{ At time.Time }
	testbed.Must(t, json.Unmarshal([]byte(reply.Body), &operation))
	if operation.At.Before(since.Truncate(time.Millisecond)) || operation.At.After(time.Now()) {
		t.Fatalf("%v was sent at %s", reply, since)
	}
}

func TestInstanceWithAWrongClockChangesNothing(t *testing.T) {
	for name, offset := range map[string]time.Duration{"a year fast": year, "a year slow": -year} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			right := r.serve()
			right.open("acme", 100)
			right.applies(hold("acme", "bid", 20), 100)
			testbed.Eventually(t, "the months to be made", func() bool { return r.monthsAhead() == 3 })
			months := r.number("SELECT count(*) FROM pg_inherits")
			r.exec("INSERT INTO outbox (id, at, due_at, body) VALUES ('event', now(), now(), '{}')")

			wrong := r.serveWithClock(offset)
			for _, ack := range []string{"database", "journal"} {
				equal(
					t,
					"status of a write",
					wrong.withAck(ack).Send(debit("acme", "skewed", 1)).Status,
					http.StatusServiceUnavailable,
				)
			}
			wrong.awaitProblem("clock")
			wrong.shows("acme", 100)

			sent := time.Now()
			reply := right.applies(debit("acme", "skewed", 1), 99)
			isRecent(t, reply, sent)
			equal(t, "held", reply.Held, 20)
			equal(t, "the other instance is writable", right.status().Writable, true)
			equal(t, "months", r.number("SELECT count(*) FROM pg_inherits"), months)
			equal(t, "events that wait", r.number("SELECT count(*) FROM outbox"), 1)
			r.stores("acme", 99, 2)
		})
	}
}

func TestInstancesWithSlightlyWrongClocksShareOneTime(t *testing.T) {
	r := newRig(t)
	fast, slow := r.serveWithClock(40*time.Second), r.serveWithClock(-40*time.Second)
	fast.open("acme", 100)
	long, short := hold("acme", "long", 20), hold("acme", "short", 5)
	long.ExpiresIn, short.ExpiresIn = "35s", "1s"
	for _, op := range []model.Op{long, short} {
		sent := time.Now()
		isRecent(t, slow.applies(op, 100), sent)
		fast.replays(op, slow.Send(op))
	}
	sent := time.Now()
	isRecent(t, fast.applies(debit("acme", "fast", 1), 99), sent)
	testbed.Eventually(t, "the short hold alone to expire", func() bool { return slow.Read("acme").Held == 20 })
	r.stores("acme", 99, 4)
}

// The instance is not at fault for a name that an earlier release took on another host.
func TestStoredZoneThatNoHostHasFailsNobody(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	daily := []model.Cap{{Period: "month", Amount: 50}}
	for _, name := range []string{"posix/Asia/Tokyo", "./localtime", "posixrules"} {
		equal(t, "code for "+name, i.Create(model.Spec{ID: "odd", Timezone: name}).Code, "invalid_request")
	}
	i.create(model.Spec{ID: "odd", Opening: 100, Timezone: "Asia/Tokyo", Caps: daily})
	i.open("acme", 100)
	r.exec("UPDATE accounts SET settings = replace(settings::text, 'Asia/Tokyo', 'office/Tokyo')::json")
	r.redis.Do("FLUSHALL")
	reply := i.insist(func() model.Reply {
		return i.Batch(false, []model.Op{debit("odd", "one", 10), debit("acme", "two", 10)})
	})
	equal(t, "successes", tally(t, reply.Results, ""), 2)
	i.refuses(debit("odd", "three", 41), "cap_exceeded")
}
