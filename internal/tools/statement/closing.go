package statement

import (
	"cmp"
	"fmt"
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
		return fmt.Sprintf(
			"%s, off by %s",
			sheet.FormatAmount(balance, scale),
			sheet.FormatAmount(balance-c.Balance, scale),
		)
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
	// moved is the sum of the rows.
	moved int64
}

// book gives the book of the bank account that is being read.
func (s *reader) book(currency string) *book {
	s.enter(s.bankAccount)
	byCurrency := s.books[s.bankAccount]
	if byCurrency[currency] == nil {
		byCurrency[currency] = &book{}
	}
	return byCurrency[currency]
}

// setOpening keeps the earliest opening balance, since pages may come in any order.
func (s *reader) setOpening(currency string, balance statedBalance) {
	b := s.book(currency)
	if s.wanted() && (b.opening == nil || balance.date < b.opening.date) {
		b.opening = &balance
	}
}

// setClosing keeps the latest closing balance.
func (s *reader) setClosing(currency string, balance statedBalance) {
	b := s.book(currency)
	if s.wanted() && (b.closing == nil || balance.date >= b.closing.date) {
		b.closing = &balance
	}
}

func (s *reader) reportedAccounts() []BankAccount {
	var accounts []BankAccount
	for _, number := range s.bankAccounts {
		account := BankAccount{Number: number}
		for currency, b := range s.books[number] {
			if *b != (book{}) {
				account.Currencies = append(account.Currencies, currency)
			}
		}
		if len(account.Currencies) > 0 {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

func (s *reader) closings() []Closing {
	var closings []Closing
	for bankAccount, byCurrency := range s.books {
		for currency, b := range byCurrency {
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
func (s *reader) closeByRows(first, last runningBalance) {
	moved := s.book(first.Currency).moved
	addsUpDownwards := first.before()+moved == last.after
	addsUpUpwards := last.before()+moved == first.after
	if first.Date > last.Date || first.Date == last.Date && addsUpUpwards && !addsUpDownwards {
		first, last = last, first
	}
	s.setOpening(first.Currency, statedBalance{first.before(), first.Date})
	s.setClosing(last.Currency, statedBalance{last.after, last.Date})
}
