package reads

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Money that goes to another partition leaves one balance before it reaches the other. A read of a
// past time finds such transfers among the open claims, and in the table flights once they have ended.

// transfer is one leg that was sent to another partition.
type transfer struct {
	journal.Transit
	amount, sentAt int64
	// endedAt is when the payer was told the receiver's verdict, or zero.
	endedAt int64
	money   history.Money
}

// mostClockDifference is how far the times of two partitions may differ, if each is a minute from the instance's.
const mostClockDifference = 2 * time.Minute

// transfersAround returns the transfers of some senders that were under way within a margin of a time.
func (r *Reader) transfersAround(
	ctx context.Context, senders history.IDs, at int64, margin time.Duration,
) ([]transfer, error) {
	from, to := at-margin.Milliseconds(), at+margin.Milliseconds()
	// The open and the slow ones are few, and may have a receiver whose time was far from their payer's.
	earliest, latest := at-mostClockDifference.Milliseconds(), at+mostClockDifference.Milliseconds()
	const money = ", a.currency, a.scale"
	open := r.db.From(ctx, "claims", "t.account, t.name, t.counterparty, t.amount, t.at, NULL"+money).
		Where("t.state = 'open' AND t.kind = 'flight' AND t.at < ?", r.db.At(latest))
	// One that was not slow ended soon after it was sent, so the search of those many stops early.
	ended := r.db.From(ctx, "flights", "t.account, t.name, t.receiver, t.amount, t.sent_at, t.ended_at"+money).
		Where("t.sent_at < ?", r.db.At(latest)).
		Where("(t.slow = 1 AND t.ended_at >= ? OR t.slow = 0 AND t.ended_at BETWEEN ? AND ?)",
			r.db.At(earliest), r.db.At(from), r.db.At(to+persist.SlowTransfer.Milliseconds()))

	// The order matters here, because a transfer that ends between the two queries is in the second.
	found := map[journal.Transit]transfer{}
	for _, query := range []*gorm.DB{open, ended} {
		query = query.Joins("JOIN accounts a ON a.id = t.account").
			Where("t.account >= ? AND t.account < ?", senders.First, senders.Below)
		transfers, err := persist.Collect(query, scanTransfer)
		if err != nil {
			return nil, err
		}
		for _, t := range transfers {
			found[t.Transit] = t
		}
	}
	return slices.Collect(maps.Values(found)), nil
}

func scanTransfer(row persist.Row, t *transfer) error {
	return row.Scan(&t.Payer, &t.Name, &t.Receiver, &t.amount,
		(*persist.Moment)(&t.sentAt), (*persist.Moment)(&t.endedAt), &t.money.Currency, &t.money.Scale)
}

// shardClockMargin is how far the times of two shards may differ. Writes are refused when a
// partition's clock is a minute from the instance's.
const shardClockMargin = time.Minute

// betweenShards returns how much of a split account's money was in none of its shards when they
// had some versions, which they had at a time. Going by the versions makes it agree with their
// balances, whatever their clocks said and whatever has been committed since.
func (r *Reader) betweenShards(
	ctx context.Context, account string, versions map[string]int64, at int64,
) (int64, error) {
	shards := history.IDsOf(access.Span{Prefix: account, Exact: true})
	rebalances, err := r.transfersAround(ctx, shards, at, shardClockMargin)
	if err != nil {
		return 0, err
	}

	rebalances = slices.DeleteFunc(
		rebalances,
		func(t transfer) bool { return !history.IsRebalance(t.Payer, t.Receiver) },
	)

	var moving int64
	for some := range slices.Chunk(rebalances, ledger.MaxPage) {
		var keys []journal.KeyID
		for _, t := range some {
			keys = append(keys, t.Key(), t.Verdict(), t.Settlement())
		}
		entries, err := r.db.Named(ctx, keys)
		if err != nil {
			return 0, err
		}
		// What a rebalance has taken from the shards so far, and not given back, is on its way.
		for _, entry := range entries {
			if entry.Version <= versions[entry.Account] {
				moving -= entry.Delta
			}
		}
	}
	return moving, nil
}

// inTransit totals what some accounts had sent and was still on its way, at the start of a period
// and at its end.
func (r *Reader) inTransit(ctx context.Context, senders access.Scope, p period) ([]ledger.InFlight, error) {
	opening, err := r.inTransitAt(ctx, senders, p.from)
	if err != nil {
		return nil, err
	}
	closing, err := r.inTransitAt(ctx, senders, p.to)
	if err != nil {
		return nil, err
	}

	either := maps.Clone(opening)
	maps.Copy(either, closing)
	var rows []ledger.InFlight
	for money := range either {
		if opening[money] != 0 || closing[money] != 0 {
			rows = append(rows, ledger.InFlight{
				Currency: money.Currency,
				Scale:    money.Scale,
				Opening:  opening[money],
				Closing:  closing[money],
			})
		}
	}
	slices.SortFunc(rows, func(a, b ledger.InFlight) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Scale, b.Scale))
	})
	return rows, nil
}

func (r *Reader) inTransitAt(ctx context.Context, senders access.Scope, at int64) (map[history.Money]int64, error) {
	transfers, err := r.transfersAround(ctx, history.IDsOf(access.Span{}), at, clockSlack)
	if err != nil {
		return nil, err
	}
	transfers = slices.DeleteFunc(transfers, func(t transfer) bool {
		// Money between two shards is in the balance of their account.
		return history.IsRebalance(t.Payer, t.Receiver) || !senders.Has(t.Payer)
	})

	sums := map[history.Money]int64{}
	for some := range slices.Chunk(transfers, ledger.MaxPage) {
		keys := make([]journal.KeyID, len(some))
		for i, t := range some {
			keys[i] = t.Verdict()
		}
		verdicts, err := r.db.Named(ctx, keys)
		if err != nil {
			return nil, err
		}
		for _, t := range some {
			sums[t.money] += t.inTransitBefore(at, verdicts[t.Verdict()])
		}
	}
	return sums, nil
}

// inTransitBefore is how much of the transfer was in neither account's balance before a time.
// If the receiver's clock is behind, the money can be in both, and this is negative.
func (t transfer) inTransitBefore(at int64, verdict *journal.Entry) (amount int64) {
	leftAt, landedAt := t.sentAt, t.endedAt
	isAccepted := verdict != nil && verdict.Type != ledger.Rejection
	switch {
	case t.Reverses() && !isAccepted:
		// The leg of a refund moves nothing until its receiver gives the money up.
		return 0
	case t.Reverses():
		leftAt = verdict.At
	case isAccepted:
		landedAt = verdict.At
	}
	if leftAt < at {
		amount += t.amount
	}
	if landedAt != 0 && landedAt < at {
		amount -= t.amount
	}
	return amount
}
