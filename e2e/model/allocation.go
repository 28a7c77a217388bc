package model

import (
	"slices"
	"time"
)

// An allocation is an amount that has been reserved or spent: where each level of
// the tree took it from, and when it counted against caps. Both lists are in the order of taking.
type allocation struct {
	shares []share
	counts []count
}

// A share is what one account gave from one source. Without a grant it is plain money.
type share struct {
	account, grant string
	amount         int64
	// debt numbers the debt that plain money was spent into, or is 0 if the account had the money.
	debt int
}

func (s share) withAmount(amount int64) share {
	s.amount = amount
	return s
}

// A count is an amount that caps see at a time.
type count struct {
	at     time.Time
	amount int64
}

func (s allocation) total() (sum int64) {
	for _, c := range s.counts {
		sum += c.amount
	}
	return sum
}

// plus makes one payment of two, in which plain money follows grants, and debt comes last.
// If they are made at once, each grant pays once.
func (s allocation) plus(later allocation, atOnce bool) allocation {
	var granted, plain, owed []share
	for _, part := range slices.Concat(s.shares, later.shares) {
		same := slices.IndexFunc(granted, func(other share) bool {
			return other.account == part.account && other.grant == part.grant
		})
		switch {
		case part.debt != 0:
			owed = append(owed, part)
		case part.grant == "":
			plain = append(plain, part)
		case same >= 0 && atOnce:
			granted[same].amount += part.amount
		default:
			granted = append(granted, part)
		}
	}
	return allocation{shares: slices.Concat(granted, plain, owed), counts: slices.Concat(s.counts, later.counts)}
}

// split parts the first n that were taken from the rest.
func (s allocation) split(n int64) (first, rest allocation) {
	taken := map[string]int64{}
	for _, whole := range s.shares {
		part := min(whole.amount, n-taken[whole.account])
		taken[whole.account] += part
		if part > 0 {
			first.shares = append(first.shares, whole.withAmount(part))
		}
		if part < whole.amount {
			rest.shares = append(rest.shares, whole.withAmount(whole.amount-part))
		}
	}
	for _, c := range s.counts {
		part := min(c.amount, n)
		n -= part
		if part > 0 {
			first.counts = append(first.counts, count{c.at, part})
		}
		if part < c.amount {
			rest.counts = append(rest.counts, count{c.at, c.amount - part})
		}
	}
	return first, rest
}

func (s allocation) byGrant() map[string]int64 {
	sums := map[string]int64{}
	for _, part := range s.shares {
		if part.grant != "" {
			sums[part.account+"/"+Public(part.grant)] += part.amount
		}
	}
	return sums
}

// reserve sets an amount aside on an account and its ancestors, each from its own grants first.
func (l *Ledger) reserve(a *Account, amount int64) allocation {
	s := allocation{counts: []count{{l.now, amount}}}
	for _, level := range l.chain(a) {
		left := amount
		for i := range level.grants {
			g := &level.grants[i]
			if part := min(left, g.freeFor(l.labels)); part > 0 {
				g.Held += part
				left -= part
				s.shares = append(s.shares, share{account: level.ID, grant: g.Grant, amount: part})
			}
		}
		level.Held += amount
		s.shares = append(s.shares, share{account: level.ID, amount: left})
	}
	l.count(a, s, +1)
	return s
}

// charge spends what is reserved, and returns it with the debt that this makes in shares of its own.
func (l *Ledger) charge(s allocation) allocation {
	charged := allocation{counts: s.counts}
	for _, part := range s.shares {
		level := l.find(part.account)
		unpaid := level.unpaid()
		level.Balance -= part.amount
		level.Held -= part.amount
		if g := level.grant(part.grant); g != nil {
			g.Remaining -= part.amount
			g.Held -= part.amount
		}
		made := level.unpaid() - unpaid
		part.amount -= made
		charged.shares = append(charged.shares, part)
		if made == 0 {
			continue
		}
		if unpaid == 0 || level.debts == 0 {
			level.debts++
		}
		charged.shares = append(charged.shares, share{account: level.ID, amount: made, debt: level.debts})
	}
	return charged
}

// spend takes an amount at once.
func (l *Ledger) spend(a *Account, amount int64) allocation {
	return l.charge(l.reserve(a, amount))
}

// free ends a reservation.
func (l *Ledger) free(a *Account, s allocation) {
	for _, part := range s.shares {
		level := l.find(part.account)
		level.Held -= part.amount
		if g := level.grant(part.grant); g != nil {
			revoked := level.withhold(part.grant, part.amount, l.now)
			g.Held -= part.amount
			g.Remaining -= revoked
			g.gained += part.amount - revoked
			level.clear(part.grant, l.now)
		}
	}
	l.count(a, s, -1)
}

// restore gives back what was spent, and returns where it went. What was only charged to a hold that
// expired may still roll over.
func (l *Ledger) restore(a *Account, s allocation, ofHold bool) allocation {
	s.shares = l.traceDebts(s.shares)
	for _, part := range s.shares {
		level := l.find(part.account)
		level.Balance += part.amount
		part.amount -= level.withhold(part.grant, part.amount, l.now)
		switch g := level.grant(part.grant); {
		case part.grant == "":
		case g != nil && !g.ended:
			g.Remaining += part.amount
			g.gained += part.amount
		case ofHold:
			level.writeOff(part.grant, part.amount, l.now)
		default:
			level.lapse(part.amount, l.now)
		}
	}
	l.count(a, s, -1)
	return s
}

// count adds an allocation to what the caps see, or takes it off.
func (l *Ledger) count(a *Account, s allocation, sign int64) {
	for _, level := range l.chain(a) {
		for _, c := range s.counts {
			c.amount *= sign
			level.counts = &link[count]{value: c, next: level.counts}
			level.paced = &link[count]{value: c, next: level.paced}
			level.pacedByCaps = &link[count]{value: c, next: level.pacedByCaps}
		}
	}
}

// backdate has an allocation count at another time.
func (l *Ledger) backdate(a *Account, s allocation, to time.Time) allocation {
	l.count(a, s, -1)
	s.counts = []count{{to, s.total()}}
	l.count(a, s, +1)
	return s
}
