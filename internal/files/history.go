package files

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// Range includes From and excludes To. A zero time leaves that end open.
type Range struct{ From, To time.Time }

// eachEntry visits an account's entries in a range, oldest first.
func eachEntry(ctx context.Context, c *client.Client, account *ledger.Account, within Range, visit func(*ledger.Entry) error) error {
	for entry, err := range c.Entries(ctx, ledger.HistoryQuery{Account: account.ID, From: within.From, To: within.To}) {
		if err == nil {
			err = visit(&entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
