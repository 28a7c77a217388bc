package sdk

import (
	"net/http"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func pagesThroughLostReplies(s *story) {
	s.call("batch %s", list(oneDebit, 4)).is(list(`{"amount": 1}`, 4))
	s.plan(pass, cutReply, refuse(ledger.Unavailable))
	s.all(`list_entries "$" {"limit": 2, "order": "desc", "from": "2020-01-01T00:00:00+01:00"}`).
		is(`[{"version": 5}, {"version": 4}, {"version": 3}, {"version": 2}, {"version": 1, "type": "opening"}]`)
	s.sent(5)

	s.call(`create_accounts [{"id": "$~a", "parent": "$", "opening_balance": 1},
		{"id": "$~b", "parent": "$"}, {"id": "$~c"}]`).
		is(list("{}", 3))
	s.all(`list_accounts {"prefix": "$~", "limit": 2}`).is(`[{"id": "$~a"}, {"id": "$~b"}, {"id": "$~c"}]`)
	s.all(`list_accounts {"parent": "$", "attention": true}`).
		is(`[{"id": "$~b", "blocked_by": {"code": "insufficient_funds"}}]`)
	s.all(`list_balances {"prefix": "$", "limit": 3}`).
		is(`[{"data": [{"in": 1000, "out": 4}, {}, {}]}, {"data": [{"account": "$~c"}]}]`)
	s.all(`list_entries "nobody"`).is(`[{"error": "account_not_found"}]`)

	// With one entry, these have one period at any time of day.
	s.open(`list_summaries "$~a"`)
	s.next().is(`{"in": 1, "closing": 1}`)
	s.call(`debit "$~a" {"amount": 1}`).is(`{"balance": 0}`)
	s.call(`get_usage {"account": "$~a"}`).is(`[{"spent": 1}]`)

	s.call(`credit "$~c" {"amount": 7, "expires_in": "1h", "applies_to": {"model": ["a&b"]}}`).is(`{"balance": 7}`)
	s.call(`get_account "$~c"`).is(`{"spendable": 0}`)
	s.call(`get_account "$~c" {"metadata": {"model": "a&b"}}`).is(`{"spendable": 7}`)
	s.call(`get_usage {"prefix": "$~", "group_by": "account,type", "limit": 1}`).
		is(`[{"groups": ["$~a", "debit"]}, {"groups": ["$~c", "credit"], "credited": 7}]`)
}

func theFeedResumesAndFollows(s *story) {
	s.call("batch %s", list(oneDebit, 2)).is(list(`{"amount": 1}`, 2))
	// A page may be short, or empty.
	read := func(count int) (entries answer, next string) {
		var data []any
		for len(data) < count {
			page := s.next().is("{}")
			data, next = append(data, page.value.(map[string]any)["data"].([]any)...), page.text("next")
		}
		return answer{s.T, "the feed", s.id, data}, next
	}
	s.plan(pass, loseReply)
	s.open(`feed {"prefix": "$", "limit": 2}`)
	entries, next := read(3)
	entries.is(`[{"account": "$", "version": 1}, {"version": 2}, {"version": 3}]`)
	for page := s.next(); page.value != nil; page = s.next() {
		page.is(`{"data": []}`)
	}

	s.open(`feed {"prefix": "$", "after": %q, "follow": true}`, next)
	for _, want := range []string{`[{"version": 4}]`, `[{"version": 5}]`} {
		testbed.MustGet(s.direct.Debit(s.Context(), s.id, 1))
		entries, _ = read(1)
		entries.is(want)
	}
}

// until skips the events that a reconnection may repeat.
func (s *story) until(want string) {
	s.Helper()
	testbed.Eventually(s, want, func() bool { return s.next().is("{}").has(want) })
}

func silentStream(_ *proxy, w http.ResponseWriter, r request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func streamsReconnect(s *story) {
	s.call(`create_account {"id": "$~odd", "metadata": %s}`, oddText).is("{}")
	s.connect(config{Attempts: 3})
	s.plan(refuse(ledger.Unavailable), loseRequest)
	s.open(`stream "$" "$~odd"`)
	s.next().is(`{"id": "$", "balance": 1000}`)
	s.next().is(`{"id": "$~odd", "metadata": ` + oddText + `}`)
	// It outlasts more breaks than it has attempts, since each connection gave something.
	for _, want := range []string{`{"balance": 999}`, `{"balance": 998}`, `{"balance": 997}`, `{"balance": 996}`} {
		s.plan()
		s.CloseClientConnections()
		testbed.MustGet(s.direct.Debit(s.Context(), s.id, 1))
		s.until(want)
	}

	s.connect(config{TimeoutMS: 300, Attempts: 100})
	s.plan(silentStream)
	s.open(`stream "$"`)
	s.next().is(`{"balance": 996}`)
	s.open(`stream "nobody"`)
	s.next().is(`{"error": "account_not_found"}`)

	// Leaving the loop hangs up.
	s.connect(config{Attempts: 2})
	s.plan()
	s.open(`stream "$"`)
	s.next().is(`{"balance": 996}`)
	s.do("open", nil)
	testbed.Eventually(s, "the stream to close", func() bool { return s.sent(1)[0].Context().Err() != nil })

	s.always(loseRequest)
	s.open(`stream "$"`)
	s.next().is(`{"error": "transport"}`)
}

func eligibilityStartsOverAfterABreak(s *story) {
	s.open(`stream_eligibility "$"`)
	s.next().is(`{"account": "$", "spendable": 1000, "blocked_by": null}`)
	s.next().is(`"ready"`)
	testbed.MustGet(s.direct.Debit(s.Context(), s.id, 1000))
	blocked := `{"account": "$", "spendable": 0, "blocked_by": {"code": "insufficient_funds"}}`
	s.next().is(blocked)
	s.CloseClientConnections()
	s.next().is(blocked)
	s.next().is(`"ready"`)

	s.call(`change_accounts [{"id": "$", "overdraft": 5, "caps": null}, {"id": "$~nobody", "overdraft": 5}]`).
		is(`[{"spendable": 5}, {"error": "account_not_found"}]`)
	s.open(`stream_eligibility "$" {"amount": 6}`)
	s.next().is(`{"spendable": 5, "blocked_by": {"code": "insufficient_funds"}}`)
	s.all(`list_accounts {"prefix": "$", "attention": true, "amount": 6}`).is(`[{"id": "$"}]`)
	s.do("open", nil)
}
