package journal

import (
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// entryType says what is true of every entry of one type.
type entryType struct {
	ledger.Type
	// luaName is the constant by which the scripts know it.
	luaName string
	// spending says that it spends money or gives spending back. Any other entry that moves money changes the funds.
	spending bool
	// copied says that the account's ancestors get a copy of it.
	copied bool
}

// entryTypes lists every type. Records name one by its place here, counted from 1, so a new one comes last.
var entryTypes = []entryType{
	{Type: ledger.Debit, luaName: "DEBIT", spending: true, copied: true},
	{Type: ledger.Credit, luaName: "CREDIT"},
	{Type: ledger.Hold, luaName: "HOLD", spending: true, copied: true},
	{Type: ledger.Capture, luaName: "CAPTURE", spending: true, copied: true},
	{Type: ledger.Release, luaName: "RELEASE", spending: true, copied: true},
	{Type: ledger.Renewal, luaName: "RENEWAL", spending: true, copied: true},
	{Type: ledger.Expiry, luaName: "EXPIRY", spending: true, copied: true},
	{Type: ledger.Refund, luaName: "REFUND", spending: true, copied: true},
	{Type: ledger.TransferOut, luaName: "TRANSFER_OUT", spending: true},
	{Type: ledger.TransferIn, luaName: "TRANSFER_IN"},
	{Type: ledger.Delivery, luaName: "DELIVERY"},
	{Type: ledger.Rejection, luaName: "REJECTION"},
	{Type: ledger.Return, luaName: "RETURN"},
	{Type: ledger.Posted, luaName: "POSTING"},
	{Type: ledger.Adjustment, luaName: "ADJUSTMENT"},
	{Type: ledger.Revocation, luaName: "REVOCATION"},
	{Type: ledger.Void, luaName: "VOID"},
	{Type: ledger.Opening, luaName: "OPENING"},
	{Type: ledger.Changed, luaName: "SETTINGS_CHANGE"},
	{Type: ledger.Lapse, luaName: "LAPSE"},
	{Type: ledger.Allowed, luaName: "ALLOWANCE"},
	{Type: ledger.Rollover, luaName: "ROLLOVER"},
	{Type: ledger.Reminder, luaName: "REMINDER"},
	{Type: ledger.Activation, luaName: "ACTIVATION"},
	{Type: ledger.Reversal, luaName: "REVERSAL"},
}

// entryTypeNumber is the number by which the scripts know a type, or 0 if no entry has that type.
func entryTypeNumber(t ledger.Type) int {
	return 1 + slices.IndexFunc(entryTypes, func(other entryType) bool { return other.Type == t })
}

// IsCopied reports whether an account's ancestors get a copy of its entries of a type.
func IsCopied(t ledger.Type) bool {
	number := entryTypeNumber(t)
	return number > 0 && entryTypes[number-1].copied
}
