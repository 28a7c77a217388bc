package journal

import (
	"encoding/json"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// Entry is an entry as the stores hold it.
type Entry struct {
	Account, Key string
	// Fingerprint is that of the request in base 36, or one of the marks below.
	Fingerprint                               string
	Type                                      ledger.Type
	Version, At, Delta, Balance, Held, Amount int64
	// TotalInLow + TotalInHigh * 2^53 is the sum of the positive deltas so far.
	TotalInLow, TotalInHigh int64
	// Retired says that the entry is no longer in the ledger. Only its key, its
	// fingerprint and its version are sure to be left.
	Retired bool
	Details
}

// Details are the columns that not every entry has. The tag is the column's
// name in Lua, in SQL, and in ledger.Entry and ledger.Result if they show it.
// Records have the columns in this order, so a new one comes last.
type Details struct {
	// ShownKey is the sender's key, on an entry that came from another partition.
	ShownKey     string `column:"shown_key"`
	Requested    int64  `column:"requested"`
	Ref          string `column:"ref"`
	Counterparty string `column:"counterparty"`
	Code         string `column:"code"`
	ExpiresAt    int64  `column:"expires_at"`
	// Covered is the part of a capture that its hold had reserved, at CoveredAt.
	Covered     int64 `column:"covered"`
	CoveredAt   int64 `column:"covered_at"`
	FromVersion int64 `column:"from_version"`
	ToVersion   int64 `column:"to_version"`
	// PeerVersion is the counterparty's entry, if one script call wrote both.
	PeerVersion int64  `column:"peer_version"`
	Metadata    string `column:"metadata,object"`
	Actor       string `column:"actor"`
	Forced      int64  `column:"forced"`
	OccurredAt  int64  `column:"occurred_at"`
	Changes     string `column:"changes,object"`
	// Grants is a JSON array of ledger.GrantPart.
	Grants string `column:"grants,object"`
	// Lapsed is the sum of the lapses that the entry causes, which follow it.
	Lapsed int64 `column:"lapsed"`
	// GrantsAfter is a JSON array of Grant: all that the entry leaves its account. See GrantsEvery.
	GrantsAfter string `column:"grants_after,object"`
	// Paid has the grants that a refund goes back to, where an expiry had charged them already.
	Paid     string `column:"paid,object"`
	OnExpiry string `column:"on_expiry"`
	Reserved int64  `column:"reserved"`
	Used     int64  `column:"used"`
	// Debts has the part of the amount that each level spent into debt; see lua/debts.lua.
	Debts string `column:"debts,object"`
	// GrantTerms is a JSON array of Grant: those that the entry gives, brings back or ends, as it leaves them.
	GrantTerms string `column:"grant_terms,object"`
	StartsAt   int64  `column:"starts_at"`
	AppliesTo  string `column:"applies_to,object"`
	// Legs is a JSON array with "to", "amount" and, unless it went to another partition, "version"; see Leg.
	Legs string `column:"legs,object"`
	// OfTransfer marks the refund of a transfer, which gives back no spending that grants could have paid.
	OfTransfer int64 `column:"of_transfer"`
	// LapsedAbove is the most that an ancestor's copy of the entry causes to lapse. It is the same money on each level.
	LapsedAbove int64 `column:"lapsed_above"`
}

// The marks that stand in place of a fingerprint.
const (
	// Unnamed marks an entry whose key names an operation of another account, or none.
	Unnamed = ""
	// Voided marks a key that can never apply.
	Voided = "0"
	// Implied marks a plain debit, whose entry has all of its request.
	Implied = "="
	// Own goes with the service's own keys, which say all there is to say.
	Own = "1"
	// Lost marks a key that has applied, but whose entry cannot be read.
	Lost = "?"
)

var historyFields, replyFields = fieldsOf[ledger.Entry](), fieldsOf[ledger.Result]()

// Named reports whether the entry is the one that its key stands for on its account.
func (e *Entry) Named() bool { return e.Fingerprint != Unnamed }

// ID names the entry's operation.
func (e *Entry) ID() KeyID { return KeyID{e.Account, e.Key} }

// Detached returns a copy that keeps no other entry in memory. That of nil is nil.
func (e *Entry) Detached() *Entry {
	if e == nil {
		return nil
	}
	own := *e
	own.Key = strings.Clone(e.Key)
	return &own
}

// voidedKey is the mark that stands under the key which a void has voided.
func (e *Entry) voidedKey() *Entry {
	return &Entry{Account: e.Account, Key: e.Ref, Fingerprint: Voided, Type: e.Type, Version: e.Version, At: e.At}
}

// Request returns the fingerprint of the entry's request, also where it is implied.
func (e *Entry) Request() string {
	if e.Fingerprint != Implied {
		return e.Fingerprint
	}
	op := ledger.Operation{Type: e.Type, Amount: e.Amount}
	if e.Metadata != "" {
		// The text was encoded from a Metadata, so it decodes.
		_ = json.Unmarshal([]byte(e.Metadata), &op.Metadata)
	}
	return Base36(Fingerprint(&op))
}

// Shown is the key that the entry shows.
func (e *Entry) Shown() string {
	if e.ShownKey != "" {
		return e.ShownKey
	}
	return e.Key
}

// History gives the entry as history shows it.
func (e *Entry) History() ledger.Entry {
	shown := ledger.Entry{
		Account: e.Account,
		Version: e.Version,
		Key:     e.Shown(),
		Type:    e.Type,
		Delta:   e.Delta,
		Amount:  e.Amount,
		Balance: e.Balance,
		Held:    e.Held,
		At:      Time(e.At),
		Grants:  e.Parts(),
		Legs:    e.shownLegs(),
	}
	if e.Details == (Details{}) {
		return shown
	}
	// To be filled in, an entry must be on the heap. The copy spares the others that.
	detailed := new(shown)
	historyFields.fill(detailed, &e.Details)
	return *detailed
}

// Reply makes a result of the entry. metadata saves decoding the entry's own, and may be nil.
func (e *Entry) Reply(result *ledger.Result, metadata ledger.Metadata) {
	*result = ledger.Result{
		Account:   e.Account,
		Key:       e.Key,
		Type:      e.Type,
		Amount:    e.Amount,
		Balance:   e.Balance - e.Lapsed,
		Held:      e.Held,
		Available: e.Balance - e.Lapsed - e.Held,
		Version:   e.Version,
		At:        Time(e.At),
		Metadata:  metadata,
		Grants:    e.Parts(),
		Legs:      e.shownLegs(),
	}
	replyFields.fill(result, &e.Details)
	if len(result.Legs) == 1 && e.Type != ledger.Refund {
		result.To = result.Legs[0].To
	}
	switch e.Type {
	case ledger.TransferOut:
		result.Type = ledger.Transfer
		if e.Counterparty != "" {
			result.To, _, _ = ledger.SplitShardID(e.Counterparty)
		}
	case ledger.Adjustment:
		result.Delta = new(e.Delta)
	case ledger.Renewal:
		result.Reserved = new(e.Reserved)
	}
}

// Before returns the running figures that the entry started from, but for Held.
func (e *Entry) Before() *Entry {
	before := &Entry{
		Account:     e.Account,
		Version:     e.Version,
		At:          e.At,
		Delta:       e.Delta,
		Balance:     e.Balance,
		TotalInLow:  e.TotalInLow,
		TotalInHigh: e.TotalInHigh,
	}
	before.undo()
	return before
}

// undo takes the entry's delta out of its running figures.
func (e *Entry) undo() {
	e.Version--
	e.Balance -= e.Delta
	e.TotalInLow -= max(0, e.Delta)
	if e.TotalInLow < 0 {
		e.TotalInLow += lowWordLimit
		e.TotalInHigh--
	}
}

// lowWordLimit is where the total that has come in carries into its high word, since Lua counts in doubles.
const lowWordLimit = 1 << 53
