// Package model is a second, sequential ledger, written from the API's
// documentation and sharing no code with the product, and a plain HTTP caller.
// Tests play the same operations on both and compare the verdicts.
//
// The model has no clock. A test says when a hold lapses, and keeps within one
// period of any cap.
package model

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// Max bounds amounts and balances.
const Max = 1<<53 - 1

// Op is an operation; in JSON, an item of a batch.
type Op struct {
	Type      string `json:"type,omitempty"`
	Account   string `json:"account,omitempty"`
	Key       string `json:"key,omitempty"`
	Amount    int64  `json:"amount,omitempty"`
	To        string `json:"to,omitempty"`
	Ref       string `json:"ref,omitempty"`
	Code      string `json:"code,omitempty"`
	Partial   bool   `json:"partial,omitempty"`
	Force     bool   `json:"force,omitempty"`
	Final     any    `json:"final,omitempty"` // nil or false
	ExpiresIn string `json:"expires_in,omitempty"`
}

// Spec is the request that creates an account.
type Spec struct {
	ID        string   `json:"id"`
	Opening   int64    `json:"opening_balance,omitempty"`
	Currency  string   `json:"currency,omitempty"`
	Kind      string   `json:"kind,omitempty"`
	Parent    string   `json:"parent,omitempty"`
	Shards    int      `json:"shards,omitempty"`
	Overdraft int64    `json:"overdraft,omitempty"`
	Timezone  string   `json:"timezone,omitempty"`
	Caps      []Cap    `json:"caps,omitempty"`
	Posting   *Posting `json:"posting,omitempty"`
}

// Cap bounds spending in a period.
type Cap struct {
	Period string `json:"period"`
	Amount int64  `json:"amount"`
}

// Posting is the setting of that name. The model does not post.
type Posting struct {
	To    string `json:"to"`
	Every string `json:"every"`
	Mode  string `json:"mode"`
}

// Figures are the numbers in a reply.
type Figures struct {
	Amount  int64 `json:"amount"`
	Balance int64 `json:"balance"`
	Held    int64 `json:"held"`
	Version int64 `json:"version"`
}

// Verdict is what the ledger must answer.
type Verdict struct {
	Figures
	Replayed bool
	// Refusals is empty for a success. Where several rules refuse and the
	// contract puts them in no order, any of their codes is right.
	Refusals []string
}

// Admits reports whether a reply is the verdict, leaving aside whether it was
// a replay.
func (v Verdict) Admits(r Reply) bool {
	if r.OK() {
		return len(v.Refusals) == 0 && v.Figures == r.Figures
	}
	return slices.Contains(v.Refusals, r.Code)
}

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
	Status                 string
	Balance, Held, Version int64

	spent     int64
	openItems int
	openHolds int
	history   *link[Entry]
}

// Entries returns the account's history, oldest first.
func (a Account) Entries() []Entry {
	var entries []Entry
	for l := a.history; l != nil; l = l.next {
		entries = append(entries, l.value)
	}
	slices.Reverse(entries)
	return entries
}

// Ledger is a value: a copy is an independent ledger, and the zero value is an
// empty one. A linearizability checker depends on both.
type Ledger struct {
	accounts []Account
	keys     table[use]
	items    table[int64]
	// digest sums a hash of every entry, so that equal histories compare equal.
	digest uint64
}

// use is what became of a key.
type use struct {
	op      Op
	figures Figures
	voided  bool
	// left is what remains of a hold, or what can still be refunded.
	left           int64
	lapsed, closed bool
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

// draft returns a copy whose accounts can be changed in place.
func (l *Ledger) draft() *Ledger {
	d := *l
	d.accounts = slices.Clone(l.accounts)
	return &d
}

// Create opens an account whose id is unused.
func (l *Ledger) Create(spec Spec) {
	*l = *l.draft()
	spec.Currency = cmp.Or(spec.Currency, "XXX")
	l.accounts = append(l.accounts, Account{Spec: spec, Status: "active"})
	l.post(l.find(spec.ID), "opening", "", spec.Opening, 0)
}

// Change edits an account's settings.
func (l *Ledger) Change(id string, edit func(*Account)) Verdict {
	d := l.draft()
	a := d.find(id)
	if a.Status == "closed" {
		return refuse("account_closed")
	}
	edit(a)
	if a.Status == "closed" && (a.Balance != 0 || a.openHolds > 0 || a.openItems > 0) {
		return refuse("account_not_empty")
	}
	d.post(a, "settings", "", 0, 0)
	*l = *d
	return Verdict{Figures: Figures{Balance: a.Balance, Held: a.Held, Version: a.Version}}
}

// Apply decides one operation. A refusal changes nothing.
func (l *Ledger) Apply(op Op) Verdict {
	if l.find(op.Account) == nil {
		return refuse("account_not_found")
	}
	if earlier, used := l.keys.get(op.Account, op.Key); used {
		switch {
		case earlier.voided:
			return refuse("key_voided")
		case earlier.op != op:
			return refuse("key_reused")
		default:
			return Verdict{Figures: earlier.figures, Replayed: true}
		}
	}
	d := l.draft()
	a := d.find(op.Account)
	amount, refusals := d.decide(a, op)
	if slices.ContainsFunc(d.accounts, overflows) {
		refusals = append(refusals, "balance_overflow")
	}
	if len(refusals) > 0 {
		return refuse(refusals...)
	}
	figures := Figures{Amount: amount, Balance: a.Balance, Held: a.Held, Version: a.Version}
	d.keys.put(op.Account, op.Key, use{op: op, figures: figures, left: amount})
	*l = *d
	return Verdict{Figures: figures}
}

// Atomic applies all the operations or none. A refusal is the only verdict.
func (l *Ledger) Atomic(ops []Op) []Verdict {
	d := *l
	var verdicts []Verdict
	var refusals []string
	replays := 0
	for _, op := range ops {
		// A used key may be noticed before any operation is decided.
		if before := *l; l.keys.has(op.Account, op.Key) {
			v := before.Apply(op)
			refusals = append(refusals, v.Refusals...)
			replays++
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

// Lapse expires a live hold.
func (l *Ledger) Lapse(id, key string) {
	*l = *l.draft()
	hold, _ := l.keys.get(id, key)
	l.spend(l.find(id), "expiry", key, 0, -hold.left, -1)
	hold.lapsed = true
	l.keys.put(id, key, hold)
}

func (l *Ledger) post(a *Account, kind, key string, delta, held int64) {
	a.Balance += delta
	a.Held += held
	a.Version++
	entry := Entry{Type: kind, Delta: delta, Balance: a.Balance, Held: a.Held, Version: a.Version}
	a.history = &link[Entry]{value: entry, next: a.history}
	l.digest += maphash.Comparable(seed, struct {
		name
		Entry
	}{name{a.ID, key}, entry})
}

func overflows(a Account) bool {
	return a.Balance > Max || a.Held > Max || a.Balance-a.Held < -Max
}

func refuse(codes ...string) Verdict { return Verdict{Refusals: codes} }
