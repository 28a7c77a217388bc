package model

import (
	"slices"
	"time"
)

// A stake is an amount that has been reserved or spent: where each level of
// the tree took it from, and when it counted against caps. Both lists are in the order of taking.
type stake struct {
	legs   []leg
	counts []count
}

// A leg without a grant is plain money.
type leg struct {
	account, grant string
	amount         int64
	// debt numbers the debt that plain money was spent into, or is 0 if the account had the money.
	debt int
}

type count struct {
	at     time.Time
	amount int64
}

func (s stake) total() (sum int64) {
	for _, c := range s.counts {
		sum += c.amount
	}
	return sum
}

// plus makes one payment of two, in which plain money follows grants, and debt comes last. If they are made at once, each grant pays once.
func (s stake) plus(later stake, atOnce bool) stake {
	var granted, plain, owed []leg
	for _, l := range slices.Concat(s.legs, later.legs) {
		same := slices.IndexFunc(granted, func(other leg) bool { return other.account == l.account && other.grant == l.grant })
		switch {
		case l.debt != 0:
			owed = append(owed, l)
		case l.grant == "":
			plain = append(plain, l)
		case same >= 0 && atOnce:
			granted[same].amount += l.amount
		default:
			granted = append(granted, l)
		}
	}
	return stake{slices.Concat(granted, plain, owed), slices.Concat(s.counts, later.counts)}
}

// split parts the first n that were taken from the rest.
func (s stake) split(n int64) (first, rest stake) {
	taken := map[string]int64{}
	for _, l := range s.legs {
		part := min(l.amount, n-taken[l.account])
		taken[l.account] += part
		if part > 0 {
			first.legs = append(first.legs, leg{l.account, l.grant, part, l.debt})
		}
		if part < l.amount {
			rest.legs = append(rest.legs, leg{l.account, l.grant, l.amount - part, l.debt})
		}
	}
	for _, c := range s.counts {
		part := min(c.amount, n)
		if n -= part; part > 0 {
			first.counts = append(first.counts, count{c.at, part})
		}
		if part < c.amount {
			rest.counts = append(rest.counts, count{c.at, c.amount - part})
		}
	}
	return first, rest
}

func (s stake) byGrant() map[string]int64 {
	sums := map[string]int64{}
	for _, l := range s.legs {
		if l.grant != "" {
			sums[l.account+"/"+Public(l.grant)] += l.amount
		}
	}
	return sums
}

// reserve sets an amount aside on an account and its ancestors, each from its own grants first.
func (l *Ledger) reserve(a *Account, amount int64) stake {
	s := stake{counts: []count{{l.now, amount}}}
	for _, level := range l.chain(a) {
		left := amount
		for i := range level.grants {
			g := &level.grants[i]
			if part := min(left, g.free()); part > 0 {
				g.Held, left = g.Held+part, left-part
				s.legs = append(s.legs, leg{account: level.ID, grant: g.Grant, amount: part})
			}
		}
		level.Held += amount
		s.legs = append(s.legs, leg{account: level.ID, amount: left})
	}
	l.count(a, s, +1)
	return s
}

// charge spends what is reserved, and returns it with the debt that this makes in legs of its own.
func (l *Ledger) charge(s stake) stake {
	charged := stake{counts: s.counts}
	for _, part := range s.legs {
		level := l.find(part.account)
		unpaid := level.unpaid()
		level.Balance, level.Held = level.Balance-part.amount, level.Held-part.amount
		if g := level.grant(part.grant); g != nil {
			g.Remaining, g.Held = g.Remaining-part.amount, g.Held-part.amount
		}
		made := level.unpaid() - unpaid
		part.amount -= made
		charged.legs = append(charged.legs, part)
		if made == 0 {
			continue
		}
		if unpaid == 0 || level.debts == 0 {
			level.debts++
		}
		charged.legs = append(charged.legs, leg{account: level.ID, amount: made, debt: level.debts})
	}
	return charged
}

// spend takes an amount at once.
func (l *Ledger) spend(a *Account, amount int64) stake {
	return l.charge(l.reserve(a, amount))
}

// free ends a reservation.
func (l *Ledger) free(a *Account, s stake) {
	for _, part := range s.legs {
		level := l.find(part.account)
		level.Held -= part.amount
		if g := level.grant(part.grant); g != nil {
			g.Held, g.gained = g.Held-part.amount, g.gained+part.amount
			level.clear(part.grant, l.now)
		}
	}
	l.count(a, s, -1)
}

// restore gives back what was spent, and returns where it went. What was only charged to a hold that
// expired may still roll over.
func (l *Ledger) restore(a *Account, s stake, ofHold bool) stake {
	s.legs = l.traceDebts(s.legs)
	for _, part := range s.legs {
		level := l.find(part.account)
		level.Balance += part.amount
		switch g := level.grant(part.grant); {
		case part.grant == "":
		case g != nil && !g.ended:
			g.Remaining, g.gained = g.Remaining+part.amount, g.gained+part.amount
		case ofHold:
			level.writeOff(part.grant, part.amount, l.now)
		default:
			level.lapse(part.amount, l.now)
		}
	}
	l.count(a, s, -1)
	return s
}

// count adds a stake to what the caps see, or takes it off.
func (l *Ledger) count(a *Account, s stake, sign int64) {
	for _, level := range l.chain(a) {
		for _, c := range s.counts {
			c.amount *= sign
			level.counts, level.paced = &link[count]{c, level.counts}, &link[count]{c, level.paced}
		}
	}
}

// backdate has a stake count at another time.
func (l *Ledger) backdate(a *Account, s stake, to time.Time) stake {
	l.count(a, s, -1)
	s.counts = []count{{to, s.total()}}
	l.count(a, s, +1)
	return s
}
