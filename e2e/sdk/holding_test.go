package sdk

import (
	"strings"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func (s *story) begin(fields string) answer {
	s.Helper()
	return s.do("begin", s.parseCall(`with_hold "$" %s`, fields))
}

func withHoldCapturesOrReleases(s *story) {
	s.plan(loseReply)
	s.begin(`{"amount": 500}`).is(`{"amount": 500}`)
	s.has(1000, 500)
	s.plan(loseReply)
	s.do("end", 120).is(`{"type": "capture", "amount": 120}`)
	s.has(880, 0)

	s.begin(`{"amount": 80}`).is("{}")
	s.do("end", nil).is(`{"type": "capture", "amount": 80}`)
	s.begin(`{"amount": 500}`).is("{}")
	s.do("end", 0).is(`{"type": "release"}`)
	s.begin(`{"amount": 5000}`).is(`{"error": "insufficient_funds"}`)
	s.begin(`{"amount": 5000, "partial": true, "key": "job"}`).is(`{"key": "job", "amount": 800}`)
	s.plan(loseReply)
	s.do("fail", nil).is(`{"error": "work"}`)
	s.has(800, 0)

	// The job is run again under its key, whose hold is gone. The work must not start unpaid.
	s.begin(`{"amount": 5000, "partial": true, "key": "job"}`).is(`{"error": "hold_closed"}`)

	s.begin(`{"amount": 100, "force": true}`).is("{}")
	s.do("end", 900).is(`{"amount": 900}`)
	s.has(-100, 0)

	// A release that fails does not hide the work's error.
	testbed.MustGet(s.direct.Credit(s.Context(), s.id, 1100))
	s.begin(`{"amount": 100}`).is("{}")
	s.always(loseRequest)
	s.do("fail", nil).is(`{"error": "work"}`)
}

func withHoldChargesACostThoughTheWorkThrows(s *story) {
	s.connect(config{APIKey: spendKey, Attempts: 2})
	s.begin(`{"amount": 500}`).is("{}")
	s.do("cost", 420).is("null")
	s.do("fail", nil).is(`{"error": "work", "charge_error": null}`)
	s.has(580, 0)

	// A bad cost fails where it is set, and the cost before it stands.
	s.begin(`{"amount": 500}`).is("{}")
	s.do("cost", 80).is("null")
	for _, bad := range []any{80.5, -1, "80", nil, true, 1 << 53} {
		s.do("cost", bad).is(`{"error": "invalid_request"}`)
	}
	s.do("fail", nil).is(`{"error": "work"}`)
	s.has(500, 0)

	// The work's error is passed on, and says what became of the charge.
	s.begin(`{"amount": 100}`).is("{}")
	s.do("cost", 10).is("null")
	s.plan(loseReply, loseReply)
	s.do("fail", nil).is(`{"error": "work", "charge_error": {"error": "doubt"}}`)
	s.sent(2)
	s.begin(`{"amount": 100}`).is("{}")
	s.do("cost", 600).is("null")
	s.do("fail", nil).is(`{"error": "work", "charge_error": {"error": "unpaid", "charged": 490, "unpaid": 110}}`)
	s.has(0, 0)
}

func withHoldChargesWhatCanBePaid(s *story) {
	s.connect(config{APIKey: spendKey})
	s.begin(`{"amount": 500, "key": "dear"}`).is("{}")
	s.do("end", 1001).is(`{"error": "unpaid", "account": "$", "key": "dear", "charged": 1000, "unpaid": 1,
		"cause": {"error": "insufficient_funds"}}`)
	s.has(0, 0)

	// A key that may not force still pays what needs no force.
	testbed.MustGet(s.direct.Credit(s.Context(), s.id, 1000))
	s.begin(`{"amount": 100, "force": true}`).is("{}")
	s.do("end", 200).is(`{"amount": 200}`)
	s.begin(`{"amount": 100, "force": true}`).is("{}")
	s.do("end", 900).is(`{"error": "unpaid", "charged": 800, "unpaid": 100, "cause": {"error": "forbidden"}}`)

	// A frozen account pays what was held, and no more.
	testbed.MustGet(s.direct.Credit(s.Context(), s.id, 1000))
	s.begin(`{"amount": 100}`).is("{}")
	testbed.MustGet(s.direct.Change(s.Context(), s.id, ledger.Settings{Status: ledger.Frozen}, "status"))
	s.do("end", 150).is(`{"error": "unpaid", "charged": 100, "unpaid": 50, "cause": {"error": "account_frozen"}}`)
	s.has(900, 0)
}

func theWorkCanRaiseItsHold(s *story) {
	s.connect(config{APIKey: spendKey})
	s.begin(`{"amount": 100, "key": "growing"}`).is("{}")
	s.plan(loseReply)
	s.do("raise_to", 700).is("700")
	s.has(1000, 700)
	s.do("raise_to", 200).is("700")
	s.do("raise_to", 1001).is(`{"error": "insufficient_funds"}`)
	s.do("raise_to", 800.5).is(`{"error": "invalid_request"}`)
	s.has(1000, 700)

	// With no cost set, all that is held by now is charged.
	s.do("end", nil).is(`{"amount": 700}`)
	s.has(300, 0)
}

func withHoldRenewsAndSaysWhenToStop(s *story) {
	s.connect(config{Attempts: 2})
	s.begin(`{"amount": 500, "key": "long", "expires_in": "9s"}`).is("{}")
	first := testbed.MustGet(s.direct.Operation(s.Context(), s.id, "long")).ExpiresAt
	s.plan(loseReply)
	testbed.Eventually(s, "a renewal", func() bool {
		for hold, err := range s.direct.Holds(s.Context(), s.id) {
			return testbed.MustGet(hold, err).ExpiresAt.After(first)
		}
		return false
	})
	testbed.MustGet(s.direct.Change(s.Context(), s.id, ledger.Settings{Status: ledger.Frozen}, "status"))
	s.do("stopped", nil).is(`{"error": "account_frozen"}`)
	testbed.MustGet(s.direct.Change(s.Context(), s.id, ledger.Settings{Status: ledger.Active}, "status"))
	s.do("end", 300).is(`{"balance": 700, "held": 0}`)

	// No renewal gets through, and the work is paid for after the hold has expired.
	s.plan(pass)
	s.always(loseRequest)
	s.begin(`{"amount": 500, "expires_in": "300ms"}`).is("{}")
	s.do("stopped", nil).is(`{"error": "transport"}`)
	testbed.Eventually(
		s,
		"more renewals",
		func() bool { return len(s.seen()) > 4 && strings.HasSuffix(s.seen()[4].URL.Path, "/renewals") },
	)
	s.always(pass)
	s.do("end", 200).is(`{"amount": 200}`)
	s.has(500, 0)
}
