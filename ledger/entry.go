package ledger

import (
	"encoding/json"
	"time"
)

// The types that only entries have.
const (
	Opening     Type = "opening"
	TransferIn  Type = "transfer_in"
	TransferOut Type = "transfer_out"
	Expiry      Type = "expiry"
	Posted      Type = "posting"
	Changed     Type = "settings"
	// Delivery records on the sender that money in transit has arrived.
	Delivery Type = "delivery"
	// Rejection records on the receiver that it turned down a transfer from
	// another partition. Its ref is the code of the refusal.
	Rejection Type = "rejection"
	// Return gives a rejected transfer back to its sender.
	Return Type = "return"
	// Reversal takes the money of a refund from the account that had received it.
	Reversal Type = "reversal"
	// Lapse writes off what was left of the grant that its ref names.
	Lapse Type = "lapse"
	// Allowed gives the grant of an allowance, which its key names.
	Allowed Type = "allowance"
	// Rollover carries what is left of an allowance into the grant that its key names.
	Rollover Type = "rollover"
	// Activation adds to the balance the grant that its ref names, when that starts.
	Activation Type = "activation"
	// Reminder goes with an available.low that is sent at the end of a cooldown.
	Reminder Type = "reminder"
)

// Entry is one immutable line of one account's history.
type Entry struct {
	Account string `json:"account"`
	// Shard is set on the entries of a split account's shards. In the feed, version and
	// balance are then the shard's.
	Shard *int `json:"shard,omitempty"`
	// Copy marks the entry that an operation leaves on an ancestor of its account.
	Copy bool `json:"copy,omitempty"`
	// Actor is the name of the API key that sent the operation.
	Actor string `json:"actor,omitempty"`
	// Version counts 1, 2, 3… with no gap.
	Version int64 `json:"version" min:"1"`
	// Key is the key of the operation that wrote the entry. Keys that the
	// service makes for its own operations start with "§".
	Key  string `json:"key"`
	Type Type   `json:"type"`
	// Delta is the signed change of the balance.
	Delta int64 `json:"delta" is:"balance"`
	// Amount is the size of the operation, also where no money moves.
	Amount    int64 `json:"amount"`
	Requested int64 `json:"requested,omitempty" is:"amount"`
	// Balance and Held are as the entry left them.
	Balance      int64     `json:"balance" is:"balance"`
	Held         int64     `json:"held" is:"sum"`
	At           time.Time `json:"at"`
	Ref          string    `json:"ref,omitempty"`
	Counterparty string    `json:"counterparty,omitempty"`
	Code         string    `json:"code,omitempty"`
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
	// Legs is what each receiver was paid, or was asked to give back by a refund. A transfer that
	// was sent with "to" has only its counterparty.
	Legs []Leg `json:"legs,omitempty"`
	// StartsAt and AppliesTo are those of the grant that a credit makes.
	StartsAt  time.Time `json:"starts_at,omitzero"`
	AppliesTo AppliesTo `json:"applies_to,omitempty"`
	// FromVersion and ToVersion are the source's entries that a posting covers.
	FromVersion int64    `json:"from_version,omitempty"`
	ToVersion   int64    `json:"to_version,omitempty"`
	Metadata    Metadata `json:"metadata,omitempty"`
	// Forced says that the operation had force.
	Forced bool `json:"forced,omitempty"`
	// OccurredAt is when it really happened, if that is not At.
	OccurredAt time.Time `json:"occurred_at,omitzero"`
	// Changes has each setting that a settings entry changed.
	Changes map[string]SettingChange `json:"changes,omitempty"`
	// Grants is what the entry did to each grant, on the account and its ancestors.
	Grants []GrantPart `json:"grants,omitempty"`
	// OnExpiry is capture on a hold that is charged when it expires.
	OnExpiry Type `json:"on_expiry,omitempty"`
	// Reserved is what a renewal left its hold, and Used the total that had been charged to it.
	Reserved int64 `json:"reserved,omitempty"`
	Used     int64 `json:"used,omitempty"`
	// Currency and Scale are the account's. Only the feed gives them.
	Currency string `json:"currency,omitempty"`
	Scale    *int   `json:"scale,omitempty"`
}

// SettingChange has a setting's values as JSON, with null for none.
type SettingChange struct {
	From json.RawMessage `json:"from"`
	To   json.RawMessage `json:"to"`
}

// OpenHold is a hold that still reserves funds.
type OpenHold struct {
	// Account is the one that the hold was sent to.
	Account   string    `json:"account" is:"id"`
	Key       string    `json:"key"`
	Amount    int64     `json:"amount" is:"amount"`
	Remaining int64     `json:"remaining" is:"sum"`
	At        time.Time `json:"at"`
	ExpiresAt time.Time `json:"expires_at"`
	// Used comes with a hold that was charged when it expired. It is the total that had been reported
	// as spent, and Remaining is then what was charged beyond that.
	Used *int64 `json:"used,omitempty" is:"sum"`
}

// OpenItem is money parked in a suspense register and not yet paid out.
type OpenItem struct {
	Code      string    `json:"code"`
	Amount    int64     `json:"amount" is:"amount"`
	Remaining int64     `json:"remaining" is:"sum"`
	At        time.Time `json:"at"`
	// Counterparty is the payer, if the money came by transfer.
	Counterparty string `json:"counterparty,omitempty"`
}

// Summary totals the entries of one period.
type Summary struct {
	Start   time.Time `json:"start"`
	Opening int64     `json:"opening" is:"balance"`
	In      int64     `json:"in" is:"sum"`
	Out     int64     `json:"out" is:"sum"`
	// Count is the number of entries in the period.
	Count   int64 `json:"count" min:"0"`
	Closing int64 `json:"closing" is:"balance"`
}
