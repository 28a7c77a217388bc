package reads

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// checkKept refuses a page of history that has an end in what is retired, since it would
// pass for whole. It comes after the read of the page, so no month can go in between.
func (r *Reader) checkKept(ctx context.Context, state *journal.State, after, before persist.Place, page []journal.Entry) error {
	next := state.Version + 1
	if len(page) > 0 {
		next = page[0].Version
	}
	earliest := before.At - 1
	if before.Version > 0 {
		earliest = before.At
	}
	if after != persist.Start && (after.Version == 0 || next != after.Version+1) {
		earliest = min(earliest, after.At)
	}
	// The present month is never retired.
	if month, _ := ledger.Month.Window(r.Engine.Now(), time.UTC); earliest >= month.UnixMilli() {
		return nil
	}
	created, keptFrom, err := r.lifespan(ctx, state)
	if err != nil || max(earliest, created) >= keptFrom || before.At <= created {
		return err
	}
	return ledger.Invalid("the entries that %q had before %[2]s have been retired; ask from %[2]s on, or read the files of hotledger retire",
		state.ID, journal.Time(keptFrom).Format(time.RFC3339))
}
