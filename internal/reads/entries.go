package reads

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Entries returns a page of an account's committed history. The page ends early if its entries are large.
func (r *Reader) Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error) {
	after, err := parseEntryMark(query.After)
	if err != nil {
		return ledger.Page[ledger.Entry]{}, err
	}
	account, err := r.readSubject(ctx, query)
	if err != nil {
		return ledger.Page[ledger.Entry]{}, err
	}

	read := r.readEntries
	if query.Ref != "" {
		read = r.searchForRef
	}
	list, err := read(ctx, account, query, after)
	page := ledger.Page[ledger.Entry]{Data: list.entries}
	if page.Data == nil {
		page.Data = []ledger.Entry{}
	}
	if list.more {
		page.Next = list.end.bookmark()
	}
	return page, err
}

// entryList is some of an account's entries, in the order of a query.
type entryList struct {
	entries []ledger.Entry
	// marks has the mark of each entry.
	marks []entryMark
	// end is the last entry that was examined, and more says that others may follow it.
	end  entryMark
	more bool
}

func (l *entryList) add(entry ledger.Entry, mark entryMark) {
	l.entries = append(l.entries, entry)
	l.marks = append(l.marks, mark)
	l.end = mark
}

// readEntries returns the entries that follow a mark, whatever their ref.
func (r *Reader) readEntries(
	ctx context.Context, account stored, query ledger.HistoryQuery, after entryMark,
) (entryList, error) {
	if account.isSplit() {
		return r.readSplitEntries(ctx, account, query, after)
	}
	wanted := rangeOf(account.ID, query, after.Place)
	return r.readRange(ctx, account.State, wanted, history.NewBudget(query.Limit))
}

// rangeOf returns the range that a page lists. mark is where the page before ended, if there was one.
func rangeOf(account string, query ledger.HistoryQuery, mark persist.Place) history.Range {
	r := history.Range{
		Account:    account,
		After:      persist.Start,
		Before:     persist.End,
		Descending: query.Descending,
		Limit:      query.Limit,
	}
	if !query.From.IsZero() {
		r.After = persist.Place{At: history.Millis(query.From)}
	}
	if !query.To.IsZero() {
		r.Before = persist.Place{At: history.Millis(query.To)}
	}
	switch {
	case mark == persist.Start:
	case query.Descending && mark.At < r.Before.At:
		r.Before = mark
	case !query.Descending && mark.At >= r.After.At:
		r.After = mark
	}
	return r
}

// readRange returns those of the entries in a range that fit a budget.
func (r *Reader) readRange(
	ctx context.Context, state *journal.State, wanted history.Range, budget *history.Budget,
) (list entryList, err error) {
	// One more than the page takes shows that there is a next one.
	limit := wanted.Limit
	wanted.Limit++
	usual := min(limit, ledger.DefaultPage)
	list.entries = make([]ledger.Entry, 0, usual)
	list.marks = make([]entryMark, 0, usual)
	err = r.loader.EachEntry(ctx, r.withoutLaterMonths(wanted, state), func(entry *journal.Entry) bool {
		shown := history.Show(entry)
		list.more = len(list.entries) == limit || !budget.TakeEntry(&shown)
		if !list.more {
			list.add(shown, entryMark{Place: persist.PlaceOf(entry)})
		}
		return !list.more
	})
	if err != nil {
		return list, err
	}

	firstVersion := state.Version + 1
	if len(list.entries) > 0 {
		firstVersion = list.entries[0].Version
	}
	return list, r.checkKept(ctx, state, wanted, firstVersion)
}

// withoutLaterMonths ends a range with the last month in which an account can have entries. The tables of the
// next months are made ahead of time, and to plan a query for them takes Postgres longer than to read a page.
func (r *Reader) withoutLaterMonths(wanted history.Range, state *journal.State) history.Range {
	latest := time.UnixMilli(max(state.At, r.engine.Now().UnixMilli()))
	_, nextMonth := ledger.Month.Window(latest, time.UTC)
	if lastMoment := nextMonth.UnixMilli() - 1; lastMoment < wanted.Before.At {
		wanted.Before = persist.Place{At: lastMoment, Version: persist.End.Version}
	}
	return wanted
}

// pagesSearched bounds a search for a ref. No index leads from a ref to its entries, because it
// would slow every write.
const pagesSearched = 20

// searchForRef returns the entries with the query's ref in the next stretch of history.
func (r *Reader) searchForRef(
	ctx context.Context, account stored, query ledger.HistoryQuery, after entryMark,
) (entryList, error) {
	found := entryList{end: after, more: true}
	budget := history.NewBudget(query.Limit)
	unfiltered := query
	unfiltered.Limit = ledger.MaxPage

	began := time.Now()
	for pages := 0; found.more && pages < pagesSearched && time.Since(began) < searchTime; pages++ {
		all, err := r.readEntries(ctx, account, unfiltered, found.end)
		if err != nil {
			return entryList{}, err
		}
		for i := range all.entries {
			entry := &all.entries[i]
			if entry.Ref != query.Ref {
				continue
			}
			if !budget.TakeEntry(entry) {
				return found, nil
			}
			found.add(*entry, all.marks[i])
			if len(found.entries) == query.Limit {
				found.more = all.more || i+1 < len(all.entries)
				return found, nil
			}
		}
		found.end = all.end
		found.more = all.more
	}
	return found, nil
}
