package cache

import (
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// parseVerdict reads what the script says of a command that wrote nothing:
// code, account, figure, retry_at, note.
func parseVerdict(command *journal.Command, said string) (verdict journal.Verdict, err error) {
	c := columns{rest: said}
	code, account, figure, retryAt := ledger.Code(c.text()), c.text(), c.number(), c.number()
	if code == "replay" {
		verdict = journal.Verdict{Line: &journal.Line{}, Replayed: true}
		return verdict, parseLine(verdict.Line, command.Account+"\t"+command.Key, c.rest)
	}
	verdict.Problem = ledger.Refuse(code, "%s", explain(command, code, account, figure, c.rest))
	verdict.Problem.Account, verdict.Problem.RetryAt = account, journal.Time(retryAt)
	switch code {
	case ledger.InsufficientFunds:
		verdict.Problem.Available = &figure
	case ledger.CapExceeded:
		verdict.Problem.Period, verdict.Problem.Remaining = ledger.Period(c.rest), &figure
	case ledger.ExceedsRemaining:
		verdict.Problem.Remaining = &figure
	case ledger.AlreadyApplied:
		verdict.Line = &journal.Line{}
		err = parseLine(verdict.Line, command.Account+"\t"+command.Args.Ref, c.rest)
	case journal.Backlogged:
		verdict.Problem = ledger.Refuse(ledger.Unavailable, "too many operations are waiting for the database (--max-backlog)")
	}
	return verdict, err
}

// explain words a refusal for people.
func explain(command *journal.Command, code ledger.Code, account string, figure int64, note string) string {
	args := command.Args
	if args == nil {
		args = &journal.Args{}
	}
	switch code {
	case ledger.InsufficientFunds:
		return fmt.Sprintf("account %q has %d available, which is not enough", account, figure)
	case ledger.CapExceeded:
		return fmt.Sprintf("the %s cap of account %q has %d left, which is not enough", note, account, figure)
	case ledger.RateLimited:
		return fmt.Sprintf("account %q is limited to %d spending operations a second", account, figure)
	case ledger.AccountNotFound:
		return ledger.NoAccount(account).Detail
	case ledger.AccountFrozen:
		return fmt.Sprintf("account %q is frozen", account)
	case ledger.AccountClosed:
		return fmt.Sprintf("account %q is closed", account)
	case ledger.AccountNotEmpty:
		return fmt.Sprintf("account %q has a balance, an open hold, item or transfer, or money not yet posted", account)
	case ledger.OperationNotFound:
		if command.Type == ledger.Refund {
			return fmt.Sprintf("account %q has no debit or capture with the key %q", account, args.Ref)
		}
		return fmt.Sprintf("account %q has no hold with the key %q", account, args.Ref)
	case ledger.CodeNotFound:
		return fmt.Sprintf("register %q has no item with the code %q", account, args.Code)
	case ledger.CodeInUse:
		return fmt.Sprintf("register %q has already used the code %q", account, args.Code)
	case ledger.HoldClosed:
		return fmt.Sprintf("hold %q was released or finally captured", args.Ref)
	case ledger.ExceedsRemaining:
		return fmt.Sprintf("only %d is left of %q", figure, args.Ref+args.Code)
	case ledger.CurrencyMismatch:
		return fmt.Sprintf("accounts %q and %q differ in currency or scale", command.Account, account)
	case ledger.BalanceOverflow:
		return fmt.Sprintf("the figures of account %q would leave the range that it can hold", account)
	case ledger.KeyVoided:
		return fmt.Sprintf("key %q was voided, and can never apply", command.Key)
	case ledger.AlreadyApplied:
		return fmt.Sprintf("key %q has already applied", args.Ref)
	case ledger.KeyReused:
		if note != "" {
			return "an atomic batch must have only new keys, each once, or only keys that have applied"
		}
		return fmt.Sprintf("key %q was used for another request", command.Key)
	case ledger.Unavailable:
		return fmt.Sprintf("the database is unavailable, and Redis lacks what this operation on %q needs", account)
	default:
		return note
	}
}
