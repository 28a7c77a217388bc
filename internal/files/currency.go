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

// isoScale gives a currency's decimals in ISO 4217, and 2 for any other. The
// library's figures are those of everyday use, and differ for IDR, IQD and more.
func isoScale(code string) int {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF", "UYW":
		return 4
	default:
		return ledger.DefaultScale
	}
}

// ScaleWarning is empty unless a new account would take the default scale
// although its currency has another number of decimals.
func ScaleWarning(account *ledger.NewAccount) string {
	scale := isoScale(account.Currency)
	if account.Scale != nil || scale == ledger.DefaultScale {
		return ""
	}
	return fmt.Sprintf("%s has %d decimals, but an account that names no scale gets %d, and keeps it for good; give the scale %[2]d",
		account.Currency, scale, ledger.DefaultScale)
}

// currencyOf gives the code that a unit stands for, or "" if it could be several or none.
func currencyOf(unit string) string {
	if iso, err := currency.ParseISO(unit); err == nil {
		return iso.String()
	}
	return map[string]string{"€": "EUR", "£": "GBP", "₹": "INR", "元": "CNY"}[unit]
}
