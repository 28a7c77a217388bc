package reads

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Summaries returns a page of the periods that overlap the query's range, and have begun. Each costs
// at most one probe of the index, because entries carry running totals.
func (r *Reader) Summaries(
	ctx context.Context, query ledger.HistoryQuery,
) (page ledger.Page[ledger.Summary], err error) {
	account, err := r.readSubject(ctx, query)
	if err != nil {
		return page, err
	}
	parts, err := r.readParts(ctx, account)
	if err != nil {
		return page, err
	}
	from, err := r.firstSummaryTime(ctx, account, query)
	if err != nil {
		return page, err
	}
	to := r.lastSummaryTime(parts, query)

	var bounds []int64
	for from.Before(to) && len(bounds) <= query.Limit {
		start, end := periodOf(query).Window(from, account.terms.Location())
		if bounds == nil {
			bounds = append(bounds, start.UnixMilli())
		}
		bounds = append(bounds, end.UnixMilli())
		from = end
	}
	if from.Before(to) {
		page.Next = new(bookmark(from.UnixMilli(), ""))
	}

	totals, err := r.totalParts(ctx, parts, bounds)
	if err != nil {
		return page, err
	}
	page.Data = make([]ledger.Summary, len(totals))
	for i, total := range totals {
		total.Start, _ = periodOf(query).Window(time.UnixMilli(bounds[i]), account.terms.Location())
		if total.overflow {
			return page, ledger.TooMuchMoved(query.Account, total.Start)
		}
		page.Data[i] = total.Summary
	}
	return page, nil
}

func periodOf(query ledger.HistoryQuery) ledger.Period { return cmp.Or(query.Period, ledger.Day) }

// firstSummaryTime returns a time in the first period of a page.
func (r *Reader) firstSummaryTime(ctx context.Context, account stored, query ledger.HistoryQuery) (time.Time, error) {
	resumeAt, _, err := parseBookmark(query.After)
	switch {
	case err != nil:
		return time.Time{}, err
	case resumeAt != 0:
		return time.UnixMilli(resumeAt), nil
	case !query.From.IsZero():
		return query.From, nil
	}

	life, err := r.readLifespan(ctx, account.State)
	if err != nil || life.createdAt >= life.keptFrom {
		return time.UnixMilli(life.createdAt), err
	}
	// The first period that is kept whole follows the last retired moment.
	_, from := periodOf(query).Window(time.UnixMilli(life.keptFrom-1), account.terms.Location())
	return from, nil
}

// lastSummaryTime returns the end of a query's range, which is no later than the present.
func (r *Reader) lastSummaryTime(parts []*journal.State, query ledger.HistoryQuery) time.Time {
	now := r.engine.Now().UnixMilli()
	for _, part := range parts {
		now = max(now, part.At)
	}
	end := time.UnixMilli(now + 1)
	if query.To.IsZero() || query.To.After(end) {
		return end
	}
	return query.To
}

// periodTotal is an account's figures over one period. It has no Start.
type periodTotal struct {
	ledger.Summary
	// overflow says that more moved than In or Out can hold. The other figures are right.
	overflow bool
}

// totalParts totals an account from each bound to the next. It is given the account's parts.
func (r *Reader) totalParts(ctx context.Context, parts []*journal.State, bounds []int64) ([]periodTotal, error) {
	switch {
	case len(bounds) == 0:
		return nil, nil
	case len(parts) > 1:
		return r.totalSplit(ctx, parts, bounds)
	}
	figures, err := r.figuresAtBounds(ctx, parts[0], bounds)
	if err != nil {
		return nil, err
	}
	totals := make([]periodTotal, len(bounds)-1)
	for i := range totals {
		totals[i] = totalBetween(figures[i], figures[i+1])
	}
	return totals, nil
}

// figuresAtBounds returns an account's figures before each of some times, which are in order.
func (r *Reader) figuresAtBounds(ctx context.Context, state *journal.State, bounds []int64) ([]*journal.Entry, error) {
	figures := make([]*journal.Entry, len(bounds))
	var last *journal.Entry
	for i := len(bounds) - 1; i >= 0; i-- {
		// Going backwards, the periods in which nothing happened need no probe.
		if last == nil || last.At >= bounds[i] {
			var err error
			last, err = r.figuresBefore(ctx, state, bounds[i])
			if err != nil {
				return nil, err
			}
		}
		figures[i] = last
	}
	return figures, nil
}

// maxHighWord bounds the high word of a period's total in, whose unit is 2^53. An int64 holds 1,024
// such units, and the low words and the balances add fewer than four.
const maxHighWord = 1<<10 - 4

func totalBetween(opening, closing *journal.Entry) periodTotal {
	total := periodTotal{Summary: ledger.Summary{
		Opening: opening.Balance,
		Closing: closing.Balance,
		Count:   closing.Version - opening.Version,
	}}
	highWord := closing.TotalInHigh - opening.TotalInHigh
	if highWord > maxHighWord {
		total.overflow = true
		return total
	}
	total.In = highWord<<53 + closing.TotalInLow - opening.TotalInLow
	total.Out = total.In - (closing.Balance - opening.Balance)
	return total
}

// add adds the total of another part of the same account.
func (t *periodTotal) add(part periodTotal) {
	if part.overflow || part.In > math.MaxInt64-t.In || part.Out > math.MaxInt64-t.Out {
		t.overflow = true
	} else {
		t.In += part.In
		t.Out += part.Out
	}
	t.Opening += part.Opening
	t.Closing += part.Closing
	t.Count += part.Count
}
