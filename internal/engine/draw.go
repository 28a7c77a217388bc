package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func isShort(v *journal.Verdict) bool {
	return v.Problem != nil && v.Problem.Code == ledger.InsufficientFunds
}

// drawForShortShards decides again each debit that its home shard could not pay.
func (e *Engine) drawForShortShards(ctx context.Context, ops []ledger.Operation, commands []journal.Command, verdicts []journal.Verdict, durable bool) {
	var spent map[*split]int64
	for i := range verdicts {
		if !isShort(&verdicts[i]) || commands[i].Account == ops[i].Account {
			continue
		}
		d := draw{Engine: e, split: e.knownSplit(ops[i].Account), debit: commands[i], partial: ops[i].Partial, durable: durable}
		if left, known := spent[d.split]; known && left < d.least() {
			verdicts[i] = d.refusal(left)
			continue
		}
		if verdicts[i] = d.pay(ctx); isShort(&verdicts[i]) {
			if spent == nil {
				spent = map[*split]int64{}
			}
			spent[d.split] = *verdicts[i].Problem.Available
		}
	}
}

// draw is one debit's search for money in the other shards.
type draw struct {
	*Engine
	split            *split
	debit            journal.Command
	partial, durable bool
}

func (d *draw) least() int64 {
	if d.partial {
		return 1
	}
	return d.debit.Amount
}

func (d *draw) refusal(available int64) journal.Verdict {
	problem := ledger.Refuse(ledger.InsufficientFunds, "account %q has %d available, which is not enough", d.split.id, available).On(d.split.id)
	problem.Available = &available
	return journal.Verdict{Problem: problem}
}

func (d *draw) try(ctx context.Context, debit journal.Command) journal.Verdict {
	return d.submit(ctx, []journal.Command{debit}, d.durable)[0]
}

func (d *draw) pay(ctx context.Context) journal.Verdict {
	verdict, done := d.step(ctx, false)
	if done {
		return verdict
	}
	// One draw at a time, or two could take the same money from each other for ever.
	err := d.db.Exclusive(ctx, "shards/"+d.split.id, func() error {
		for !done && ctx.Err() == nil {
			verdict, done = d.step(ctx, true)
		}
		return nil
	})
	if err != nil || !done {
		return journal.Verdict{Problem: unavailable("money could not be drawn from the other shards of %q in time", d.split.id)}
	}
	return verdict
}

// step gives the debit its verdict if it can, and otherwise moves money if it may.
func (d *draw) step(ctx context.Context, mayMove bool) (verdict journal.Verdict, done bool) {
	t, err := d.total(ctx, d.split)
	if err != nil {
		return journal.Verdict{Problem: d.problemOf(err)}, true
	}
	if slices.ContainsFunc(t.shards, func(shard live) bool { return shard.State == nil }) {
		return journal.Verdict{Problem: ledger.NoAccount(d.split.id)}, true
	}
	home := t.shards[slices.Index(d.split.shards, d.debit.Account)]
	switch {
	case t.most < d.least():
		// The last of the money may have gone to this very key, sent twice.
		if verdict = d.try(ctx, d.debit); isShort(&verdict) {
			verdict = d.refusal(t.most)
		}
		return verdict, true
	case home.Balance >= d.debit.Amount:
		verdict = d.try(ctx, d.debit)
		return verdict, !isShort(&verdict)
	case d.partial && home.Balance >= t.most:
		verdict = d.try(ctx, changed(d.debit, func(args *journal.Args) { args.Partial = true }))
		return verdict, !isShort(&verdict)
	case !mayMove:
	case t.inFlight != 0:
		d.landStrayLoans(ctx)
	default:
		d.Run(ctx, d.loans(t.shards, home))
	}
	return verdict, false
}

// loans takes what is missing from the richest shards, and half of what the
// last of them has to spare, so that the next debits need no draw.
func (d *draw) loans(shards []live, home live) (loans []journal.Command) {
	slices.SortFunc(shards, func(a, b live) int { return cmp.Compare(b.Balance, a.Balance) })
	missing := d.debit.Amount - home.Balance
	for _, shard := range shards {
		if shard.ID == home.ID || shard.Balance <= 0 || missing <= 0 {
			continue
		}
		amount := min(shard.Balance, missing+(shard.Balance-missing)/2)
		missing -= amount
		loans = append(loans, journal.Command{
			Type: ledger.Transfer, Account: shard.ID, Key: "§loan/" + rand.Text(), Fingerprint: OwnFingerprint, Amount: amount,
			Args: &journal.Args{To: home.ID, Partial: true, Remote: true, Settings: home.Settings},
		})
	}
	return loans
}

// landStrayLoans finishes the moves of a draw that was cut short.
func (d *draw) landStrayLoans(ctx context.Context) {
	for _, shard := range d.split.shards {
		// A step that fails here shows in the next total, and is tried again.
		_ = d.laneOf(shard).syncer.Recover(ctx)
		flights, _ := d.db.OpenClaims(ctx, shard, journal.ClaimFlight, 0, "", ledger.MaxPage)
		_ = d.LandClaims(ctx, flights)
	}
}
