package journal

import (
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// The commands that only the service sends, beside Opening, Changed, Expiry and Posted.
const (
	// Accept offers money in flight to its receiver.
	Accept ledger.Type = "accept"
	// Settle tells the sender the receiver's verdict.
	Settle ledger.Type = "settle"
)

// The refusals that the rules give and callers never see.
const (
	// Outdated refuses a command that was made from a state that has since changed.
	Outdated ledger.Code = "outdated"
	// Split refuses a command for an account whose shards must take it.
	Split ledger.Code = "split"
	// Backlogged refuses a command while too much waits for SQL.
	Backlogged ledger.Code = "backlog"
)

// Command is one operation as the script takes it. Type names its rule.
type Command struct {
	Type         ledger.Type
	Account, Key string
	Fingerprint  uint64
	Amount       int64
	// Args is nil on most debits and credits.
	Args *Args
}

// Args is the rest of a command. The rules read it by the JSON names.
type Args struct {
	// Span makes the command the first of an atomic unit of that many.
	Span int `json:"span,omitzero"`

	To        string `json:"to,omitzero"`
	Ref       string `json:"ref,omitzero"`
	Code      string `json:"code,omitzero"`
	Partial   bool   `json:"partial,omitzero"`
	Requested int64  `json:"requested,omitzero"`
	Force     bool   `json:"force,omitzero"`
	Keep      bool   `json:"keep,omitzero"`
	Lifetime  int64  `json:"lifetime,omitzero"`
	Metadata  string `json:"metadata,omitzero"`

	// Settings is an account's new terms, or those of a Remote receiver.
	Settings string `json:"settings,omitzero"`
	// Previous is the terms that Settings replace.
	Previous string `json:"previous,omitzero"`
	// Remote says that To must be reached by a flight.
	Remote bool `json:"remote,omitzero"`

	// A posting follows the watermark After, and covers FromVersion to ToVersion,
	// whose time is ToAt.
	After       int64 `json:"after,omitzero"`
	FromVersion int64 `json:"from_version,omitzero"`
	ToVersion   int64 `json:"to_version,omitzero"`
	ToAt        int64 `json:"to_at,omitzero"`

	// EntryType, ShownKey and Counterparty describe the entry of an accept or a
	// settle. Spent says that the flight counted towards the sender's caps.
	EntryType    ledger.Type `json:"entry_type,omitzero"`
	ShownKey     string      `json:"shown_key,omitzero"`
	Counterparty string      `json:"counterparty,omitzero"`
	Spent        bool        `json:"spent,omitzero"`
}

// Verdict is the script's answer to one command.
type Verdict struct {
	// Line is the command's entry, unless there is a Problem. With the problem
	// already_applied it is the entry that the void found.
	Line     *Line
	Replayed bool
	Problem  *ledger.Problem
}

// The service's own keys start with a sign that callers cannot spell. Stored
// keys depend on these forms, so they never change.

// OpeningKey is the key under which every account is created.
const OpeningKey = "§opening"

// ExpiryKey is the key that expires a hold.
func ExpiryKey(hold string) string { return "§expiry/" + hold }

// AcceptKey is the key of the receiver's verdict on a flight.
func AcceptKey(sender, key string) string { return "§in/" + sender + "/" + key }

// SettleKey is the key that ends a flight on its sender.
func SettleKey(key string) string { return "§settle/" + key }

// PostingKey is the key of the posting that follows a source's watermark.
func PostingKey(source string, after int64) string {
	return "§posting/" + source + "/" + strconv.FormatInt(after, 10)
}

// IsPostingOf reports whether key is that of one of the source's own postings.
func IsPostingOf(source, key string) bool { return strings.HasPrefix(key, "§posting/"+source+"/") }
