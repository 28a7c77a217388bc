package model

import "slices"

const (
	// maxRepayers is how many grants one debt remembers. Earlier ones are pooled under the name of no grant.
	maxRepayers = 16
	pooled      = "§repaid"
)

// A repayment is what one grant has paid of one debt.
type repayment struct {
	debt   int
	grant  string
	amount int64
}

// debt is the plain money below zero.
func (a *Account) debt() int64 {
	balance, _ := a.plain()
	return max(0, -balance)
}

// unpaid is the part of the debt that grants may pay.
func (a *Account) unpaid() int64 { return max(0, a.debt()-a.withdrawn) }

// movedPlain follows a change of the plain money that is neither spending nor a refund.
func (a *Account) movedPlain(delta int64) {
	a.withdrawn = min(max(0, a.withdrawn-delta), a.debt(), Max)
}

// recordRepayment notes that a grant has paid part of the latest debt. The service writes the periods that
// an idle account has missed as one allowance, so after a long pause it pools fewer grants than this does.
func (a *Account) recordRepayment(grant string, amount int64) {
	if amount == 0 {
		return
	}
	same := slices.IndexFunc(a.repayments, func(r repayment) bool { return r.debt == a.debts && r.grant == grant })
	if same >= 0 {
		amount += a.repayments[same].amount
		a.repayments = slices.Delete(a.repayments, same, same+1)
	}
	a.repayments = append(a.repayments, repayment{debt: a.debts, grant: grant, amount: amount})

	oldest := slices.IndexFunc(a.repayments, func(r repayment) bool { return r.debt == a.debts })
	if len(a.repayments)-oldest > maxRepayers {
		next := &a.repayments[oldest+1]
		next.grant = pooled
		next.amount += a.repayments[oldest].amount
		a.repayments = slices.Delete(a.repayments, oldest, oldest+1)
	}
}

// traceDebts replaces each share that was spent into debt by the shares of whatever has paid that debt.
func (l *Ledger) traceDebts(shares []share) (traced []share) {
	cancelled := map[string]int64{}
	for _, part := range slices.Backward(shares) {
		if part.debt == 0 {
			traced = append(traced, part)
			continue
		}
		level := l.find(part.account)
		var unpaid int64
		if part.debt == level.debts {
			unpaid = min(part.amount, level.unpaid()-cancelled[level.ID])
			cancelled[level.ID] += unpaid
		}
		for _, granted := range level.undoRepayments(part.debt, part.amount-unpaid) {
			traced = append(traced, granted)
			part.amount -= granted.amount
		}
		traced = append(traced, part)
	}
	return traced
}

// undoRepayments takes up to an amount off what grants have paid of a debt, the last first.
func (a *Account) undoRepayments(debt int, amount int64) (shares []share) {
	for i, paid := range slices.Backward(a.repayments) {
		if paid.debt != debt || amount == 0 {
			continue
		}
		part := min(amount, paid.amount)
		amount -= part
		a.repayments[i].amount -= part
		shares = append(shares, share{account: a.ID, grant: paid.grant, amount: part})
	}
	a.repayments = slices.DeleteFunc(a.repayments, func(r repayment) bool { return r.amount == 0 })
	return shares
}
