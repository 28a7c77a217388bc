package routing

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func isShort(v *journal.Verdict) bool {
	return v.Problem != nil && v.Problem.Code == ledger.InsufficientFunds
}

// borrowForShortShards decides again each debit that its home shard could not pay.
func (r *Router) borrowForShortShards(ctx context.Context, splits []*Split, commands []journal.Command, verdicts []journal.Verdict, durable bool) {
	left := map[*Split]int64{}
	for i, s := range splits {
		if s == nil || !isShort(&verdicts[i]) {
			continue
		}
		b := borrower{Router: r, split: s, debit: commands[i], partial: commands[i].Args != nil, durable: durable}
		if available, known := left[s]; known && available < b.least() {
			verdicts[i] = b.refusal(available)
		} else if verdicts[i] = b.pay(ctx); isShort(&verdicts[i]) {
			left[s] = *verdicts[i].Problem.Available
		}
	}
}

// borrower is one debit's search for money in the other shards.
type borrower struct {
	*Router
	split            *Split
	debit            journal.Command
	partial, durable bool
}

func (b *borrower) least() int64 {
	if b.partial {
		return 1
	}
	return b.debit.Amount
}

func (b *borrower) refusal(available int64) journal.Verdict {
	problem := ledger.Refuse(ledger.InsufficientFunds, "account %q has %d available, which is not enough", b.split.ID, available).On(b.split.ID)
	problem.Available = &available
	return journal.Verdict{Problem: problem}
}

func (b *borrower) try(ctx context.Context, debit journal.Command) journal.Verdict {
	return b.submit(ctx, []journal.Command{debit}, b.durable)[0]
}

func (b *borrower) pay(ctx context.Context) journal.Verdict {
	verdict, done := b.step(ctx, false)
	if done {
		return verdict
	}
	// One borrower at a time, or two could take the same money from each other for ever.
	err := b.Engine.DB.Exclusive(ctx, "shards/"+b.split.ID, func() error {
		for round := 0; !done && ctx.Err() == nil; round++ {
			// Two rounds are enough unless a store fails or others take the money. Neither is cured by haste.
			time.Sleep(time.Duration(min(max(0, round-2), 10)) * 5 * time.Millisecond)
			verdict, done = b.step(ctx, true)
		}
		return nil
	})
	if err != nil || !done {
		return journal.Verdict{Problem: engine.Unavailable("money could not be borrowed from the other shards of %q in time", b.split.ID)}
	}
	return verdict
}

// step gives the debit its verdict if it can, and otherwise moves money if it may.
func (b *borrower) step(ctx context.Context, mayMove bool) (verdict journal.Verdict, done bool) {
	t, err := b.Total(ctx, b.split)
	if err != nil {
		return journal.Verdict{Problem: b.Engine.ProblemOf(err)}, true
	}
	if !t.opened() {
		return journal.Verdict{Problem: ledger.NoAccount(b.split.ID)}, true
	}
	home := t.shards[slices.Index(b.split.Shards, b.debit.Account)]
	switch {
	case t.most < b.least():
		// The last of the money may have gone to this very key, sent twice.
		if verdict = b.try(ctx, b.debit); isShort(&verdict) {
			verdict = b.refusal(t.most)
		}
		return verdict, true
	case home.Balance >= b.debit.Amount:
		verdict = b.try(ctx, b.debit)
		return verdict, !isShort(&verdict)
	case b.partial && home.Balance >= t.most:
		verdict = b.try(ctx, b.debit.With(func(op *ledger.Operation) { op.Partial = true }))
		return verdict, !isShort(&verdict)
	case slices.ContainsFunc(t.shards, func(shard engine.Live) bool { return statusOf(shard) == ledger.Frozen }):
		// A freeze is on its way to the home shard, and a frozen one lends nothing.
		if verdict = b.try(ctx, b.debit); isShort(&verdict) {
			verdict.Problem = ledger.Refuse(ledger.AccountFrozen, "account %q is frozen", b.split.ID).On(b.split.ID)
		}
		return verdict, true
	case !mayMove:
	case t.inFlight != 0:
		b.landUnfinishedLoans(ctx)
	default:
		b.Run(ctx, b.loans(t.shards, home))
	}
	return verdict, false
}

// loans takes what is missing from the richest shards, and half of what the
// last of them has to spare, so that the next debits need no loan.
func (b *borrower) loans(shards []engine.Live, home engine.Live) (loans []journal.Command) {
	slices.SortFunc(shards, func(a, b engine.Live) int { return cmp.Compare(b.Balance, a.Balance) })
	missing := b.debit.Amount - home.Balance
	for _, shard := range shards {
		if shard.ID == home.ID || shard.Balance <= 0 || missing <= 0 {
			continue
		}
		amount := min(shard.Balance, missing+(shard.Balance-missing)/2)
		missing -= amount
		loan := journal.OwnCommand(ledger.Operation{Type: ledger.Transfer, Account: shard.ID, Key: "§loan/" + rand.Text(),
			Amount: amount, To: home.ID, Partial: true}, nil)
		loan.Remote, loan.Receiver = true, home.Settings
		loans = append(loans, loan)
	}
	return loans
}

// landUnfinishedLoans finishes the loans of a borrower that was cut short.
func (b *borrower) landUnfinishedLoans(ctx context.Context) {
	for _, shard := range b.split.Shards {
		// A step that fails here shows in the next total, and is tried again.
		_ = b.Engine.Of(shard).Sync(ctx)
		flights, _ := b.Engine.DB.OpenClaims(ctx, shard, journal.ClaimFlight, 0, "", ledger.MaxPage)
		_ = b.LandClaims(ctx, flights)
	}
}
