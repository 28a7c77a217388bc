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

func isShort(verdict journal.Verdict) bool { return hasCode(verdict.Problem, ledger.InsufficientFunds) }

// retryShortDebits decides again each debit that its home shard could not pay.
func (r *Router) retryShortDebits(ctx context.Context, step *shardedStep, verdicts []journal.Verdict, ack ledger.Ack) {
	// left has the funds of each account that has refused a debit, so that it can refuse more at once.
	left := map[*Split]int64{}
	for i, split := range step.splits {
		if split == nil || !isShort(verdicts[i]) {
			continue
		}
		command := step.commands[i]
		debit := shortDebit{router: r, split: split, command: command, partial: command.Extra != nil, ack: ack}
		if available, known := left[split]; known && available < debit.least() {
			verdicts[i] = debit.refusal(available)
			continue
		}
		verdicts[i] = debit.decide(ctx)
		if isShort(verdicts[i]) {
			left[split] = *verdicts[i].Problem.Available
		}
	}
}

// shortDebit is a debit that needs more than its home shard has. A rebalance, which is a
// transfer from another shard, brings the rest.
type shortDebit struct {
	router  *Router
	split   *Split
	command journal.Command
	partial bool
	ack     ledger.Ack
}

// least is the smallest amount with which the debit succeeds.
func (d *shortDebit) least() int64 {
	if d.partial {
		return 1
	}
	return d.command.Amount
}

func (d *shortDebit) refusal(available int64) journal.Verdict {
	id := d.split.ID
	problem := ledger.Refuse(ledger.InsufficientFunds,
		"account %q has %d available, which is not enough", id, available)
	problem.Available = &available
	return journal.Verdict{Problem: problem.On(id)}
}

// decide rebalances until the debit is paid, or the whole account is found to be short.
func (d *shortDebit) decide(ctx context.Context) journal.Verdict {
	verdict, _ := d.attempt(ctx)
	if verdict != nil {
		return *verdict
	}
	// Only one debit rebalances at a time, or two could take the same money from each other for ever.
	err := d.router.Engine.DB.Exclusive(ctx, "shards/"+d.split.ID, func() error {
		for round := 0; ctx.Err() == nil; round++ {
			time.Sleep(pauseBefore(round))
			var total *Total
			verdict, total = d.attempt(ctx)
			if verdict != nil {
				break
			}
			if total != nil {
				d.rebalance(ctx, total)
			}
		}
		return nil
	})
	if err != nil || verdict == nil {
		problem := engine.Unavailable("money could not be moved between the shards of %q in time", d.split.ID)
		return journal.Verdict{Problem: problem}
	}
	return *verdict
}

// pauseBefore slows the later rounds down. Two are enough unless a store fails or other debits
// take the money, and haste helps with neither.
func pauseBefore(round int) time.Duration {
	return time.Duration(min(max(0, round-2), 10)) * 5 * time.Millisecond
}

// attempt returns the debit's verdict, or else the shards as they stand if a rebalance is needed.
// It returns neither if the home shard had the money, and another debit took it first.
func (d *shortDebit) attempt(ctx context.Context) (*journal.Verdict, *Total) {
	id := d.split.ID
	total, err := d.router.Total(ctx, d.split)
	if err != nil {
		return &journal.Verdict{Problem: d.router.Engine.ProblemOf(err)}, nil
	}
	if !total.allOpened() {
		return &journal.Verdict{Problem: ledger.NoAccount(id)}, nil
	}

	command, home := d.command, d.home(&total)
	// ifShort is the verdict if the shard is short. Even a debit that is sure to be refused goes to
	// the shard, since its key may have been sent twice and have applied meanwhile.
	var ifShort *journal.Verdict
	switch {
	case total.most < d.least():
		ifShort = new(d.refusal(total.most))
	case home.Balance >= command.Amount:
	case d.partial && home.Balance >= total.most:
		command = command.With(func(op *ledger.Operation) { op.Partial = true })
	case slices.ContainsFunc(total.shards, isFrozen):
		// A freeze is on its way to the home shard, and a frozen shard sends nothing.
		ifShort = &journal.Verdict{Problem: ledger.Refuse(ledger.AccountFrozen, "account %q is frozen", id).On(id)}
	default:
		return nil, &total
	}
	verdict := d.router.submitOne(ctx, command, d.ack)
	if isShort(verdict) {
		return ifShort, nil
	}
	return &verdict, nil
}

func (d *shortDebit) home(total *Total) engine.Live {
	return total.shards[slices.Index(d.split.Shards, d.command.Account)]
}

// rebalance moves money to the home shard. What fails here shows in the next total, and is tried again.
func (d *shortDebit) rebalance(ctx context.Context, total *Total) {
	if total.inTransit == 0 {
		d.router.Run(ctx, d.transfers(total))
		return
	}
	// An earlier rebalance was cut short, and its money may be all that is missing.
	for _, shard := range d.split.Shards {
		_ = d.router.Engine.Of(shard).Sync(ctx)
		inTransit, _ := d.router.Engine.DB.OpenClaims(ctx, shard, journal.ClaimTransit, 0, "", ledger.MaxPage)
		_ = d.router.FinishTransfers(ctx, inTransit)
	}
}

// transfers takes what is missing from the richest shards. It also takes half of what the last of
// them has to spare, so that the next debits need no rebalance.
func (d *shortDebit) transfers(total *Total) []journal.Command {
	home := d.home(total)
	richestFirst := slices.SortedFunc(slices.Values(total.shards), func(a, b engine.Live) int {
		return cmp.Compare(b.Balance, a.Balance)
	})
	var transfers []journal.Command
	missing := d.command.Amount - home.Balance
	for _, shard := range richestFirst {
		if shard.ID == home.ID || shard.Balance <= 0 || missing <= 0 {
			continue
		}
		amount := min(shard.Balance, missing+(shard.Balance-missing)/2)
		missing -= amount
		transfer := journal.OwnCommand(ledger.Operation{
			Type:    ledger.Transfer,
			Account: shard.ID,
			Key:     "§loan/" + rand.Text(),
			Amount:  amount,
			To:      home.ID,
			Partial: true,
		}, nil)
		transfer.Remote = []journal.Receiver{{ID: home.ID, State: home.State}}
		transfers = append(transfers, transfer)
	}
	return transfers
}
