package reads

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

func errRetiredAt(account string, at int64) error {
	return ledger.Invalid("the entries that %q had at %s have been retired",
		account, journal.Time(at).Format(time.RFC3339))
}

// checkKept refuses a page of history whose range has an end among retired entries, because it would
// pass for whole. It comes after the read of the page, so that no month can go in between.
// firstVersion is that of the page's first entry.
func (r *Reader) checkKept(ctx context.Context, state *journal.State, wanted history.Range, firstVersion int64) error {
	// earliest is the earliest time that the caller asked about. An open start asks for what is kept.
	earliest := wanted.Before.At - 1
	if wanted.Before.Version > 0 {
		earliest = wanted.Before.At
	}
	continues := wanted.After.Version > 0 && firstVersion == wanted.After.Version+1
	if wanted.After != persist.Start && !continues {
		earliest = min(earliest, wanted.After.At)
	}

	// The present month is never retired.
	thisMonth, _ := ledger.Month.Window(r.engine.Now(), time.UTC)
	if earliest >= thisMonth.UnixMilli() {
		return nil
	}
	life, err := r.readLifespan(ctx, state)
	if err != nil || max(earliest, life.createdAt) >= life.keptFrom || wanted.Before.At <= life.createdAt {
		return err
	}
	account, _, _ := ledger.SplitShardID(state.ID)
	return ledger.Invalid("the entries that %q had before %[2]s have been retired; "+
		"ask from %[2]s on, or read the files of hotledger retire",
		account, journal.Time(life.keptFrom).Format(time.RFC3339))
}

// lastRetiredFigures returns the figures of an account's last retired entry. It must have a kept one.
func (r *Reader) lastRetiredFigures(ctx context.Context, account string, keptFrom int64) (*journal.Entry, error) {
	var firstKept *journal.Entry
	kept := history.Range{Account: account, After: persist.Place{At: keptFrom}, Before: persist.End, Limit: 1}
	err := r.loader.EachEntry(ctx, kept, func(entry *journal.Entry) bool {
		firstKept = entry
		return false
	})
	if err != nil {
		return nil, err
	}
	if firstKept == nil {
		return nil, errRetiredAt(account, keptFrom)
	}

	figures := firstKept.Before()
	retired, err := readCheckpoint(ctx, r.db, account, figures.Version)
	if err != nil {
		return nil, err
	}
	if retired.version == 0 {
		// Format 2 retired the month, and kept no checkpoint.
		retired = checkpoint{at: keptFrom - 1, held: heldBefore(firstKept)}
	}
	figures.At = retired.at
	figures.Held = retired.held
	return figures, nil
}

// unknownHeld stands for what was held before a capture or a renewal, whose entry does not say how
// much of its hold it freed.
const unknownHeld = -1

func heldBefore(entry *journal.Entry) int64 {
	switch entry.Type {
	case ledger.Hold:
		return entry.Held - entry.Amount
	case ledger.Expiry:
		return entry.Held + entry.Amount
	case ledger.Release:
		// A release that corrects the charge of an expiry gives money back, and frees nothing.
		return entry.Held + entry.Amount - entry.Delta
	case ledger.Capture, ledger.Renewal:
		return unknownHeld
	default:
		return entry.Held
	}
}
