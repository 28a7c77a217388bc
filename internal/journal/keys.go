package journal

import (
	"strconv"
	"strings"
)

// The service's own keys start with a sign that callers cannot spell. Stored
// keys depend on these forms, so they never change.

// OpeningKey is the key under which every account is created.
const OpeningKey = "§opening"

// CatchUpKey goes with the command CatchUp, and is never stored.
const CatchUpKey = "§catch-up"

// LockKey goes with the command Lock, and is never stored.
const LockKey = "§lock"

// RebalancePrefix starts the key of a transfer between two shards of one account.
const RebalancePrefix = "§loan/"

// ExpiryKey is the key that expires a hold.
func ExpiryKey(hold string) string { return "§expiry/" + hold }

// AcceptKey is the key of the receiver's verdict on a transfer in transit.
func AcceptKey(sender, key string) string { return "§in/" + sender + "/" + key }

// SettleKey is the key that ends a transfer in transit on its sender.
func SettleKey(key string) string { return "§settle/" + key }

// PostingKey is the key of the posting that follows a source's watermark.
func PostingKey(source string, after int64) string {
	return "§posting/" + source + "/" + strconv.FormatInt(after, 10)
}

// IsPostingOf reports whether key is that of one of the source's own postings.
func IsPostingOf(source, key string) bool { return strings.HasPrefix(key, "§posting/"+source+"/") }
