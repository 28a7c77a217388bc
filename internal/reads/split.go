package reads

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A split account's history is that of its parts: the account itself, which has the
// opening and the settings, and then its shards. Their openings are folded into its own.

// parts reads the shards of an account. One whose opening is not committed is left empty.
func (r *Reader) parts(ctx context.Context, state *journal.State, split *routing.Split) ([]*journal.State, error) {
	parts := []*journal.State{state}
	for _, id := range split.Shards {
		shard, err := r.Engine.DB.Account(ctx, id)
		if err != nil {
			return nil, r.Engine.ProblemOf(err)
		}
		parts = append(parts, cmp.Or(shard, &journal.State{ID: id}))
	}
	return parts, nil
}

// partEntry is an entry, and the number of the part that has it.
type partEntry struct {
	*journal.Entry
	part int
}

// wholeEntries returns a page of a split account's entries, by time. Their versions and balances are the whole account's.
func (r *Reader) wholeEntries(ctx context.Context, state *journal.State, terms journal.StoredTerms, q ledger.HistoryQuery) (page ledger.Page[ledger.Entry], err error) {
	split := routing.SplitOf(state.ID, terms)
	parts, err := r.parts(ctx, state, split)
	if err != nil {
		return page, err
	}
	var all []partEntry
	// version and balance are the account's at the edge of the page where it starts.
	var version, balance int64
	for part, state := range parts {
		entries, edge, err := r.partEntries(ctx, state, part, q)
		if err != nil {
			return page, err
		}
		switch {
		case edge.Version == 0:
		case part == 0:
			version, balance = edge.Version, terms.Opening
		default:
			version, balance = version+edge.Version-1, balance+edge.Balance-split.Share(part-1)
		}
		for i := range entries {
			if e := &entries[i]; e.Version > 1 || part == 0 {
				all = append(all, partEntry{e, part})
			}
		}
	}
	slices.SortFunc(all, func(a, b partEntry) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.part, b.part), cmp.Compare(a.Version, b.Version))
	})
	if q.Descending {
		slices.Reverse(all)
	}
	return pageOf(all, q.Paging, func(e *partEntry) (ledger.Entry, string) {
		shown := history(e.Entry)
		if shown.Type == ledger.Opening {
			shown.Delta, shown.Amount = terms.Opening, terms.Opening
		}
		if shown.Version, shown.Balance = version, balance; q.Descending {
			version, balance = version-1, balance-shown.Delta
		} else {
			version, balance = version+1, balance+shown.Delta
			shown.Version, shown.Balance = version, balance
		}
		return shown, bookmark(e.At, strconv.FormatInt(e.Version, 10)+" "+strconv.Itoa(e.part))
	}), nil
}

// partEntries returns a part's entries that may be on a page, and its figures where the page starts.
func (r *Reader) partEntries(ctx context.Context, state *journal.State, part int, q ledger.HistoryQuery) ([]journal.Entry, *journal.Entry, error) {
	var mark persist.Place
	if q.After != "" {
		at, name, err := parseBookmark(q.After)
		version, number, _ := strings.Cut(name, " ")
		marked, malformed := strconv.Atoi(number)
		if mark.Version, _ = strconv.ParseInt(version, 10, 64); err != nil || malformed != nil || mark.Version <= 0 || at == 0 {
			return nil, nil, badBookmark
		}
		if mark.At = at; part < marked {
			mark = persist.Place{At: at + 1}
		} else if part > marked {
			mark = persist.Place{At: at}
		}
	}
	after, before := pageRange(q, mark)
	// One more may be a shard's opening.
	entries, err := r.Engine.DB.Entries(ctx, state.ID, after, before, q.Descending, q.Limit+2)
	switch {
	case err != nil:
		return nil, nil, r.Engine.ProblemOf(err)
	case len(entries) > 0 && q.Descending:
		return entries, &entries[0], nil
	case len(entries) > 0:
		return entries, entries[0].Before(), nil
	}
	// The part stands still throughout the range.
	keptFrom, err := r.Engine.DB.KeptFrom(ctx)
	if err != nil {
		return nil, nil, r.Engine.ProblemOf(err)
	}
	edge, err := r.lastBefore(ctx, state, max(after.At+min(1, after.Version), keptFrom))
	return nil, edge, err
}

// wholeSummaries totals a split account's periods. What its shards lent each other is neither in nor out.
func (r *Reader) wholeSummaries(ctx context.Context, parts []*journal.State, bounds []time.Time) ([]ledger.Summary, error) {
	whole := make([]ledger.Summary, max(0, len(bounds)-1))
	borrowed, lent := make([]int64, len(whole)), make([]int64, len(whole))
	for part, state := range parts {
		own, err := r.summaries(ctx, state, bounds)
		if err == nil && part > 0 && len(own) > 0 {
			err = r.addLoans(ctx, state.ID, bounds, borrowed, lent)
		}
		if err != nil {
			return nil, err
		}
		opened, _, err := r.lifespan(ctx, state)
		if err != nil {
			return nil, err
		}
		for i, s := range own {
			if part > 0 && s.Count > 0 && opened >= bounds[i].UnixMilli() {
				s.Count--
			}
			w := &whole[i]
			if s.In > math.MaxInt64-w.In || s.Out > math.MaxInt64-w.Out {
				return nil, tooMuchMoved(state.ID, s.Start)
			}
			*w = ledger.Summary{Start: s.Start, Opening: w.Opening + s.Opening, In: w.In + s.In, Out: w.Out + s.Out, Count: w.Count + s.Count, Closing: w.Closing + s.Closing}
		}
	}
	for i := range whole {
		// A loan that is on its way at the turn of a period stays, as it does in the balances.
		both := min(borrowed[i], lent[i])
		whole[i].In, whole[i].Out = whole[i].In-both, whole[i].Out-both
	}
	return whole, nil
}

// addLoans adds to each period what a shard got from the others, and what it sent them.
func (r *Reader) addLoans(ctx context.Context, shard string, bounds []time.Time, borrowed, lent []int64) error {
	var types, deltas journal.Array
	from, to := bounds[0].UnixMilli(), bounds[len(bounds)-1].UnixMilli()
	sweep := persist.Sweep{IDs: persist.IDs{First: shard}, From: from, To: to, Late: to, Transfers: true}
	for runs, err := ledger.MaxPage, error(nil); runs == ledger.MaxPage; {
		runs, err = r.Engine.DB.SweepRuns(ctx, &sweep, ledger.MaxPage, func(run *journal.Run, _ persist.Money) error {
			next, _ := slices.BinarySearchFunc(bounds, time.UnixMilli(run.At+1), time.Time.Compare)
			err := run.Split([]string{"type", "delta"}, &types, &deltas)
			for i := 0; i < int(run.Count) && err == nil; i++ {
				if delta := deltas.Number(i, run.Delta); isTransfer(cmp.Or(ledger.Type(types.Text(i)), run.Type)) {
					borrowed[next-1], lent[next-1] = borrowed[next-1]+max(0, delta), lent[next-1]+max(0, -delta)
				}
			}
			return err
		})
		if err != nil {
			return r.problemOfRuns(err)
		}
	}
	return nil
}

func isTransfer(t ledger.Type) bool {
	return t == ledger.TransferIn || t == ledger.TransferOut || t == ledger.Return
}
