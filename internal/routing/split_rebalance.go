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

// No shard ever goes below zero, so that each can decide alone what it has the money for. A command that
// needs more than its shard has is decided again after a rebalance, which is a transfer from another shard.

// shortShard returns the shard that a verdict says has too little, or "".
func shortShard(verdict journal.Verdict) string {
	if !hasCode(verdict.Problem, ledger.InsufficientFunds) && !hasCode(verdict.Problem, journal.ShortShard) {
		return ""
	}
	_, _, isShard := ledger.SplitShardID(verdict.Problem.Account)
	if !isShard {
		return ""
	}
	return verdict.Problem.Account
}

// retryShort decides again each command for which a shard had too little.
func (r *Router) retryShort(
	ctx context.Context, commands []journal.Command, verdicts []journal.Verdict, ack ledger.Ack,
) {
	// left has the funds of each account that has been found short, so that it can refuse more at once.
	left := map[string]int64{}
	for i := range verdicts {
		// A refund may take from several split accounts, each of which can be short in its turn.
		for shortShard(verdicts[i]) != "" {
			short, problem := r.shortfallOf(ctx, commands[i], verdicts[i].Problem, ack)
			if problem != nil {
				verdicts[i] = journal.Verdict{Problem: problem}
				break
			}
			id := short.split.ID
			if available, known := left[id]; known && available < short.least() {
				verdicts[i] = short.refusal(available)
				break
			}
			verdicts[i] = short.decide(ctx)
			if refusal := verdicts[i].Problem; refusal != nil && refusal.Available != nil && refusal.Account == id {
				left[id] = *refusal.Available
			}
		}
	}
}

// shortfall is a command that takes more from a shard than that has: a debit or a transfer, the posting
// of the shard, or the refund of a payment that it received.
type shortfall struct {
	router *Router
	split  *Split
	shard  string
	// amount is what the command takes from the shard.
	amount  int64
	command journal.Command
	partial bool
	ack     ledger.Ack
}

func (r *Router) shortfallOf(
	ctx context.Context, command journal.Command, refusal *ledger.Problem, ack ledger.Ack,
) (*shortfall, *ledger.Problem) {
	id, _, _ := ledger.SplitShardID(refusal.Account)
	if err := r.learnSplit(ctx, id); err != nil {
		return nil, engine.Unavailable("the shards of account %q cannot be read", id)
	}
	short := &shortfall{router: r, split: r.knownSplit(id), shard: refusal.Account, command: command, ack: ack}
	if refusal.Code == journal.ShortShard {
		short.amount = *refusal.Remaining
	} else {
		short.amount = command.Total()
		short.partial = command.Extra != nil && command.Extra.Requested > 0
	}
	return short, nil
}

// least is the smallest amount with which the command succeeds.
func (s *shortfall) least() int64 {
	if s.partial {
		return 1
	}
	return s.amount
}

func (s *shortfall) refusal(available int64) journal.Verdict {
	id := s.split.ID
	problem := ledger.Refuse(ledger.InsufficientFunds,
		"account %q has %d available, which is not enough", id, available)
	if s.command.Force {
		problem.Detail += "; an account with shards cannot go below zero, even by force"
	}
	problem.Available = &available
	return journal.Verdict{Problem: problem.On(id)}
}

// decide rebalances until the shard has paid, or the whole account is found to be short.
func (s *shortfall) decide(ctx context.Context) journal.Verdict {
	verdict, _ := s.attempt(ctx)
	if verdict != nil {
		return *verdict
	}
	// Only one command rebalances at a time, or two could take the same money from each other for ever.
	err := s.router.Engine.DB.Exclusive(ctx, "shards/"+s.split.ID, func() error {
		for round := 0; ctx.Err() == nil; round++ {
			time.Sleep(pauseBefore(round))
			var total *Total
			verdict, total = s.attempt(ctx)
			if verdict != nil {
				break
			}
			if total != nil {
				s.rebalance(ctx, total)
			}
		}
		return nil
	})
	if err != nil || verdict == nil {
		problem := engine.Unavailable("money could not be moved between the shards of %q in time", s.split.ID)
		return journal.Verdict{Problem: problem}
	}
	return *verdict
}

