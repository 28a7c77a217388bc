package reads

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// clockSlack is how far the clocks of partitions and instances may differ, for the books to balance at a cut-off.
const clockSlack = time.Second

// Balances returns a page of the caller's accounts, by id, with their figures over a period.
func (r *Reader) Balances(ctx context.Context, q ledger.BalancesQuery) (page ledger.BalancesPage, err error) {
	to, after, err := parseBookmark(q.After)
	if err != nil {
		return page, err
	}
	if q.After == "" {
		if to, err = r.cutOff(ctx, q.To); err != nil {
			return page, err
		}
	}
	times := [2]int64{min(to, max(0, milliseconds(q.From))), to}
	scope := access.From(ctx).Scope.Under(q.Prefix)
	var standings []persist.Standing
	for i := 0; i < len(scope) && len(standings) <= q.Limit; i++ {
		some, err := r.Engine.DB.Standings(ctx, idsAfter(scope[i], after), times, q.Limit+1-len(standings))
		if err != nil {
			return page, r.Engine.ProblemOf(err)
		}
		standings = append(standings, some...)
	}
	page.To, page.Data = time.UnixMilli(to).UTC(), make([]ledger.Balance, min(len(standings), q.Limit))
	parents := map[string]string{}
	for i, started := 0, time.Now(); i < len(page.Data); i++ {
		if page.Data[i], err = r.balance(ctx, &standings[i], times); err != nil {
			return page, err
		}
		if page.Data[i].Nested, err = r.reaches(ctx, page.Data[i].Parent, scope, parents); err != nil {
			return page, err
		}
		// Split accounts and retired months take queries of their own.
		if time.Since(started) > searchTime {
			page.Data = page.Data[:i+1]
		}
	}
	if n := len(page.Data); n < len(standings) {
		page.Next = new(bookmark(to, page.Data[n-1].Account))
	}
	if q.After == "" {
		if page.InFlight, err = r.inFlight(ctx, scope, times); err != nil {
			return page, r.Engine.ProblemOf(err)
		}
	}
	return page, nil
}

// reaches reports whether an account or any ancestor of it is in a scope. Ids need not
// nest as their accounts do, so a scope can skip a level. parents has those that were read.
func (r *Reader) reaches(ctx context.Context, id string, scope access.Scope, parents map[string]string) (bool, error) {
	for ; id != "" && !scope.Has(id); id = parents[id] {
		if _, read := parents[id]; !read {
			_, terms, err := r.stored(ctx, id)
			if err != nil {
				return false, err
			}
			parents[id] = terms.Parent
		}
	}
	return id != "", nil
}

// idsAfter is the part of a span that follows an id.
func idsAfter(span access.Span, after string) persist.IDs {
	// No character of an id is as low as "!".
	return persist.IDs{First: max(span.Prefix, after+"!"), Below: above(span)}
}

// cutOff returns the end of a period, once every entry before it is committed. Later pages then see the same books.
func (r *Reader) cutOff(ctx context.Context, asked time.Time) (int64, error) {
	to := r.Engine.Now().UnixMilli() + 1
	if !asked.IsZero() {
		to = min(to, milliseconds(asked))
	}
	select {
	case <-time.After(time.UnixMilli(to).Add(clockSlack).Sub(r.Engine.Now())):
	case <-ctx.Done():
	}
	cursors, err := r.Engine.DB.Cursors(ctx)
	if err != nil {
		return 0, r.Engine.ProblemOf(err)
	}
	failures := make([]error, r.Engine.Partitions)
	r.Engine.Each(func(p *engine.Partition) {
		if p.Index >= len(cursors) || cursors[p.Index].At < to {
			failures[p.Index] = p.Sync(ctx)
		}
	})
	if errors.Join(failures...) != nil {
		return 0, engine.Unavailable("not every partition is known to have committed its entries up to the end of the period")
	}
	return to, nil
}

func (r *Reader) balance(ctx context.Context, s *persist.Standing, times [2]int64) (b ledger.Balance, err error) {
	terms, err := s.Terms()
	if err != nil {
		return b, err
	}
	var sum ledger.Summary
	if terms.Shards > 0 {
		sum, err = r.wholeSummary(ctx, s, terms, times)
	} else {
		for i := 0; i < len(times) && err == nil; i++ {
			if s.CreatedAt >= times[i] {
				s.Before[i] = &journal.Entry{}
			} else if s.Before[i] == nil {
				s.Before[i], err = r.lastBefore(ctx, &s.State, times[i])
			}
		}
		if err == nil {
			sum, err = summarize(s.ID, time.UnixMilli(times[0]).UTC(), s.Before[0], s.Before[1])
		}
	}
	return ledger.Balance{Account: s.ID, Currency: terms.Currency, Scale: terms.Scale, Kind: terms.Kind, Parent: terms.Parent,
		Opening: sum.Opening, In: sum.In, Out: sum.Out, Closing: sum.Closing}, err
}

func (r *Reader) wholeSummary(ctx context.Context, s *persist.Standing, terms journal.StoredTerms, times [2]int64) (ledger.Summary, error) {
	parts, err := r.parts(ctx, &s.State, routing.SplitOf(s.ID, terms))
	if err != nil {
		return ledger.Summary{}, err
	}
	sums, err := r.wholeSummaries(ctx, parts, []time.Time{time.UnixMilli(times[0]).UTC(), time.UnixMilli(times[1]).UTC()})
	if err != nil {
		return ledger.Summary{}, err
	}
	return sums[0], nil
}

// inFlight totals what some accounts had sent before each of two times, less what had arrived or come back.
func (r *Reader) inFlight(ctx context.Context, senders access.Scope, times [2]int64) (all []ledger.InFlight, err error) {
	sums := map[persist.Money][2]int64{}
	for side, at := range times {
		found, err := r.Engine.DB.FlightsDuring(ctx, at-clockSlack.Milliseconds(), at+clockSlack.Milliseconds())
		if err != nil {
			return nil, err
		}
		// A flight goes by the key of its receiver's verdict.
		flights := map[journal.KeyID]persist.Flight{}
		for _, f := range found {
			if senders.Has(f.Account) {
				flights[journal.KeyID{Account: f.Receiver, Key: journal.AcceptKey(f.Account, f.Key)}] = f
			}
		}
		for keys := range slices.Chunk(slices.Collect(maps.Keys(flights)), ledger.MaxPage) {
			verdicts, err := r.Engine.DB.Named(ctx, keys)
			if err != nil {
				return nil, err
			}
			for _, key := range keys {
				sum := sums[flights[key].Money]
				sum[side] += aloft(flights[key], verdicts[key], at)
				sums[flights[key].Money] = sum
			}
		}
	}
	for money, sum := range sums {
		if sum != [2]int64{} {
			all = append(all, ledger.InFlight{Currency: money.Currency, Scale: money.Scale, Opening: sum[0], Closing: sum[1]})
		}
	}
	slices.SortFunc(all, func(a, b ledger.InFlight) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Scale, b.Scale))
	})
	return all, nil
}

// aloft is how much of a flight was in neither account's balance before a time. If
// the receiver's clock is behind, the money can be in both, and this is negative.
func aloft(f persist.Flight, verdict *journal.Entry, at int64) (amount int64) {
	landed := f.EndedAt
	if verdict != nil && verdict.Type != ledger.Rejection {
		landed = verdict.At
	}
	if f.SentAt < at {
		amount += f.Amount
	}
	if landed != 0 && landed < at {
		amount -= f.Amount
	}
	return amount
}
