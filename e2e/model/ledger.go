// Package model is a second, sequential ledger, written from the API's
// documentation and sharing no code with the product, and a plain HTTP caller.
// Tests play the same operations on both and compare the verdicts.
//
// The model takes no short cut: it turns an allowance's periods one by one, and
// counts open minutes one by one. A test moves its clock, and says when the job
// expires a hold. An account keeps its first time zone.
package model

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"slices"
	"time"
)

// Entry is a line of history.
type Entry struct {
	Type    string `json:"type"`
	Delta   int64  `json:"delta"`
	Balance int64  `json:"balance"`
	Held    int64  `json:"held"`
	Version int64  `json:"version"`
}

// Account is the state of one account.
type Account struct {
	Spec
	Status string `json:"status"`
	// Version does not count the entries of lapses and allowances.
	Balance, Held, Version int64
	// Granted says that the account has had a grant. Allowed is what allowances gave.
	// Lapsed is what the service itself took, and Revoked the part of that which it revoked.
	Granted                  bool
	Allowed, Lapsed, Revoked int64

	// Activated is what the grants that started later gave.
	Activated int64

	zone      *time.Location
	openItems int
	openHolds int
	history   *link[Entry]
	// counts has all spending, and paced that since the schedule has been paced.
	counts, paced *link[count]
	// pacedByCaps has the spending since the account has had a paced cap.
	pacedByCaps *link[count]
	// planned is when the funds or the settings last changed.
	planned time.Time
	// rescheduled is when the minutes that the account's own schedule leaves open last changed.
	rescheduled time.Time
	// reanchored is when a cap last got a new anchor while one was paced.
	reanchored time.Time

	// grants is in spending order. It keeps an expired one while holds reserve of it.
	grants []Grant
	// anchor is that of the allowance's periods to come.
	anchor time.Time
	sold   sale
	cuts   []cut
	// kept has the periods of caps that were running when their anchors changed.
	kept [len(capPeriods)]span

	// withdrawn is the part of the debt that spending did not make.
	withdrawn int64
	// debts counts the debts that spending has begun, and so numbers the latest.
	debts int
	// repayments has what grants have paid of those debts, oldest first.
	repayments []repayment
}

// Entries returns the account's history, oldest first, without lapses and allowances.
func (a Account) Entries() []Entry {
	var entries []Entry
	for l := a.history; l != nil; l = l.next {
		entries = append(entries, l.value)
	}
	slices.Reverse(entries)
	return entries
}

// Figures returns those of a reply.
func (a Account) Figures() Figures {
	if a.Granted {
		return Figures{Balance: a.Balance, Held: a.Held}
	}
	return Figures{Balance: a.Balance, Held: a.Held, Version: a.Version}
}

// Ledger is a value: a copy is an independent ledger, and the zero value is an
// empty one. A linearizability checker depends on both.
type Ledger struct {
	now time.Time
	// lockedBefore is the first moment at which an operation may be dated.
	lockedBefore time.Time
	accounts     []Account
	keys         table[use]
	items        table[int64]
	// labels decide which restricted grants pay, while an operation is decided.
	labels Labels
	// digest sums a hash of every entry, so that equal histories compare equal.
	digest uint64
}

// A use is what became of a key.
type use struct {
	op      Op
	verdict Verdict
	// paid is what can still be refunded.
	paid   allocation
	hold   hold
	voided bool
	// legs has what is left to take back from each receiver, and at is when a transfer was made.
	legs Legs
	at   time.Time
	// revoked is how much of a credit can no longer be revoked.
	revoked int64
}

// Same reports whether two ledgers have the same histories.
func (l *Ledger) Same(other *Ledger) bool { return l.digest == other.digest }

// Account returns an account's state.
func (l *Ledger) Account(id string) (Account, bool) {
	if a := l.find(id); a != nil {
		return *a, true
	}
	return Account{}, false
}

func (l *Ledger) find(id string) *Account {
	for i := range l.accounts {
		if l.accounts[i].ID == id {
			return &l.accounts[i]
		}
	}
	return nil
}

// chain returns an account and its ancestors.
func (l *Ledger) chain(a *Account) (chain []*Account) {
	for ; a != nil; a = l.find(a.Parent) {
		chain = append(chain, a)
	}
	return chain
}

func (l *Ledger) hasOpenBudget(parent string) bool {
	return slices.ContainsFunc(l.accounts, func(a Account) bool { return a.Parent == parent && a.Status != "closed" })
}

// draft returns a copy whose accounts can be changed in place.
func (l *Ledger) draft() *Ledger {
	d := *l
	d.accounts = slices.Clone(l.accounts)
	for i := range d.accounts {
		d.accounts[i].grants = slices.Clone(d.accounts[i].grants)
		d.accounts[i].repayments = slices.Clone(d.accounts[i].repayments)
	}
	return &d
}

// Advance moves the clock, and lapses and gives all that falls due on the way.
func (l *Ledger) Advance(to time.Time) {
	*l = *l.draft()
	l.now = to
	for i := range l.accounts {
		l.accounts[i].catchUp(to)
	}
}

// Create opens an account whose id is unused.
func (l *Ledger) Create(spec Spec) {
	*l = *l.draft()
	if parent := l.find(spec.Parent); parent != nil {
		spec.Currency = cmp.Or(spec.Currency, parent.Currency)
		spec.Timezone = cmp.Or(spec.Timezone, parent.Timezone)
	}
	spec.Currency = cmp.Or(spec.Currency, "XXX")
	zone, err := time.LoadLocation(spec.Timezone)
	if err != nil {
		panic(err)
	}
	l.accounts = append(l.accounts, Account{Spec: spec, Status: "active", zone: zone})
	a := l.find(spec.ID)
	l.fund(a, "opening", "", spec.Opening)
	a.followPlan(nil, l.now)
}

