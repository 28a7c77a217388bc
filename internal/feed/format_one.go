package feed

import (
	"context"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// readFormatOne reads on through the entries of format 1, which kept no order of commits.
// They never change, and are the first of their account, so they are read by account.
func (r *pageReader) readFormatOne(ctx context.Context) error {
	next := slices.IndexFunc(r.scope, func(span access.Span) bool {
		return history.IDsOf(span).Below > r.account
	})
	if next < 0 || !r.db.Upgraded() {
		return r.enterEpoch(ctx, 0)
	}
	ids := history.IDsOf(r.scope[next])
	if r.account < ids.First {
		r.moveTo(ids.First, persist.Start)
	}

	rows, err := r.rowsUpTo(ctx, ids.Below)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		r.moveTo(ids.Below, persist.Start)
	}
	for i := 0; i < len(rows) && r.room > 0; i++ {
		row := &rows[i]
		switch {
		case row.Count > 0:
			// This run is of a later format, and so is the rest of its account.
			r.moveTo(row.Account, persist.Place{At: persist.End.At})
		case r.add(&row.Entry):
			r.moveTo(row.Account, persist.PlaceOf(&row.Entry))
			r.room--
		default:
			r.room = 0
		}
	}
	return r.checkKeptSince(ctx, r.start)
}

func (r *pageReader) moveTo(account string, place persist.Place) {
	r.account = account
	r.at = place.At
	r.version = place.Version
}

// columnsOfFormatOne leaves out the arrays, which only later formats have.
var columnsOfFormatOne = strings.NewReplacer("t.keys", "''", "t.columns", "''").Replace(persist.RunColumns)

// rowsUpTo returns the next rows by account and version, up to an id that is not included.
func (r *pageReader) rowsUpTo(ctx context.Context, below string) ([]journal.Run, error) {
	query := r.db.From(ctx, "runs", columnsOfFormatOne).
		Where("(t.account, t.at, t.version) > (?, ?, ?)", r.account, r.db.At(r.at), r.version).
		Where("t.account < ?", below).
		Order("t.account, t.at, t.version").
		Limit(max(r.room, ledger.DefaultPage))
	return persist.Collect(query, persist.ScanRun)
}
