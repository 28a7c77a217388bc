package feed

import (
	"context"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// addCurrencies gives each entry the currency and the scale of its account, without which a reader
// of the feed could not tell what an amount means.
func addCurrencies(ctx context.Context, db *persist.DB, entries []ledger.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	moneyOf := map[string]*history.Money{}
	for i := range entries {
		if moneyOf[entries[i].Account] == nil {
			moneyOf[entries[i].Account] = &history.Money{}
		}
	}

	query := db.From(ctx, "accounts", "id, currency, scale").Where("id IN ?", slices.Collect(maps.Keys(moneyOf)))
	_, err := persist.Collect(query, func(row persist.Row, id *string) error {
		var money history.Money
		if err := row.Scan(id, &money.Currency, &money.Scale); err != nil {
			return err
		}
		*moneyOf[*id] = money
		return nil
	})

	for i := range entries {
		money := moneyOf[entries[i].Account]
		entries[i].Currency = money.Currency
		entries[i].Scale = &money.Scale
	}
	return err
}
