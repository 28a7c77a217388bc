package files

import (
	"fmt"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/ledger"
)

// denomination is what an account's amounts are counted in.
type denomination struct {
	currency string
	scale    int
}

// allows reports whether a code or symbol beside a number names this currency.
// Any other word, such as "DR" or "k", could change what the number means.
func (d denomination) allows(unit string) bool {
	if unit == "" || strings.EqualFold(unit, d.currency) {
		return true
	}
	if d.currency == ledger.DefaultCurrency {
		return strings.Contains("$ € £ ¥ ₹ ", unit+" ")
	}
	iso, err := currency.ParseISO(d.currency)
	return err == nil && (unit == symbol(currency.NarrowSymbol(iso)) || unit == symbol(currency.Symbol(iso)))
}

func symbol(formatter any) string { return width.Narrow.String(fmt.Sprint(formatter)) }

// currencyOf gives the code that a unit stands for, or "" if it could be several or none.
func currencyOf(unit string) string {
	if iso, err := currency.ParseISO(unit); err == nil {
		return iso.String()
	}
	return map[string]string{"€": "EUR", "£": "GBP", "₹": "INR", "元": "CNY"}[unit]
}
