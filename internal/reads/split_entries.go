package reads

import (
	"cmp"
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A split account's history is that of its parts: the account itself, which has the opening and
// the settings, and then its shards. The shards' openings are folded into the account's own.

// readParts returns an account, and then its shards as one snapshot has them. A shard whose
// opening is not committed is empty.
func (r *Reader) readParts(ctx context.Context, account stored) ([]*journal.State, error) {
	ids := routing.SplitOf(account.ID, account.terms).Shards
	shards, err := r.db.Accounts(ctx, ids)
	if err != nil {
		return nil, err
	}
	parts := []*journal.State{account.State}
	for _, id := range ids {
		i := slices.IndexFunc(shards, func(shard journal.State) bool { return shard.ID == id })
		if i < 0 {
			parts = append(parts, &journal.State{ID: id})
		} else {
			parts = append(parts, &shards[i])
		}
	}
	return parts, nil
}

// runningFigures is a version, and the balance that it left.
type runningFigures struct{ version, balance int64 }

// partEntry is an entry of one part of a split account.
type partEntry struct {
	*ledger.Entry
	mark entryMark
	// endsPart says that the part has later entries, which were not read.
	endsPart bool
}

// readSplitEntries merges the entries of a split account's parts by time, and gives them the whole
// account's versions and balances.
func (r *Reader) readSplitEntries(
	ctx context.Context, account stored, query ledger.HistoryQuery, after entryMark,
) (list entryList, err error) {
	merged, whole, err := r.mergeParts(ctx, account, query, after)
	if err != nil {
		return list, err
	}
	for _, entry := range merged {
		isShardOpening := entry.mark.part > 0 && entry.Version == 1
		switch {
		case isShardOpening:
			list.end = entry.mark
		case len(list.entries) == query.Limit:
			list.more = true
		default:
			if entry.Type == ledger.Opening {
				entry.Delta = account.terms.Opening
				entry.Amount = account.terms.Opening
			}
			whole.number(entry.Entry, query.Descending)
			list.add(*entry.Entry, entry.mark)
		}
		// The unread entries of a part may come before the next ones here, so the page must end.
		if list.more || entry.endsPart {
			list.more = true
			break
		}
	}
	return list, nil
}

// number gives an entry its version and balance, and moves past it in the order of the page.
func (f *runningFigures) number(entry *ledger.Entry, descending bool) {
	if !descending {
		f.version++
		f.balance += entry.Delta
	}
	entry.Version = f.version
	entry.Balance = f.balance
	if descending {
		f.version--
		f.balance -= entry.Delta
	}
}

// mergeParts returns the entries of all parts that may be on a page, in its order, and the whole
// account's figures where the page starts.
func (r *Reader) mergeParts(
	ctx context.Context, account stored, query ledger.HistoryQuery, after entryMark,
) (merged []partEntry, whole runningFigures, err error) {
	parts, err := r.readParts(ctx, account)
	if err != nil {
		return nil, whole, err
	}
	split := routing.SplitOf(account.ID, account.terms)
	for part, state := range parts {
		wanted := rangeOf(state.ID, query, after.placeIn(part))
		// One of a shard's entries may be its opening, which is not shown.
		wanted.Limit++
		own, err := r.readRange(ctx, state, wanted, history.NewBudget(query.Limit).Share(len(parts)))
		if err != nil {
			return nil, whole, err
		}
		start, err := r.figuresAtStart(ctx, state, wanted, own.entries)
		switch {
		case err != nil:
			return nil, whole, err
		case start.version == 0:
		case part == 0:
			whole = runningFigures{version: start.version, balance: account.terms.Opening}
		default:
			whole.version += start.version - 1
			whole.balance += start.balance - split.Share(part-1)
		}

		for i := range own.entries {
			merged = append(merged, partEntry{
				Entry:    &own.entries[i],
				mark:     entryMark{Place: own.marks[i].Place, part: part},
				endsPart: own.more && i == len(own.entries)-1,
			})
		}
	}

	slices.SortFunc(merged, func(a, b partEntry) int {
		return cmp.Or(
			cmp.Compare(a.mark.At, b.mark.At),
			cmp.Compare(a.mark.part, b.mark.part),
			cmp.Compare(a.mark.Version, b.mark.Version),
		)
	})
	if query.Descending {
		slices.Reverse(merged)
	}
	return merged, whole, nil
}

// placeIn returns where a mark falls among the entries of a part. Within one millisecond, the
// parts come in their order.
func (m entryMark) placeIn(part int) persist.Place {
	switch {
	case m.Place == persist.Start || part == m.part:
		return m.Place
	case part < m.part:
		return persist.Place{At: m.At + 1}
	default:
		return persist.Place{At: m.At}
	}
}

// figuresAtStart returns a part's figures where a page starts, given its entries in the range.
func (r *Reader) figuresAtStart(
	ctx context.Context, state *journal.State, wanted history.Range, entries []ledger.Entry,
) (runningFigures, error) {
	if len(entries) > 0 {
		first := &entries[0]
		if wanted.Descending {
			return runningFigures{version: first.Version, balance: first.Balance}, nil
		}
		return runningFigures{version: first.Version - 1, balance: first.Balance - first.Delta}, nil
	}

	// The part stands still throughout the range, so any time in that will do.
	at := wanted.After.At
	if wanted.After.Version > 0 {
		at++
	}
	keptFrom, err := r.db.KeptFrom(ctx)
	if err != nil {
		return runningFigures{}, err
	}
	last, err := r.figuresBefore(ctx, state, max(at, keptFrom))
	if err != nil {
		return runningFigures{}, err
	}
	return runningFigures{version: last.Version, balance: last.Balance}, nil
}
