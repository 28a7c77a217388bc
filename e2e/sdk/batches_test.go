package sdk

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const oneDebit = `{"type": "debit", "account": "$", "amount": 1}`

func batchesSettleEachItem(s *story) {
	s.call(`batch [` + oneDebit + `, {"type": "debit", "account": "$", "amount": 5000},
		{"type": "debit", "account": "$", "amount": 1, "key": " "}]`).
		is(`[{"balance": 999}, {"error": "insufficient_funds"}, {"error": "invalid_request"}]`)
	s.plan(loseReply, reply(200, `{"results": []}`))
	s.call(`batch [` + oneDebit + `, {"type": "debit", "account": "$", "amount": 5000, "key": "big"}]`).
		is(`[{"balance": 998, "replayed": true}, {"error": "doubt", "account": "$", "key": "big"}]`)
	s.sent(3)

	// The debit was refused only for want of the credit before it.
	s.plan(reply(200, `{"results": [{"error": {"title": "", "status": 503, "code": "unavailable", "detail": ""}},
		{"error": {"title": "", "status": 402, "code": "insufficient_funds", "detail": ""}}]}`))
	s.call(`batch [{"type": "credit", "account": "$", "amount": 1002}, {"type": "debit", "account": "$", "amount": 1500}]`).
		is(`[{"balance": 2000}, {"balance": 500}]`)

	// A round that lets some through is not a failed attempt.
	s.call(`change_account "$" {"rate_limit": 2}`).is(`{"rate_limit": 2}`)
	s.connect(config{Attempts: 2})
	s.call("batch %s", list(oneDebit, 5)).is(list(`{"amount": 1}`, 5))
	s.has(495, 0)
}

func aLongBatchIsSplit(s *story) {
	missing := `{"type": "debit", "account": "nobody", "amount": 1}`
	operations := strings.TrimSuffix(list(missing, ledger.MaxBatch), "]") + "," + oneDebit + "]"
	outcomes := func(each, last string) string {
		return strings.TrimSuffix(list(each, ledger.MaxBatch), "]") + "," + last + "]"
	}
	s.call("batch %s", operations).is(outcomes(`{"error": "account_not_found"}`, `{"balance": 999}`))
	s.sent(2)

	// After a part that is stuck, the rest is not sent.
	s.connect(config{Attempts: 1})
	s.plan(loseRequest)
	s.call("batch %s", operations).is(outcomes(`{"error": "doubt"}`, `{"error": "unavailable"}`))
	s.sent(1)
	s.has(999, 0)
}

func atomicBatches(s *story) {
	s.call(`atomic [` + oneDebit + `, {"type": "debit", "account": "$", "amount": 1000}]`).
		is(`{"error": "insufficient_funds", "index": 1}`)
	s.call(`atomic [` + oneDebit + `, {"type": "debit", "account": "..", "amount": 1}]`).
		is(`{"error": "invalid_request", "index": 1}`)
	s.plan(loseReply)
	s.call("atomic %s", list(oneDebit, 2)).is(`[{"balance": 999, "replayed": true}, {"balance": 998}]`)

	// Voiding the first key keeps the whole batch out.
	s.connect(config{Attempts: 1})
	s.plan(loseRequest)
	key := s.call("atomic %s", list(oneDebit, 2)).is(`{"error": "doubt", "account": "$"}`).text("key")
	late := s.sent(1)[0]
	s.call(`resolve "$" %q`, key).is("null")
	s.deliver(late)
	s.has(998, 0)
}

func mergedCallsKeepTheirVerdicts(s *story) {
	const callers = 100
	s.connect(config{Merge: true})
	s.call(`debit "$" {"amount": 1, "key": "alone"}`).is(`{"balance": 999}`)
	s.call(`debit "$" {"amount": 1, "key": "alone"}`).is(`{"balance": 999, "replayed": true}`)

	open := make(chan struct{})
	s.plan()
	s.always(until(open, pass))
	calls := slices.Repeat([]call{s.parseCall(`debit "$" {"amount": 1}`)}, callers)
	s.do("start", append(calls, s.parseCall(`debit "$" {"amount": 5000}`)))
	testbed.Eventually(s, "a first request", func() bool { return len(s.seen()) > 0 })
	close(open)
	s.do("finish", nil).
		is(strings.TrimSuffix(list(`{"amount": 1}`, callers), "]") + `, {"error": "insufficient_funds"}]`)
	if requests := len(s.seen()); requests > callers/2 {
		s.Errorf("%d calls took %d requests", callers, requests)
	}
	s.has(999-callers, 0)
}

func aStormChargesEachCallOnce(s *story) {
	const callers = 40
	kinds := []fault{pass, pass, loseRequest, loseReply, cutReply, reply(502, badGateway), refuse(ledger.Unavailable)}
	for merge, length := range map[bool]int{false: callers, true: 6} {
		storm := []fault{loseReply}
		random := rand.New(rand.NewPCG(1, 2))
		for range length {
			storm = append(storm, kinds[random.IntN(len(kinds))])
		}
		s.connect(config{Merge: merge, Attempts: len(storm) + 1})
		s.plan(storm...)
		s.do("start", slices.Repeat([]call{s.parseCall(`debit "$" {"amount": 10}`)}, callers))
		s.do("finish", nil).is(list(`{"amount": 10}`, callers))
	}
	s.has(1000-2*callers*10, 0)
}
