package cache

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// parseVerdict reads what the script says of a command that wrote nothing:
// code, account, figure, retry_at, note.
func parseVerdict(command *journal.Command, said string, pointers *journal.Pointers) (verdict journal.Verdict, err error) {
	parts := strings.SplitN(said, "\t", 5)
	if len(parts) < 5 {
		return verdict, fmt.Errorf("the verdict %.100q is unreadable", said)
	}
	code, account, note := ledger.Code(parts[0]), parts[1], parts[4]
	if code == "known" {
		entry, err := pointers.Entry(command.ID(), note)
		if err != nil {
			return verdict, err
		}
		return Repeat(command, entry), nil
	}
	figure, _ := strconv.ParseInt(parts[2], 10, 64)
	retryAt, _ := strconv.ParseInt(parts[3], 10, 64)
	verdict.Problem = refusal(command, code, account, figure, note)
	verdict.Problem.RetryAt = journal.Time(retryAt)
	if code == ledger.AlreadyApplied {
		verdict.Entry, err = pointers.Entry(journal.KeyID{Account: command.Account, Key: command.Ref}, note)
	}
	return verdict, err
}

// Repeat gives the verdict on a command whose key stands for an entry already.
func Repeat(command *journal.Command, entry *journal.Entry) journal.Verdict {
	switch {
	case entry.Fingerprint == journal.Voided:
		return journal.Verdict{Problem: refusal(command, ledger.KeyVoided, command.Account, 0, "")}
	case !command.Repeats(entry):
		return journal.Verdict{Problem: refusal(command, ledger.KeyReused, command.Account, 0, "")}
	default:
		return journal.Verdict{Entry: entry, Replayed: true}
	}
}

func refusal(command *journal.Command, code ledger.Code, account string, figure int64, note string) *ledger.Problem {
	switch code {
	case journal.Backlogged:
		return ledger.Refuse(ledger.Unavailable, "too many operations are waiting for the database (--max-backlog)")
	case "damaged":
		return ledger.Refuse(ledger.Unavailable, "what is stored of account %q cannot be used (%s); run hotledger reconcile", account, note)
	}
	problem := ledger.Refuse(code, "%s", explain(command, code, account, figure, note))
	switch problem.Account = account; code {
	case ledger.InsufficientFunds:
		problem.Available = &figure
	case ledger.CapExceeded:
		problem.Period, problem.Remaining = ledger.Period(note), &figure
	case ledger.ExceedsRemaining:
		problem.Remaining = &figure
	}
	return problem
}

// explain words a refusal for people.
func explain(command *journal.Command, code ledger.Code, account string, figure int64, note string) string {
	switch code {
	case ledger.InsufficientFunds:
		if note != "" {
			return fmt.Sprintf("account %q has %d of plain money available, and this %s cannot take its grants", account, figure, command.Type)
		}
		return fmt.Sprintf("account %q has %d available, which is not enough", account, figure)
	case ledger.OutsideSchedule:
		return fmt.Sprintf("account %q is outside its schedule", account)
	case ledger.SettingsChanged:
		return fmt.Sprintf("the settings of account %q were changed at version %d; read them again", account, figure)
	case ledger.TooManyGrants:
		return fmt.Sprintf("account %q has %d live grants, which is the limit", account, figure)
	case ledger.CapExceeded:
		if ledger.Period(note) == ledger.Paced {
			return fmt.Sprintf("the paced schedule of account %q allows %d more for now, which is not enough", account, figure)
		}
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
		wanted := map[ledger.Type]string{ledger.Refund: "debit, capture or renewal", ledger.Revocation: "credit"}[command.Type]
		return fmt.Sprintf("account %q has no %s with the key %q", account, cmp.Or(wanted, "hold"), command.Ref)
	case ledger.CodeNotFound:
		return fmt.Sprintf("register %q has no item with the code %q", account, command.Code)
	case ledger.CodeInUse:
		return fmt.Sprintf("register %q has already used the code %q", account, command.Code)
	case ledger.HoldClosed:
		if note != "" {
			return fmt.Sprintf("hold %q has expired; a renewal with amount 0 can still close it", command.Ref)
		}
		return fmt.Sprintf("hold %q was released, closed or finally captured", command.Ref)
	case ledger.ExceedsRemaining:
		if command.Type == ledger.Revocation {
			return fmt.Sprintf("credit %q has already been revoked", command.Ref)
		}
		return fmt.Sprintf("only %d is left of %q", figure, command.Ref+command.Code)
	case ledger.CurrencyMismatch:
		return fmt.Sprintf("accounts %q and %q differ in currency or scale", command.Account, account)
	case ledger.BalanceOverflow:
		return fmt.Sprintf("the figures of account %q would leave the range that it can hold", account)
	case ledger.KeyVoided:
		return fmt.Sprintf("key %q was voided, and can never apply", command.Key)
	case ledger.AlreadyApplied:
		return fmt.Sprintf("key %q has already applied", command.Ref)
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
