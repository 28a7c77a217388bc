package model

import "cmp"

// A rule changes the draft as if the operation succeeded, and returns its
// amount and every reason to refuse it.

func (l *Ledger) decide(a *Account, op Op) (amount int64, refusals []string) {
	switch op.Type {
	case "debit":
		amount, refusals = l.debit(a, op)
	case "credit":
		amount, refusals = op.Amount, l.receive(a, "credit", op)
	case "transfer":
		amount, refusals = op.Amount, l.transfer(a, op)
	case "hold":
		amount, refusals = l.hold(a, op)
	case "capture":
		amount, refusals = l.capture(a, op)
	case "release":
		amount, refusals = l.release(a, op)
	case "refund":
		amount, refusals = l.refund(a, op)
	case "void":
		return 0, l.void(a, op)
	}
	for _, party := range l.withParents(a) {
		if party.Status == "closed" && (party == a || op.Type != "credit") {
			refusals = append(refusals, "account_closed")
		}
	}
	if a.Kind == "suspense" && (op.Type == "hold" || op.Type == "refund") {
		refusals = append(refusals, "invalid_request")
	}
	return amount, refusals
}

func (l *Ledger) withParents(a *Account) (chain []*Account) {
	for ; a != nil; a = l.find(a.Parent) {
		chain = append(chain, a)
	}
	return chain
}

// allow says how much of an amount the account and its parents may spend,
// where the first `covered` of it is already reserved.
func (l *Ledger) allow(a *Account, op Op, amount, covered int64) (int64, []string) {
	if op.Force || amount <= covered {
		return amount, nil
	}
	least := amount
	if op.Partial {
		least = max(covered, 1)
	}
	var refusals []string
	for _, payer := range l.withParents(a) {
		funds, headroom := covered+max(0, payer.Balance-payer.Held+payer.Overdraft), amount
		if payer.Kind == "suspense" {
			funds = amount
		}
		for _, c := range payer.Caps {
			headroom = min(headroom, covered+max(0, c.Amount-payer.spent))
		}
		switch {
		case payer.Status == "frozen":
			refusals = append(refusals, "account_frozen")
		case funds < least:
			refusals = append(refusals, "insufficient_funds")
		case headroom < least:
			refusals = append(refusals, "cap_exceeded")
		}
		amount = max(least, min(amount, funds, headroom))
	}
	return amount, refusals
}

// spend writes one entry to the account and to each parent. Whatever leaves
// the available funds counts against the caps, and whatever returns is restored.
func (l *Ledger) spend(a *Account, kind, key string, delta, held int64, holds int) {
	for _, payer := range l.withParents(a) {
		l.post(payer, kind, key, delta, held)
		payer.openHolds += holds
		payer.spent = min(max(0, payer.spent+held-delta), Max)
	}
}

func (l *Ledger) debit(a *Account, op Op) (int64, []string) {
	amount, refusals := l.allow(a, op, op.Amount, 0)
	refusals = append(refusals, l.writeOff(a, op.Code, amount)...)
	l.spend(a, "debit", op.Key, -amount, 0, 0)
	return amount, refusals
}

func (l *Ledger) writeOff(a *Account, code string, amount int64) []string {
	if (a.Kind == "suspense") != (code != "") {
		return []string{"invalid_request"}
	}
	if code == "" {
		return nil
	}
	left, found := l.items.get(a.ID, code)
	switch {
	case !found:
		return []string{"code_not_found"}
	case amount > left:
		return []string{"exceeds_remaining"}
	case amount == left:
		a.openItems--
	}
	l.items.put(a.ID, code, left-amount)
	return nil
}

// receive needs a code for a register: the model cannot guess the service's.
func (l *Ledger) receive(a *Account, kind string, op Op) []string {
	l.post(a, kind, op.Key, op.Amount, 0)
	switch {
	case a.Kind != "suspense" && op.Code != "":
		return []string{"invalid_request"}
	case a.Kind != "suspense":
		return nil
	case l.items.has(a.ID, op.Code):
		return []string{"code_in_use"}
	}
	l.items.put(a.ID, op.Code, op.Amount)
	a.openItems++
	return nil
}