// pauseBefore slows the later rounds down. Two are enough unless a store fails or other commands
// take the money, and haste helps with neither.
func pauseBefore(round int) time.Duration {
	return time.Duration(min(max(0, round-2), 10)) * 5 * time.Millisecond
}

// attempt returns the command's verdict, or else the shards as they stand if a rebalance is needed.
// It returns neither if the shard had the money, and another command took it first.
func (s *shortfall) attempt(ctx context.Context) (*journal.Verdict, *Total) {
	id := s.split.ID
	total, err := s.router.Total(ctx, s.split)
	if err != nil {
		return &journal.Verdict{Problem: s.router.Engine.ProblemOf(err)}, nil
	}
	if !total.allOpened() {
		return &journal.Verdict{Problem: ledger.NoAccount(id)}, nil
	}

	command, own := s.command, s.own(&total)
	// ifShort is the verdict if the shard is short. Even a command that is sure to be refused is sent
	// again, since its key may have been sent twice and have applied meanwhile.
	var ifShort *journal.Verdict
	switch {
	case total.most < s.least():
		ifShort = new(s.refusal(total.most))
	case own.Balance >= s.amount:
	case s.partial && own.Balance >= total.most:
		command = command.With(func(op *ledger.Operation) { op.Partial = true })
	case slices.ContainsFunc(total.shards, isFrozen):
		// A frozen shard sends nothing.
		ifShort = &journal.Verdict{Problem: ledger.Refuse(ledger.AccountFrozen, "account %q is frozen", id).On(id)}
	default:
		return nil, &total
	}
	verdict := s.router.run(ctx, []journal.Command{command}, s.ack)[0]
	if shortShard(verdict) == s.shard {
		return ifShort, nil
	}
	return &verdict, nil
}

// own is the shard that is short, as a total has read it.
func (s *shortfall) own(total *Total) engine.Live {
	return total.shards[slices.Index(s.split.Shards, s.shard)]
}

// rebalance moves money to the shard. What fails here shows in the next total, and is tried again.
func (s *shortfall) rebalance(ctx context.Context, total *Total) {
	if total.inTransit == 0 {
		s.router.run(ctx, s.transfers(total), ledger.AckDatabase)
		return
	}
	// An earlier rebalance was cut short, and its money may be all that is missing.
	for _, shard := range s.split.Shards {
		_ = s.router.Engine.Of(shard).Sync(ctx)
		inTransit, _ := s.router.Engine.DB.OpenClaims(ctx, shard, journal.ClaimTransit, 0, "", ledger.MaxPage)
		_ = s.router.FinishTransfers(ctx, inTransit)
	}
}

// transfers takes what is missing from the richest shards. It also takes half of what the last of
// them has to spare, so that the next commands need no rebalance.
func (s *shortfall) transfers(total *Total) []journal.Command {
	own := s.own(total)
	richestFirst := slices.SortedFunc(slices.Values(total.shards), func(a, b engine.Live) int {
		return cmp.Compare(b.Balance, a.Balance)
	})
	var transfers []journal.Command
	missing := s.amount - own.Balance
	for _, shard := range richestFirst {
		if shard.ID == own.ID || shard.Balance <= 0 || missing <= 0 {
			continue
		}
		amount := min(shard.Balance, missing+(shard.Balance-missing)/2)
		missing -= amount
		transfer := journal.OwnCommand(ledger.Operation{
			Type:    ledger.Transfer,
			Account: shard.ID,
			Key:     journal.RebalancePrefix + rand.Text(),
			Amount:  amount,
			To:      own.ID,
			Partial: true,
		}, nil)
		transfer.Remote = []journal.Receiver{{ID: own.ID, State: own.State}}
		transfers = append(transfers, transfer)
	}
	return transfers
}
