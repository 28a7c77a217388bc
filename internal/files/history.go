package files

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// Range includes From and excludes To. A zero time leaves that end open.
type Range struct{ From, To time.Time }

// eachEntry visits an account's entries in a range, oldest first. Those of a
// split account come shard by shard.
func eachEntry(ctx context.Context, c *client.Client, account *ledger.Account, within Range, visit func(shard int, entry *ledger.Entry) error) error {
	for shard := range max(account.Shards, 1) {
		query := ledger.HistoryQuery{Account: account.ID, From: within.From, To: within.To}
		if account.Shards > 0 {
			query.Shard = &shard
		}
		for entry, err := range c.Entries(ctx, query) {
			if err == nil {
				err = visit(shard, &entry)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
