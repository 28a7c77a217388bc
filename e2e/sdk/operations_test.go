package sdk

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func everyOperation(s *story) {
	s.call(`create_account {"id": "$~other"}`).is(`{"id": "$~other", "balance": 0}`)
	s.call(`debit "$" {"amount": 250, "key": "d1"}`).
		is(`{"account": "$", "type": "debit", "key": "d1", "balance": 750, "replayed": null}`)
	s.call(`debit "$" {"amount": 250, "key": "d1"}`).is(`{"balance": 750, "replayed": true}`)
	s.call(`refund "$" {"ref": "d1", "amount": 50}`).is(`{"balance": 800}`)
	s.call(`transfer "$" {"to": "$~other", "amount": 100}`).is(`{"balance": 700, "to": "$~other"}`)
	s.call(`hold "$" {"amount": 300, "key": "h1", "expires_in": "3600000ms"}`).is(`{"held": 300}`)
	s.call(`renew "$" {"ref": "h1", "used": 20}`).is(`{"balance": 680, "reserved": 280}`)
	s.all(`list_holds "$"`).is(`[{"key": "h1", "remaining": 280}]`)
	s.call(`capture "$" {"ref": "h1", "amount": 0}`).is(`{"error": "invalid_request"}`)
	s.call(`capture "$" {"ref": "h1", "amount": 80}`).is(`{"balance": 600, "held": 0}`)
	s.call(`hold "$" {"amount": 5000, "key": "h2", "partial": true}`).is(`{"amount": 600, "requested": 5000}`)
	s.call(`release "$" {"ref": "h2"}`).is(`{"amount": 600, "held": 0}`)
	s.call(`adjust "$" {"amount": -100}`).is(`{"balance": 500}`)
	s.call(`credit "$" {"amount": 70, "key": "g1", "expires_at": "2099-01-01T09:00:00+09:00"}`).is(`{"balance": 570}`)
	s.all(`list_grants "$"`).is(`[{"grant": "g1", "remaining": 70}]`)
	s.call(`revoke "$" {"ref": "g1"}`).is(`{"balance": 500}`)
	s.call(`void "$" {"ref": "never"}`).is(`{"type": "void"}`)
	s.call(`get_operation "$" "d1"`).is(`{"amount": 250, "committed": true}`)
	s.call(`get_operation_state "$" "h1"`).is(`{"state": "closed", "captured": 100, "operation": {"key": "h1"}}`)
	s.call(`get_status`).is(`{"writable": true, "stores": {"redis": {"ok": true}}}`)
	s.call(`create_account {"id": "$~register", "kind": "suspense"}`).is(`{"kind": "suspense"}`)
	s.call(`credit "$~register" {"amount": 9, "code": "W-1"}`).is(`{"code": "W-1"}`)
	s.all(`list_items "$~register"`).is(`[{"code": "W-1", "remaining": 9}]`)
	s.has(500, 0)

	s.connect(config{Ack: ledger.AckDatabase})
	s.plan()
	key := s.call(`debit "$" {"amount": 1}`).is(`{"balance": 499}`).text("key")
	if header := s.sent(1)[0].Header; !uuidV7.MatchString(key) || header.Get("Hotledger-Ack") != "database" {
		s.Errorf("the key %q should be a UUIDv7, and the ack be named in %v", key, header)
	}
}

