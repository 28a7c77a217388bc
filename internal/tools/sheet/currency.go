package sheet

import (
	"fmt"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/ledger"
)

// Denomination is what an account's amounts are counted in.
type Denomination struct {
	Currency string
	Scale    int
}

// Allows reports whether a code or symbol beside a number names this currency. Any other word,
// such as "DR" or "k", could change what the number means.
func (d Denomination) Allows(unit string) bool {
	if unit == "" || strings.EqualFold(unit, d.Currency) {
		return true
	}
	if d.Currency == ledger.DefaultCurrency {
		return strings.Contains("$ € £ ¥ ₹ ", unit+" ")
	}
	iso, err := currency.ParseISO(d.Currency)
	if err != nil {
		return false
	}
	return unit == symbol(currency.NarrowSymbol(iso)) || unit == symbol(currency.Symbol(iso))
}

func symbol(formatter any) string { return width.Narrow.String(fmt.Sprint(formatter)) }

// clearSymbols are those that are taken to stand for one currency.
var clearSymbols = map[string]string{"€": "EUR", "£": "GBP", "₹": "INR", "元": "CNY"}

// CurrencyOf gives the code that a unit stands for, or "" if it could be several or none.
func CurrencyOf(unit string) string {
	if iso, err := currency.ParseISO(unit); err == nil {
		return iso.String()
	}
	return clearSymbols[unit]
}
