package demo

import (
	"fmt"

	"github.com/hotledger/hotledger/ledger"
)

// A payment company lets shoppers pay merchants from their wallets, and keeps a fee of each payment.
const (
	shopper  = "pay-ada"
	fees     = "pay-fees"
	courier  = "pay-courier"
	bookshop = "pay-bookshop"
	// cards has the money that cards have brought in, from which the wallets are filled.
	cards = "pay-cards"

	feePercent   = 3
	largestOrder = 40 * dollar
	cent         = dollar / 100
)

var (
	// shoppers go on ordering, unlike the one whose order a visitor can look up.
	shoppers  = []string{"pay-ben", "pay-cleo"}
	merchants = []string{bookshop, "pay-bakery"}
)

func paymentCompany() []ledger.NewAccount {
	role := func(name string) ledger.Settings { return ledger.Settings{Metadata: ledger.Metadata{"role": name}} }
	accounts := []ledger.NewAccount{
		{ID: cards, OpeningBalance: 5_000_000 * dollar, Settings: role("Card clearing")},
		{ID: fees, Settings: role("Our fees")},
		{ID: courier, Settings: role("Courier")},
	}
	for _, id := range append([]string{shopper}, shoppers...) {
		accounts = append(accounts, ledger.NewAccount{ID: id, OpeningBalance: 300 * dollar, Settings: role("Shopper")})
	}
	for _, id := range merchants {
		accounts = append(accounts, ledger.NewAccount{ID: id, Settings: role("Merchant")})
	}
	return accounts
}

// paymentCompanysPast has an order of three legs, of which a part was refunded.
func paymentCompanysPast() []ledger.Operation {
	return []ledger.Operation{
		{
			Type:    ledger.Transfer,
			Account: shopper,
			Key:     "order-1001",
			Legs: []ledger.Leg{
				{To: bookshop, Amount: 58*dollar + 20*cent},
				{To: courier, Amount: 5 * dollar},
				{To: fees, Amount: dollar + 80*cent},
			},
			Metadata: ledger.Metadata{"basket": "3 books"},
		},
		{
			Type:     ledger.Refund,
			Account:  shopper,
			Key:      "order-1001-return",
			Ref:      "order-1001",
			Legs:     []ledger.Leg{{To: bookshop, Amount: 19*dollar + 40*cent}, {To: fees, Amount: 60 * cent}},
			Metadata: ledger.Metadata{"reason": "one book was damaged"},
		},
	}
}

// orders has shoppers fill their wallets by card, and pay a merchant and our fee.
func (s *Simulation) orders() (operations []ledger.Operation) {
	for range s.thisStep(1) {
		s.lastOrder++
		payer := s.pick(shoppers)
		price := (1 + s.random.Int64N(largestOrder/dollar)) * dollar
		fee := price * feePercent / 100
		operations = append(operations,
			ledger.Operation{Type: ledger.Transfer, Account: cards, To: payer, Amount: price},
			ledger.Operation{
				Type:    ledger.Transfer,
				Account: payer,
				Key:     fmt.Sprint("order-", 1001+s.lastOrder),
				Legs:    []ledger.Leg{{To: s.pick(merchants), Amount: price - fee}, {To: fees, Amount: fee}},
			},
		)
	}
	return operations
}
