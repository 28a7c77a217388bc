package export

import (
	"context"
	"io"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// FollowUps is what has followed from an operation.
type FollowUps struct {
	// Captured is what a hold has been charged.
	Captured int64 `json:"captured" is:"sum"`
	// Refunded is what has come back of a debit, a capture, or a hold's captures.
	Refunded int64 `json:"refunded" is:"sum"`
	// Entries refer to the operation, or to one of its captures.
	Entries []ledger.Entry `json:"entries"`
}

// FollowUpsOf reads an account's committed entries from the time of an operation on.
func FollowUpsOf(
	ctx context.Context, service *client.Client, account *ledger.Account, op *ledger.Result, progress sheet.Progress,
) (FollowUps, error) {
	found := FollowUps{Entries: []ledger.Entry{}}
	keys := map[string]bool{op.Key: true}
	for e, err := range service.Entries(ctx, ledger.HistoryQuery{Account: account.ID, From: op.At}) {
		if err != nil {
			return found, err
		}
		progress.Report(e.Version-op.Version, account.Version-op.Version)
		// Each shard counts its own versions, so those of a split account cannot be compared.
		earlier := op.Shard == nil && e.Version <= op.Version
		// An entry with another counterparty refers to a key of that account.
		refers := keys[e.Ref] && e.Counterparty == op.To
		if earlier || !refers {
			continue
		}

		found.Entries = append(found.Entries, e)
		if e.Type == ledger.Refund {
			found.Refunded += e.Delta
		} else if op.Type == ledger.Hold {
			found.Captured -= e.Delta
			keys[e.Key] = true
		}
		// Nothing can follow a refund in full.
		if op.Type != ledger.Hold && found.Refunded > 0 && found.Refunded == op.Amount {
			break
		}
	}
	return found, nil
}

// Sums describes those of the sums that mean something for an operation of the given type.
func (f FollowUps) Sums(operation ledger.Type, scale int) []Line {
	var lines []Line
	if operation == ledger.Hold {
		lines = append(lines, Line{Name: "captured", Value: sheet.FormatAmount(f.Captured, scale)})
	}
	refundable := operation == ledger.Debit || operation == ledger.Capture || operation == ledger.Renewal
	if refundable || f.Refunded != 0 {
		lines = append(lines, Line{Name: "refunded", Value: sheet.FormatAmount(f.Refunded, scale)})
	}
	return lines
}

// WriteEntries writes the entries as a table for people.
func (f FollowUps) WriteEntries(to io.Writer, scale int) error {
	table := sheet.NewTable(to, "version", "at", "type", "amount", "key", "ref")
	for _, e := range f.Entries {
		version := strconv.FormatInt(e.Version, 10)
		at := e.At.UTC().Format(time.RFC3339)
		amount := sheet.FormatAmount(e.Amount, scale)
		if err := table.Add(version, at, string(e.Type), amount, e.Key, e.Ref); err != nil {
			return err
		}
	}
	return table.Flush()
}
