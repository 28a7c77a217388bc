package sdk

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/hotledger/hotledger/internal/testbed"
)

// rename is a proxy that gives a request an id of its own.
func rename(p *proxy, w http.ResponseWriter, r request) {
	r.Header.Set("X-Request-Id", "the-proxys-own")
	pass(p, w, r)
}

func errorsNameTheirRequest(s *story) {
	s.plan(rename, rename, rename)
	s.call(`debit "$" {"amount": 5000}`).is(`{"error": "insufficient_funds", "request_id": "the-proxys-own"}`)
	s.call(`get_account "nobody"`).is(`{"error": "account_not_found", "request_id": "the-proxys-own"}`)
	s.call(`batch [{"type": "debit", "account": "$", "amount": 5000}]`).
		is(`[{"error": "insufficient_funds", "request_id": "the-proxys-own"}]`)

	// With no reply, the id is the one that the client sent with its last attempt.
	s.connect(config{Attempts: 2})
	s.plan(loseRequest, loseRequest)
	doubt := s.call(`debit "$" {"amount": 1}`)
	doubt.is(fmt.Sprintf(`{"error": "doubt", "request_id": %q}`, s.sent(2)[1].Header.Get("X-Request-Id")))
}

func theClockMovesOnceAndEventsAreResent(s *story) {
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	server := testbed.Serve(s.T, "--no-auth", "--test-clock", "--clock-start", "2030-01-01",
		"--webhook-url", down.URL, "--webhook-secret", secret)
	lossy := newProxy(s.T, server.URL)
	s.connect(config{URL: lossy.URL})
	s.call(`create_account {"id": "a", "allowance": {"amount": 5, "every": "day"}}`).is(`{"balance": 5}`)

	// Whether or not a client tries again after a lost reply, the clock moves by one day.
	lossy.always(func(p *proxy, w http.ResponseWriter, r request) {
		if r.Method == http.MethodPost {
			p.always(pass)
			loseReply(p, w, r)
		}
		pass(p, w, r)
	})
	s.call(`move_clock {"advance": "24h"}`)
	if now := s.call(`get_clock`).text("now"); now[:len("2030-01-02T00")] != "2030-01-02T00" {
		s.Fatalf("the clock shows %s", now)
	}
	s.call(`move_clock {"to": "2030-01-01T00:00:00Z"}`).is(`{"error": "invalid_request"}`)

	const lapse = `[{"type": "grant.lapsed", "account": "a", "state": "pending", "data": {"amount": 5}}]`
	testbed.Eventually(s.T, "the event", func() bool { return s.all(`list_events {"account": "a"}`).has(lapse) })
	s.call(`resend_events {"type": "incident"}`).is(`0`)
	s.call(`resend_events {"type": "grant.lapsed"}`).is(`1`)
}