func refusalsAreTyped(s *story) {
	s.call(`debit "$" {"amount": 1001}`).is(`{"error": "insufficient_funds", "status": 402, "available": 1000}`)
	s.sent(1)
	s.call(`change_account "$" {"caps": [{"period": "month", "amount": 10}]}`).
		is(`{"caps": [{"amount": 10, "spent": 0}]}`)
	s.call(`debit "$" {"amount": 11}`).is(`{"error": "cap_exceeded", "period": "month", "remaining": 10}`)
	s.call(`change_account "$" {"caps": null}`).is(`{"caps": null}`)
	s.call(`try_account_change "$" {"allowance": {"amount": 70, "every": "day", "apply": "now"}}`).
		is(`{"balance": 1070, "allowance": {"at_once": 70, "next": {"amount": 70}}}`)
	s.call(`debit "$" {"amount": 11, "key": "k"}`).is(`{"balance": 989}`)
	s.call(`debit "$" {"amount": 12, "key": "k"}`).is(`{"error": "key_reused"}`)
	s.call(`void "$" {"ref": "k"}`).is(`{"error": "already_applied", "operation": {"amount": 11}}`)
	s.call(`get_account "nobody"`).is(`{"error": "account_not_found"}`)

	// A later release's code and fields are taken as they come.
	s.plan(reply(409, `{"title": "Conflict", "status": 409, "code": "not_yet_invented", "detail": "", "novelty": 1}`))
	if got := s.call(`debit "$" {"amount": 1}`); got.text("code") != "not_yet_invented" {
		s.Errorf("an unknown code gave %v", got.value)
	}
	s.connect(config{APIKey: "wrong"})
	s.call(`debit "$" {"amount": 1}`).is(`{"error": "unauthorized"}`)
	s.has(989, 0)
}

// oddText has what JSON, or a reader of lines, might mangle.
const oddText = `{"名": "😀 \u2028 \u0085 \" \\ \n"}`

func largestAmountAndOddText(s *story) {
	s.call(`credit "$" {"amount": %d}`, ledger.MaxAmount-1000).is(`{"balance": 9007199254740991}`)
	s.call(`credit "$" {"amount": 1}`).is(`{"error": "balance_overflow"}`)
	s.call(`debit "$" {"amount": 9007199254740991}`).is(`{"amount": 9007199254740991, "balance": 0}`)
	s.call(`credit "$" {"amount": 9007199254740993}`).is(`{"error": "invalid_request"}`)

	// A key is the same in a header, a batch and a query.
	for _, key := range []string{`"quoted"`, `"a\"b"`, `"`, `a b+c&d=%2F\`, strings.Repeat("k", ledger.MaxKeyLength)} {
		quoted := testbed.MustGet(json.Marshal(key))
		fields := fmt.Sprintf(`"key": %s, "amount": 1, "metadata": %s`, quoted, oddText)
		s.call(`credit "$" {%s}`, fields).is("{" + fields + "}")
		s.call(`batch [{"type": "credit", "account": "$", %s}]`, fields).is(`[{"replayed": true}]`)
		s.call(`get_operation "$" %s`, quoted).is("{" + fields + "}")
	}
	s.plan()
	for _, key := range []string{" padded", "line\n", "é", strings.Repeat("k", ledger.MaxKeyLength+1)} {
		s.call(`debit "$" {"amount": 1, "key": %q}`, key).is(`{"error": "invalid_request"}`)
	}
	for _, id := range []string{"", "..", "$/holds", "$?at=now", "$\n"} {
		s.call(`debit %q {"amount": 1}`, id).is(`{"error": "invalid_request"}`)
		s.call(`get_account %q`, id).is(`{"error": "invalid_request"}`)
	}
	s.sent(0)
	s.has(5, 0)
}

func whatGoCannotSendIsRefused(s *story) {
	s.call(`hold "$" {"amount": 100, "key": "h"}`).is(`{"held": 100}`)
	for _, merge := range []bool{false, true} {
		s.connect(config{Merge: merge})
		for _, fields := range []string{`"amount": 2.5`, `"amount": null`, `"amount": "25"`,
			`"amount": true`, `"amout": 25`, `"key": ""`} {
			s.call(`capture "$" {"ref": "h", %s}`, fields).is(`{"error": "invalid_request"}`)
		}
	}
	debit := `{"type": "debit", "account": "$", "amount": 1, "metadata": {"note": "%s"}}`
	s.call("batch ["+debit+","+debit+","+debit+"]", `\ud83d`, strings.Repeat("x", ledger.MaxBodyBytes), "sound").
		is(`[{"error": "invalid_request"}, {"error": "too_large"}, {"balance": 999}]`)
	s.has(999, 100)
}
