package sdk

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/hotledger/hotledger/internal/testbed"
)

const echoHeader = "Hotledger-Echo"

// otherCallersReply answers with the service's reply to another caller, whose request differs by the
// given replacements. The client's own request never arrives.
func otherCallersReply(oldAndNew ...string) fault {
	replace := strings.NewReplacer(oldAndNew...).Replace
	return func(p *proxy, w http.ResponseWriter, r request) {
		body := []byte(replace(string(r.body)))
		other := httptest.NewRequest(r.Method, r.URL.String(), bytes.NewReader(body))
		other.URL.RawQuery = replace(other.URL.RawQuery)
		other.Host = r.Host
		other.Header = r.Header.Clone()
		other.Header.Set(echoHeader, "another caller")
		if key := r.Header.Get("Idempotency-Key"); key != "" {
			other.Header.Set("Idempotency-Key", replace(key))
		}
		got := p.deliver(request{Request: other, body: body})
		maps.Copy(w.Header(), got.Header())
		w.WriteHeader(got.Code)
		_, _ = w.Write(got.Body.Bytes())
	}
}

// A refusal names no key, so only the echoed header tells one of the same account from the caller's own.
func anotherCallersRefusalIsNotBelieved(s *story) {
	stray := otherCallersReply(`"amount":1`, `"amount":5000`, "mine", "theirs")
	debit := `{"type": "debit", "account": "$", "amount": 1, "key": "mine-%s"}`

	s.plan(stray)
	s.call(`debit "$" {"amount": 1, "key": "mine"}`).is(`{"balance": 999}`)
	s.plan(stray)
	s.call(`batch [`+debit+`]`, "batch").is(`[{"balance": 998}]`)
	s.plan(stray)
	s.call(`atomic [`+debit+`]`, "atomic").is(`[{"balance": 997}]`)
	s.plan(stray)
	s.call(`get_operation "$" "mine"`).is(`{"balance": 999}`)

	s.connect(config{Merge: true})
	s.plan(stray)
	s.call(`debit "$" {"amount": 1, "key": "mine-merged"}`).is(`{"balance": 996}`)
	s.sent(2)
}

// These replies have no echoed header, so their bodies must give them away.
func aReplyAboutAnotherAccountOrKeyIsNotBelieved(s *story) {
	result := func(account, key string) string {
		const figures = `"type": "debit", "amount": 1, "balance": 7, "held": 0, "available": 7, "version": 2`
		return fmt.Sprintf(`{"account": %q, "key": %q, %s, "at": "2026-01-05T09:30:00Z"}`, account, key, figures)
	}
	results := func(items ...string) fault {
		return reply(200, `{"results": [`+strings.Join(items, ",")+`]}`)
	}
	const (
		debit   = `{"type": "debit", "account": "$", "amount": 1, "key": "k"}`
		doubt   = `{"error": "doubt", "account": "$", "key": "k"}`
		noFunds = `{"title": "", "status": 402, "code": "insufficient_funds", "detail": "", "account": %q}`
		applied = `{"title": "", "status": 409, "code": "already_applied", "detail": "", "operation": %s}`
	)
	ownRefusal := `{"error": ` + fmt.Sprintf(noFunds, s.id) + `}`
	strayRefusal := fmt.Sprintf(noFunds, "other")
	strays := []string{result("other", "k"), result(s.id, "other")}
	strayItems := append([]string{`{"error": ` + strayRefusal + `}`}, strays...)

	s.connect(config{Attempts: 1})
	for _, stray := range strays {
		s.always(reply(201, stray))
		s.call(`debit "$" {"amount": 1, "key": "k"}`).is(doubt)
		s.call(`get_operation "$" "k"`).is(`{"error": "transport"}`)
		s.always(reply(409, fmt.Sprintf(applied, stray)))
		s.call(`resolve "$" "k"`).is(doubt)
	}
	s.always(reply(402, strayRefusal))
	s.call(`debit "$" {"amount": 1, "key": "k"}`).is(doubt)
	s.call(`atomic [` + debit + `]`).is(doubt)
	for _, stray := range strayItems {
		s.always(results(stray))
		s.call(`atomic [` + debit + `]`).is(doubt)
		// One stray item discredits the refusal beside it too.
		s.always(results(ownRefusal, stray))
		s.call(`batch %s`, list(debit, 2)).is(list(doubt, 2))
	}

	account := `{"id": "other", "currency": "XXX", "scale": 2, "kind": "standard", "status": "active",
		"timezone": "UTC", "balance": 0, "held": 0, "available": 0, "overdraft": 0, "version": 1,
		"updated_at": "2026-01-05T09:30:00Z"}`
	s.always(reply(200, account))
	s.call(`get_account "other"`).is(`{"id": "other"}`)
	s.call(`get_account "$"`).is(`{"error": "transport"}`)
	s.call(`create_account {"id": "$"}`).is(`{"error": "doubt"}`)
	s.call(`change_account "$" {"status": "frozen"}`).is(`{"error": "doubt"}`)
	s.always(results(account))
	s.call(`create_accounts [{"id": "$"}]`).is(`[{"error": "doubt"}]`)

	s.connect(config{Attempts: 1, Merge: true})
	for _, stray := range strayItems {
		s.always(results(stray))
		s.call(`debit "$" {"amount": 1, "key": "k"}`).is(doubt)
	}

	// An ancestor or a receiver does refuse in its own name.
	s.always(pass)
	s.call(`create_account {"id": "$~budget", "parent": "$", "opening_balance": 5000}`).is("{}")
	s.call(`debit "$~budget" {"amount": 2000}`).is(`{"error": "insufficient_funds", "account": "$"}`)
	s.call(`transfer "$" {"to": "nobody", "amount": 1}`).is(`{"error": "account_not_found", "account": "nobody"}`)
}

func aFailedHandshakeIsNotInDoubt(s *story) {
	untrusted := httptest.NewUnstartedServer(s.proxy)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	hangsUp := testbed.MustGet(net.Listen("tcp", "127.0.0.1:0"))
	defer hangsUp.Close()
	go func() {
		for {
			conn, err := hangsUp.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()

	withoutTLS := s.Listener.Addr()
	for _, address := range []net.Addr{untrusted.Listener.Addr(), withoutTLS, hangsUp.Addr()} {
		s.connect(config{Attempts: 2, URL: "https://" + address.String()})
		s.call(`debit "$" {"amount": 1}`).is(`{"error": "transport"}`)
	}
	s.sent(0)
}