// Change replaces one setting with a value of its JSON form.
func (l *Ledger) Change(id, setting string, value any) Verdict {
	d := l.draft()
	a := d.find(id)
	if a.Status == "closed" && a.Kind != "" {
		// A setting that such an account never takes may be refused as that.
		return refuse("account_closed", "invalid_request")
	}
	if a.Status == "closed" {
		return refuse("account_closed")
	}
	if !a.Schedule.paces() {
		a.paced = nil
	}
	if !a.pacesACap() {
		a.pacedByCaps = nil
		a.reanchored = time.Time{}
	}
	was := *a
	// Decoding into the old value would change the ledgers that share it.
	for _, v := range []any{nil, value} {
		text, err := json.Marshal(map[string]any{setting: v})
		if err != nil {
			panic(err)
		}
		if err := json.Unmarshal(text, a); err != nil {
			panic(err)
		}
	}
	switch {
	case a.Kind != "" && (a.Allowance != nil || a.Schedule.paces()):
		return refuse("invalid_request")
	case a.Status == "closed" && !d.isEmpty(a):
		return refuse("account_not_empty")
	}
	d.fund(a, "settings", "", 0)
	if !a.Schedule.opensLike(was.Schedule) {
		a.rescheduled = d.now
	}
	a.followCaps(&was, d.now)
	if setting == "allowance" && !a.followPlan(was.Allowance, d.now) {
		return refuse("invalid_request")
	}
	*l = *d
	return Verdict{Figures: a.Figures()}
}

// isEmpty reports whether an account may be closed.
func (l *Ledger) isEmpty(a *Account) bool {
	hasMoney := a.Balance != 0 && a.Kind != "unfunded" || len(a.Grants()) > 0
	return !hasMoney && !l.hasOpenBudget(a.ID) && a.openHolds == 0 && a.openItems == 0
}

// Apply decides one operation. A refusal changes nothing.
func (l *Ledger) Apply(op Op) Verdict {
	op = op.normal()
	if earlier, used := l.keys.get(op.Account, op.Key); used {
		switch {
		case earlier.voided:
			return refuse("key_voided")
		case earlier.op != op:
			return refuse("key_reused")
		default:
			earlier.verdict.Replayed = true
			return earlier.verdict
		}
	}
	d := decision{Ledger: l.draft(), use: use{op: op}}
	if !op.OccurredAt.IsZero() && l.now.Sub(op.OccurredAt) > 35*day {
		d.refuse("invalid_request")
	}
	if !op.OccurredAt.IsZero() && op.OccurredAt.Before(l.lockedBefore) {
		d.refuse("period_locked")
	}
	if l.find(op.Account) == nil {
		return refuse(append(d.refusals, "account_not_found")...)
	}
	d.decide()
	if slices.ContainsFunc(d.accounts, overflows) {
		d.refuse("balance_overflow")
	}
	if len(d.refusals) > 0 {
		return refuse(d.refusals...)
	}
	d.keys.put(op.Account, op.Key, d.use)
	*l = *d.Ledger
	return d.verdict
}

// Atomic applies all the operations or none. A refusal is the only verdict.
func (l *Ledger) Atomic(ops []Op) []Verdict {
	d := *l
	var verdicts []Verdict
	var refusals []string
	replays := 0
	for _, op := range ops {
		// A used key may be noticed before any operation is decided.
		if l.keys.has(op.Account, op.Key) {
			before := *l
			refusals = append(refusals, before.Apply(op).Refusals...)
			replays++
		}
		endsBeforeItStarts := !op.ExpiresAt.IsZero() && !op.ExpiresAt.After(op.StartsAt)
		if op.Type == "adjustment" && op.Partial || endsBeforeItStarts {
			refusals = append(refusals, "invalid_request")
		}
	}
	if replays > 0 && replays < len(ops) {
		refusals = append(refusals, "key_reused")
	}
	for _, op := range ops {
		v := d.Apply(op)
		if len(v.Refusals) > 0 {
			refusals = append(refusals, v.Refusals...)
			break
		}
		verdicts = append(verdicts, v)
	}
	if len(refusals) > 0 {
		return []Verdict{refuse(refusals...)}
	}
	*l = d
	return verdicts
}

// fund changes one account's balance by something that is not spending. With no key it is a change of settings.
func (l *Ledger) fund(a *Account, kind, key string, delta int64) {
	a.Balance += delta
	if delta != 0 || key == "" {
		a.planned = l.now
	}
	l.write(a, kind, key, delta)
}

// write adds an entry for a change that has been made.
func (l *Ledger) write(a *Account, kind, key string, delta int64) {
	a.Version++
	entry := Entry{Type: kind, Delta: delta, Balance: a.Balance, Held: a.Held, Version: a.Version}
	a.history = &link[Entry]{value: entry, next: a.history}
	l.digest += maphash.Comparable(seed, struct {
		name
		Entry
	}{name{a.ID, key}, entry})
}

// writeAll adds the entry to an account and to each ancestor.
func (l *Ledger) writeAll(a *Account, kind, key string, delta int64) {
	for _, level := range l.chain(a) {
		l.write(level, kind, key, delta)
	}
}

func overflows(a Account) bool {
	return a.Balance > Max || a.Held > Max || a.Balance-a.Held < -Max
}
