package sdk

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const badGateway = "<h1>502 Bad Gateway</h1>"

func retriesKeepTheKey(s *story) {
	other := testbed.MustGet(s.direct.Credit(s.Context(), s.id, 1))
	s.plan(loseRequest, loseReply, cutReply, reply(502, badGateway), reply(200, "<h1>Sign in</h1>"),
		reply(201, string(testbed.MustGet(json.Marshal(other)))), refuse(ledger.OutcomeUnknown))
	key := s.call(`debit "$" {"amount": 101}`).is(`{"balance": 900, "replayed": true}`).text("key")
	requests := s.sent(8)
	for _, r := range requests {
		if r.Header.Get("Idempotency-Key") != key || !bytes.Equal(r.body, requests[0].body) {
			s.Errorf("an attempt at %s was %s with %v", key, r.body, r.Header)
		}
	}

	s.connect(config{TimeoutMS: 300, Attempts: 100})
	s.plan(hang)
	s.call(`debit "$" {"amount": 100}`).is(`{"balance": 800, "replayed": true}`)
	s.has(800, 0)
}

func retryAfterIsHeeded(s *story) {
	date := time.Now().Add(3 * time.Second).Truncate(time.Second)
	s.plan(
		refuse(ledger.Unavailable, "Retry-After", "1"),
		reply(429, "Slow down", "Retry-After", date.UTC().Format(http.TimeFormat)),
	)
	s.call(`debit "$" {"amount": 100}`).is(`{"balance": 900}`)
	// A timer may be a few milliseconds early by another process's clock.
	const slack = 50 * time.Millisecond
	if r := s.sent(3); r[1].at.Sub(r[0].at) < time.Second-slack || r[2].at.Before(date.Add(-slack)) {
		s.Errorf(
			"the attempts came at %v, %v and %v, want a second's pause and then %v",
			r[0].at,
			r[1].at,
			r[2].at,
			date,
		)
	}
}

// The Go client has its context's deadline for this.
func aVeryLongRetryAfterEndsTheCall(s *story) {
	s.plan(refuse(ledger.Unavailable, "Retry-After", "3600"))
	s.call(`debit "$" {"amount": 100}`).is(`{"error": "unavailable"}`)
	s.sent(1)
}

func onlyASuccessOrAVoidEndsADoubt(s *story) {
	s.connect(config{Attempts: 2})
	s.plan(loseReply, loseReply)
	applied := s.call(`debit "$" {"amount": 100}`).is(`{"error": "doubt", "account": "$"}`).text("key")
	s.sent(2)
	s.plan(loseReply, loseReply)
	s.call(`resolve "$" %q`, applied).is(`{"error": "doubt", "key": "` + applied + `"}`)
	s.call(`resolve "$" %q`, applied).is(`{"amount": 100, "balance": 900}`)

	// The retry is refused while the first attempt is still on its way.
	s.plan(loseRequest)
	s.call(`debit "$" {"amount": 950, "key": "late"}`).is(`{"error": "doubt", "key": "late"}`)
	late := s.sent(2)[0]
	s.call(`credit "$" {"amount": 100}`).is(`{"balance": 1000}`)
	s.plan(loseReply)
	s.call(`resolve "$" "late"`).is("null")
	if got := s.deliver(late).Body.String(); !strings.Contains(got, "key_voided") {
		s.Errorf("the late request got %s", got)
	}

	// Proof that the key is taken ends a doubt too.
	s.plan(loseRequest)
	s.call(`debit "$" {"amount": 950, "key": "late"}`).is(`{"error": "key_voided"}`)
	s.plan(loseRequest)
	s.call(`debit "$" {"amount": 1, "key": %q}`, applied).is(`{"error": "key_reused"}`)

	s.plan(reply(503, "no healthy upstream"), refuse(ledger.Unavailable))
	s.call(`debit "$" {"amount": 1}`).is(`{"error": "doubt"}`)
	s.has(1000, 0)
}

func whatNeverArrivedIsNotInDoubt(s *story) {
	s.connect(config{Attempts: 2})
	s.plan(refuse(ledger.Unavailable), refuse(ledger.Unavailable))
	s.call(`debit "$" {"amount": 1}`).is(`{"error": "unavailable"}`)
	s.sent(2)
	s.plan(reply(302, "", "Location", s.URL+"/v1/accounts/"+s.id))
	s.call(`debit "$" {"amount": 1}`).is(`{"error": "transport"}`)
	s.sent(1)
	s.always(loseReply)
	s.call(`get_account "$"`).is(`{"error": "transport"}`)

	s.connect(config{Attempts: 2, URL: "http://" + testbed.FreeAddr(s)})
	s.call(`debit "$" {"amount": 1}`).is(`{"error": "transport"}`)
	s.has(1000, 0)
}

func accountsThroughLostReplies(s *story) {
	s.connect(config{Attempts: 2})
	s.plan(loseReply)
	s.call(`create_account {"id": "$~a", "opening_balance": 5}`).is(`{"balance": 5, "version": 1}`)
	s.plan(loseReply)
	s.call(`create_account {"id": "$~a", "opening_balance": 6}`).is(`{"error": "account_exists"}`)
	s.plan(loseReply)
	s.call(`create_accounts [{"id": "$~b"}, {"id": "$~a"}, {"id": "$~c", "opening_balance": -7}]`).
		is(`[{"id": "$~b"}, {"error": "account_exists"}, {"balance": -7}]`)
	s.plan(loseRequest, loseRequest)
	s.call(`change_account "$" {"status": "frozen"}`).is(`{"error": "doubt", "account": "$", "key": ""}`)
}

func aCancelledCallIsInDoubt(s *story) {
	for _, merge := range []bool{false, true} {
		s.connect(config{Merge: merge})
		s.plan(hang)
		before := testbed.MustGet(s.direct.Account(s.Context(), s.id)).Version
		s.do("start", []call{s.parseCall(`debit "$" {"amount": 100}`)})
		testbed.Eventually(
			s,
			"the debit to apply",
			func() bool { return testbed.MustGet(s.direct.Account(s.Context(), s.id)).Version > before },
		)
		s.do("cancel", nil)
		doubt := s.do("finish", nil).is(`[{"error": "doubt", "account": "$"}]`).value.([]any)[0].(map[string]any)
		s.call(`resolve "$" %q`, doubt["key"]).is(`{"amount": 100}`)
		s.CloseClientConnections()
	}
	s.has(800, 0)
}
