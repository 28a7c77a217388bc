// Package history reads committed entries out of the runs that store them, in bounded memory.
// An account's history, the feed and usage reports are all built on it.
package history

import (
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Show gives an entry as callers see it. An entry of a shard is shown as its account's.
func Show(entry *journal.Entry) ledger.Entry {
	shown := entry.History()
	shown.Copy = IsCopy(entry.Type, entry.PeerVersion)
	if account, shard, ok := ledger.SplitShardID(entry.Account); ok {
		shown.Account = account
		shown.Shard = new(shard)
	}
	if !IsRebalance(entry.Account, entry.Counterparty) {
		shown.Counterparty, _, _ = ledger.SplitShardID(shown.Counterparty)
	}
	return shown
}

// IsRebalance reports whether money that moves between two accounts stays among the shards of one.
func IsRebalance(from, to string) bool {
	account, _, isShard := ledger.SplitShardID(from)
	other, _, _ := ledger.SplitShardID(to)
	return isShard && account == other
}

// IsCopy reports whether an entry is an ancestor's copy of a budget's operation.
func IsCopy(kind ledger.Type, peerVersion int64) bool {
	return peerVersion != 0 && journal.IsCopied(kind)
}

// IsTransfer reports whether an entry of this type moves the money of a transfer.
func IsTransfer(kind ledger.Type) bool {
	return kind == ledger.TransferIn || kind == ledger.TransferOut || kind == ledger.Return
}

// Millis gives the bound of a range in Unix milliseconds. It rounds up, because entries are
// stamped in whole milliseconds.
func Millis(t time.Time) int64 {
	return t.Add(time.Millisecond - 1).UnixMilli()
}

// Money is a currency and its scale.
type Money struct {
	Currency string
	Scale    int
}

// IDs is the account ids from First up to, but not including, Below. With no Below it is First alone.
type IDs struct{ First, Below string }

// IDsOf gives the ids of a span of a scope, with those of their shards.
func IDsOf(span access.Span) IDs {
	if span.Exact {
		// "$" follows the "#" of a shard's id, and comes before every character of an ordinary id.
		return IDs{First: span.Prefix, Below: span.Prefix + "$"}
	}
	// No character of an id is as high as DEL.
	return IDs{First: span.Prefix, Below: span.Prefix + "\x7f"}
}

// After leaves out an id and all that come before it.
func (ids IDs) After(id string) IDs {
	// No character of an id is as low as "!".
	ids.First = max(ids.First, id+"!")
	return ids
}
