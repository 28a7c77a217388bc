package journal

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// TokenLength is the length of a position's token.
const TokenLength = 16

// Position is a place in a partition's journal. Each token is made from the one
// before it, so it stands for the whole chain that leads to it.
type Position struct {
	Generation int64
	Sequence   int64
	Token      string
}

// Cursor is the last position of a partition that is committed in SQL.
type Cursor struct {
	Position
	// Database tells this ledger from any other.
	Database string
	// Partitions is the stored partition count.
	Partitions int
	// At is the time of the last record, and Operations counts all up to it.
	At, Operations int64
	// Fenced is the sequence at which the generation began.
	Fenced int64
	// Recent holds the latest tokens end to end, Token being the last.
	Recent string
}

// Covers reports whether the cursor proves that a position is committed.
func (c *Cursor) Covers(p Position) bool {
	start := int64(len(c.Recent)) - (c.Sequence-p.Sequence+1)*TokenLength
	return p.Generation == c.Generation && p.Sequence <= c.Sequence && start >= 0 &&
		strings.HasPrefix(c.Recent[start:], p.Token)
}

// Record is what one script call wrote: finished rows, ready for SQL.
type Record struct {
	Position
	Previous       string
	At, Operations int64
	Lines          []Line
	// Accounts are those that changed. Settings is empty where it did not.
	Accounts []State
	// Voids are the keys that can never apply.
	Voids  []Line
	Claims []Claim
	Events []LowBalance
	// Fields is the record as the journal holds it, names and values in turn.
	Fields []string
}

// Follows reports whether the record is the next one after a position.
func (r *Record) Follows(p Position) bool {
	return r.Generation == p.Generation && r.Sequence == p.Sequence+1 && r.Previous == p.Token
}

// Size is about the bytes that the record takes in the journal.
func (r *Record) Size() (size int) {
	for _, field := range r.Fields {
		size += len(field)
	}
	return size
}

// LowBalance is a fall of a balance below its account's low_balance.
type LowBalance struct {
	Account                 string
	Version, Balance, Limit int64
}

// Line is an entry as the stores hold it. Times are Unix milliseconds.
type Line struct {
	Account, Key string
	// Named says that the entry is the one that Key stands for on this account.
	// Its Fingerprint is then that of the request, or zero for a voided key.
	Named       bool
	Fingerprint uint64
	// Type is empty if the entry has been retired and only its key is left.
	Type                                      ledger.Type
	Version, At, Delta, Balance, Held, Amount int64
	// Inflow + Laps * 2^53 is the sum of the positive deltas so far.
	Inflow, Laps int64
	// Detail is nil on most debits and credits.
	Detail *Detail
}

// Detail is the part of an entry that few have.
type Detail struct {
	// ShownKey is the sender's key, on an entry that came from another partition.
	ShownKey                string
	Ref, Counterparty, Code string
	Requested, ExpiresAt    int64
	// Reserved is the part of a capture that its hold covered, and ReservedAt the
	// time of that hold.
	Reserved, ReservedAt   int64
	FromVersion, ToVersion int64
	// PeerVersion is the counterparty's entry, if one script call wrote both.
	PeerVersion int64
	// Metadata is JSON.
	Metadata string
}

var noDetail Detail

// More returns the detail, which is all zeros if there is none. It is read-only.
func (l *Line) More() *Detail {
	if l.Detail == nil {
		return &noDetail
	}
	return l.Detail
}

// Shown is the key that the entry shows.
func (l *Line) Shown() string {
	if key := l.More().ShownKey; key != "" {
		return key
	}
	return l.Key
}

// Voided reports whether the line only says that its key can never apply.
func (l *Line) Voided() bool { return l.Named && l.Fingerprint == 0 }

// Flown reports whether the entry sent its money by a flight.
func (l *Line) Flown() bool {
	return (l.Type == ledger.TransferOut || l.Type == ledger.Posted && IsPostingOf(l.Account, l.Shown())) && l.More().PeerVersion == 0
}

// Entry gives the line as history shows it.
func (l *Line) Entry() ledger.Entry {
	d := l.More()
	return ledger.Entry{
		Account: l.Account, Version: l.Version, Key: l.Shown(), Type: l.Type, Delta: l.Delta, Amount: l.Amount,
		Requested: d.Requested, Balance: l.Balance, Held: l.Held, At: Time(l.At), Ref: d.Ref,
		Counterparty: d.Counterparty, Code: d.Code, ExpiresAt: Time(d.ExpiresAt),
		FromVersion: d.FromVersion, ToVersion: d.ToVersion, Metadata: d.metadata(),
	}
}

// Result gives the line as the reply to its operation.
func (l *Line) Result() ledger.Result {
	d := l.More()
	result := ledger.Result{
		Account: l.Account, Key: l.Key, Type: l.Type, Amount: l.Amount, Requested: d.Requested,
		Balance: l.Balance, Held: l.Held, Available: l.Balance - l.Held, Version: l.Version, At: Time(l.At),
		Ref: d.Ref, Code: d.Code, ExpiresAt: Time(d.ExpiresAt), Metadata: d.metadata(),
	}
	if l.Type == ledger.TransferOut {
		result.Type, result.To = ledger.Transfer, d.Counterparty
	}
	if account, shard, ok := ledger.SplitShardID(l.Account); ok {
		result.Account, result.Shard = account, new(shard)
	}
	return result
}

func (d *Detail) metadata() ledger.Metadata {
	if d.Metadata == "" {
		return nil
	}
	var metadata ledger.Metadata
	// The text was encoded from a Metadata, so it decodes.
	_ = json.Unmarshal([]byte(d.Metadata), &metadata)
	return metadata
}

// Time turns Unix milliseconds into UTC, and zero into the zero time.
func Time(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}
