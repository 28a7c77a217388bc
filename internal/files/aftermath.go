package files

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// Aftermath is what has followed from an operation.
type Aftermath struct {
	// Captured is what a hold has been charged. Refunded is what has come back
	// of a debit, a capture, or a hold's captures.
	Captured int64 `json:"captured" is:"sum"`
	Refunded int64 `json:"refunded" is:"sum"`
	// Entries refer to the operation, or to one of its captures.
	Entries []ledger.Entry `json:"entries"`
}

var errAllFound = errors.New("nothing more can follow")

// AftermathOf reads an account's committed entries from the time of an operation on.
func AftermathOf(ctx context.Context, c *client.Client, account *ledger.Account, op *ledger.Result, progress Progress) (Aftermath, error) {
	after := Aftermath{Entries: []ledger.Entry{}}
	keys := map[string]bool{op.Key: true}
	err := eachEntry(ctx, c, account, Range{From: op.At}, func(e *ledger.Entry) error {
		progress.report(e.Version-op.Version, account.Version-op.Version)
		// An entry with another counterparty refers to a key of that account.
		if e.Version <= op.Version && op.Shard == nil || !keys[e.Ref] || e.Counterparty != op.To {
			return nil
		}
		after.Entries = append(after.Entries, *e)
		if e.Type == ledger.Refund {
			after.Refunded += e.Delta
		} else if op.Type == ledger.Hold {
			after.Captured, keys[e.Key] = after.Captured-e.Delta, true
		}
		if op.Type != ledger.Hold && after.Refunded > 0 && after.Refunded == op.Amount {
			return errAllFound
		}
		return nil
	})
	if errors.Is(err, errAllFound) {
		err = nil
	}
	return after, err
}
