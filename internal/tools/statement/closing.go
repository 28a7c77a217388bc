package statement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/tools/sheet"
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
	// Breaks are the lines whose running balance follows from that of no other row.
	Breaks []int `json:"breaks,omitempty"`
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
	text := fmt.Sprintf("closing balance %s %s", c.Currency, sheet.FormatAmount(c.Balance, scale))
	if c.BankAccount != "" {
		text += fmt.Sprintf(" of %q", c.BankAccount)
	}
	if c.Date != "" {
		text += " on " + c.Date
	}
	against := func(balance int64) string {
		return sheet.FormatAmount(balance, scale) + ", off by " + sheet.FormatAmount(balance-c.Balance, scale)
	}
	switch {
	case c.RowsAgree == nil:
		text += ": no opening balance to check the rows by"
	case *c.RowsAgree:
		text += ": the rows agree"
	default:
		text += ": the rows disagree, and come to " + against(*c.RowsBalance)
	}
	if len(c.Breaks) > 0 {
		text += fmt.Sprintf("; the running balance breaks on the lines %v", c.Breaks[:min(len(c.Breaks), 20)])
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
	// moved is the sum of the rows.
	moved   int64
	running runningBalances
	breaks  []int
}

type bookKey struct{ bankAccount, currency string }

// book gives the book of the bank account that is being read.
func (s *reader) book(currency string) *book {
	key := bookKey{s.bankAccount, currency}
	if s.books[key] == nil {
		s.books[key] = &book{}
	}
	return s.books[key]
}

// setOpening keeps the earliest opening balance, since pages may come in any order.
func (s *reader) setOpening(currency string, balance statedBalance) {
	b := s.book(currency)
	if b.opening == nil || balance.date < b.opening.date {
		b.opening = &balance
	}
}

// setClosing keeps the latest closing balance.
func (s *reader) setClosing(currency string, balance statedBalance) {
	b := s.book(currency)
	if b.closing == nil || balance.date >= b.closing.date {
		b.closing = &balance
	}
}

// closeBooks puts the bank accounts that were asked for, and their closing balances, into the result.
func (s *reader) closeBooks() {
	keys := slices.SortedFunc(maps.Keys(s.books), func(a, b bookKey) int {
		return cmp.Or(cmp.Compare(a.bankAccount, b.bankAccount), cmp.Compare(a.currency, b.currency))
	})
	for _, key := range keys {
		if s.bankAccount = key.bankAccount; !s.wanted() {
			continue
		}
		s.result.BankAccounts[key.currency] = append(s.result.BankAccounts[key.currency], key.bankAccount)
		b := s.books[key]
		b.running.close(b)
		if b.closing == nil {
			continue
		}
		c := Closing{
			BankAccount: key.bankAccount,
			Currency:    key.currency,
			Date:        b.closing.date,
			Balance:     b.closing.amount,
		}
		if b.opening != nil {
			c.RowsBalance = new(b.opening.amount + b.moved)
			c.RowsAgree = new(*c.RowsBalance == c.Balance && b.breaks == nil)
			c.Breaks = b.breaks
		}
		s.result.Closings = append(s.result.Closings, c)
	}
}