func (l *Ledger) transfer(from *Account, op Op) []string {
	_, refusals := l.allow(from, op, op.Amount, 0)
	to := l.find(op.To)
	if from.Parent != "" || to != nil && to.Parent != "" {
		refusals = append(refusals, "invalid_request")
	}
	in := op
	if from.Kind == "suspense" || to == nil || to.Kind != "suspense" {
		refusals = append(refusals, l.writeOff(from, op.Code, op.Amount)...)
		in.Code = ""
	}
	if to == nil {
		return append(refusals, "account_not_found")
	}
	if to.Currency != from.Currency {
		refusals = append(refusals, "currency_mismatch")
	}
	if to.Status == "closed" {
		refusals = append(refusals, "account_closed")
	}
	l.spend(from, "transfer_out", op.Key, -op.Amount, 0, 0)
	return append(refusals, l.receive(to, "transfer_in", in)...)
}

func (l *Ledger) hold(a *Account, op Op) (int64, []string) {
	amount, refusals := l.allow(a, op, op.Amount, 0)
	l.spend(a, "hold", op.Key, 0, amount, 1)
	return amount, refusals
}

func (l *Ledger) openHold(op Op) (hold use, reserved int64, refusals []string) {
	hold, _ = l.keys.get(op.Account, op.Ref)
	switch {
	case hold.op.Type != "hold":
		return hold, 0, []string{"operation_not_found"}
	case hold.closed:
		return hold, 0, []string{"hold_closed"}
	case hold.lapsed:
		return hold, 0, nil
	default:
		return hold, hold.left, nil
	}
}

// end closes a hold and returns the change in the count of open holds.
func (u *use) end() int {
	u.closed = true
	if u.lapsed {
		return 0
	}
	return -1
}

func (l *Ledger) capture(a *Account, op Op) (int64, []string) {
	hold, reserved, refusals := l.openHold(op)
	if refusals != nil {
		return 0, refusals
	}
	amount, refusals := l.allow(a, op, cmp.Or(op.Amount, hold.left), reserved)
	freed, holds := min(amount, reserved), 0
	hold.left = max(0, hold.left-amount)
	if op.Final == nil {
		freed, holds = reserved, hold.end()
	}
	l.keys.put(a.ID, op.Ref, hold)
	l.spend(a, "capture", op.Key, -amount, -freed, holds)
	return amount, refusals
}

func (l *Ledger) release(a *Account, op Op) (int64, []string) {
	hold, reserved, refusals := l.openHold(op)
	if refusals != nil {
		return 0, refusals
	}
	l.spend(a, "release", op.Key, 0, -reserved, hold.end())
	l.keys.put(a.ID, op.Ref, hold)
	return reserved, nil
}

func (l *Ledger) refund(a *Account, op Op) (int64, []string) {
	taken, _ := l.keys.get(a.ID, op.Ref)
	if taken.op.Type != "debit" && taken.op.Type != "capture" {
		return 0, []string{"operation_not_found"}
	}
	amount := cmp.Or(op.Amount, taken.left)
	if amount == 0 || amount > taken.left {
		return 0, []string{"exceeds_remaining"}
	}
	taken.left -= amount
	l.keys.put(a.ID, op.Ref, taken)
	l.spend(a, "refund", op.Key, amount, 0, 0)
	return amount, nil
}

func (l *Ledger) void(a *Account, op Op) []string {
	if earlier, used := l.keys.get(a.ID, op.Ref); used && !earlier.voided {
		return []string{"already_applied"}
	}
	l.keys.put(a.ID, op.Ref, use{voided: true})
	l.post(a, "void", op.Key, 0, 0)
	return nil
}
