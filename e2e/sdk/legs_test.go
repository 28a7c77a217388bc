package sdk

// A receiver refuses in its own name, also one that a refund does not mention.
func legsAndTheirRefunds(s *story) {
	s.call(`create_account {"id": "shop.$"}`).is("{}")
	s.call(`create_account {"id": "$~fees"}`).is("{}")
	const legs = `"legs": [{"to": "$~fees", "amount": 3}, {"to": "shop.$", "amount": 97}]`
	s.call(`transfer "$" {"key": "p", ` + legs + `}`).is(`{"amount": 100, "balance": 900, ` + legs + `}`)
	s.call(`debit "$" {"amount": 10, "to": "shop.$"}`).is(`{"balance": 890, "to": "shop.$"}`)
	s.call(`debit "shop.$" {"amount": 100}`).is(`{"balance": 7}`)

	for _, merge := range []bool{false, true} {
		s.connect(config{Attempts: 1, Merge: merge})
		s.call(`transfer "$" {"legs": [{"to": "$~fees", "amount": 1}, {"to": "nobody", "amount": 1}]}`).
			is(`{"error": "account_not_found", "account": "nobody"}`)
		s.call(`refund "$" {"ref": "p"}`).is(`{"error": "insufficient_funds", "account": "shop.$", "available": 7}`)
		s.call(`refund "$" {"ref": "p", "legs": []}`).is(`{"error": "invalid_request"}`)
	}
	s.call(`refund "$" {"ref": "p", "legs": [{"to": "shop.$", "amount": 7}]}`).is(`{"amount": 7, "balance": 897}`)
	s.call(`refund "$" {"ref": "p", "force": true}`).is(`{"amount": 93, "balance": 990}`)

	s.connect(config{Attempts: 1})
	s.always(reply(402, `{"title": "", "status": 402, "code": "insufficient_funds", "detail": "", "account": "other"}`))
	s.call(`transfer "$" {` + legs + `}`).is(`{"error": "doubt"}`)
	s.call(`refund "$" {"ref": "p", ` + legs + `}`).is(`{"error": "doubt"}`)
}
