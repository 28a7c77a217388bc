package routing

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// fill turns a verdict into what the caller sees.
func fill(outcome *ledger.Outcome, op *ledger.Operation, verdict *journal.Verdict) {
	switch {
	case verdict.Problem != nil:
		outcome.Problem = public(verdict.Problem)
		if verdict.Entry != nil && !verdict.Entry.Retired {
			outcome.Problem.Operation = &ledger.Result{}
			Reply(outcome.Problem.Operation, verdict, nil)
		}
	case verdict.Entry.Retired:
		outcome.Problem = Retired(verdict.Entry)
	default:
		Reply(&outcome.Result, verdict, op.Metadata)
		outcome.Result.Replayed = verdict.Replayed
	}
}

// Reply makes a result of a verdict's entry. A shard's entry is shown as its account's.
func Reply(result *ledger.Result, verdict *journal.Verdict, metadata ledger.Metadata) {
	entry := verdict.Entry
	entry.Reply(result, metadata)
	if verdict.Ending != nil {
		verdict.Ending.Amend(result)
	}
	if account, shard, ok := ledger.SplitShardID(entry.Account); ok {
		result.Account = account
		result.Shard = new(shard)
	}
}

// Retired is the answer for a key whose entry is no longer in the ledger.
func Retired(entry *journal.Entry) *ledger.Problem {
	problem := ledger.Refuse(ledger.AlreadyApplied,
		"key %q applied by version %d, and its entry has been retired", entry.Key, entry.Version)
	return public(problem.On(entry.Account))
}

// public returns a copy of a problem as a caller should see it. It names an account in place
// of its shard, and has no code that is only the service's.
func public(problem *ledger.Problem) *ledger.Problem {
	account, _, isShard := ledger.SplitShardID(problem.Account)
	switch problem.Code {
	case journal.Split:
		return notForSplit(account)
	case journal.ShortShard:
		return ledger.Refuse(ledger.InsufficientFunds, "the shard of %q that received the payment has too little; "+
			"outside an atomic batch, the refund could draw on the others", account).On(account)
	}
	named := problem.On(account)
	if isShard {
		named.Detail = strings.Replace(named.Detail, strconv.Quote(problem.Account), strconv.Quote(account), 1)
	}
	return named
}

// refuseAll gives so many commands the same refusal.
func refuseAll(problem *ledger.Problem, count int) []journal.Verdict {
	return slices.Repeat([]journal.Verdict{{Problem: problem}}, count)
}

func hasCode(problem *ledger.Problem, code ledger.Code) bool {
	return problem != nil && problem.Code == code
}
