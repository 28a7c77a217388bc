package files

import (
	"cmp"
	"fmt"
	"slices"
)

// Closing is a closing balance that a file states, in minor units.
type Closing struct {
	BankAccount string `json:"bank_account,omitempty"`
	Currency    string `json:"currency"`
	Date        string `json:"date,omitempty"`
	Balance     int64  `json:"balance"`
	// RowsBalance is the opening balance plus the rows. It and RowsAgree are
	// nil where the file states no opening balance.
	RowsBalance *int64 `json:"rows_balance,omitempty"`
	RowsAgree   *bool  `json:"rows_agree,omitempty"`
	// LedgerBalance and LedgerAgrees are set by a match.
	LedgerBalance *int64 `json:"ledger_balance,omitempty"`
	LedgerAgrees  *bool  `json:"ledger_agrees,omitempty"`
}

// Disagrees reports whether the rows or the ledger come to another balance.
func (c Closing) Disagrees() bool {
	return c.RowsAgree != nil && !*c.RowsAgree || c.LedgerAgrees != nil && !*c.LedgerAgrees
}

// Describe puts the balance and its verdicts in one line.
func (c Closing) Describe(scale int) string {
	text := fmt.Sprintf("closing balance %s %s", c.Currency, FormatAmount(c.Balance, scale))
	if c.BankAccount != "" {
		text += fmt.Sprintf(" of %q", c.BankAccount)
	}
	if c.Date != "" {
		text += " on " + c.Date
	}
	against := func(balance int64) string {
		return fmt.Sprintf("%s, off by %s", FormatAmount(balance, scale), FormatAmount(balance-c.Balance, scale))
	}
	switch {
	case c.RowsAgree == nil:
		text += ": no opening balance to check the rows by"
	case *c.RowsAgree:
		text += ": the rows agree"
	default:
		text += ": the rows disagree, and come to " + against(*c.RowsBalance)
	}
	switch {
	case c.LedgerAgrees == nil:
	case *c.LedgerAgrees:
		text += "; the ledger agrees"
	default:
		text += "; the ledger disagrees, and has " + against(*c.LedgerBalance)
	}
	return text
}

// statedBalance is a balance as a file gives it.
type statedBalance struct {
	amount int64
	date   string
}

// book follows one bank account in one currency through all of a file's pages.
type book struct {
	opening, closing *statedBalance
	moved            int64
}

// books are by bank account, then by currency.
type books map[string]map[string]*book

func (s *statementReader) book(currency string) *book {
	s.enter(s.bankAccount)
	in := s.books[s.bankAccount]
	if in[currency] == nil {
		in[currency] = &book{}
	}
	return in[currency]
}

// opens keeps the earliest opening balance, since pages may come in any order.
func (s *statementReader) opens(currency string, balance statedBalance) {
	if b := s.book(currency); s.wanted() && (b.opening == nil || balance.date < b.opening.date) {
		b.opening = &balance
	}
}

// closes keeps the latest closing balance.
func (s *statementReader) closes(currency string, balance statedBalance) {
	if b := s.book(currency); s.wanted() && (b.closing == nil || balance.date >= b.closing.date) {
		b.closing = &balance
	}
}

func (all books) closings() []Closing {
	var closings []Closing
	for bankAccount, in := range all {
		for currency, b := range in {
			if b.closing == nil {
				continue
			}
			c := Closing{BankAccount: bankAccount, Currency: currency, Date: b.closing.date, Balance: b.closing.amount}
			if b.opening != nil {
				c.RowsBalance = new(b.opening.amount + b.moved)
				c.RowsAgree = new(*c.RowsBalance == c.Balance)
			}
			closings = append(closings, c)
		}
	}
	slices.SortFunc(closings, func(a, b Closing) int {
		return cmp.Or(cmp.Compare(a.BankAccount, b.BankAccount), cmp.Compare(a.Currency, b.Currency))
	})
	return closings
}

// runningBalance is a row with the balance that stands beside it.
type runningBalance struct {
	Row
	after int64
}

func (r runningBalance) before() int64 { return r.after - r.Amount }

// closeByRows takes the balances from the top and bottom rows of a table, which
// may run in either direction. Within one day, the sums tell which.
func (s *statementReader) closeByRows(first, last runningBalance) {
	moved := s.book(first.Currency).moved
	if first.Date > last.Date || first.Date == last.Date && first.before()+moved != last.after && last.before()+moved == first.after {
		first, last = last, first
	}
	s.opens(first.Currency, statedBalance{first.before(), first.Date})
	s.closes(last.Currency, statedBalance{last.after, last.Date})
}
