package cache

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// refusal is what the script says of a command that wrote nothing; see lua/refuse.lua.
type refusal struct {
	code    ledger.Code
	account string
	figure  int64
	retryAt int64
	note    string
}

// refusalSize is how many values of a reply one refusal takes.
const refusalSize = 5

// These codes are the script's own.
const (
	// known says that the command's key has been used.
	known ledger.Code = "known"
	// unproven says that the key cannot be shown to be new while the database is away.
	unproven ledger.Code = "unproven"
	// damaged says that a rule has failed on what is stored.
	damaged ledger.Code = "damaged"
)

func decodeRefusal(values []any) refusal {
	return refusal{
		code:    ledger.Code(text(values[0])),
		account: text(values[1]),
		figure:  number(values[2]),
		retryAt: number(values[3]),
		note:    text(values[4]),
	}
}

// Repeat gives the verdict on a command whose key stands for an entry already.
func Repeat(command *journal.Command, entry *journal.Entry) journal.Verdict {
	switch {
	case entry.Fingerprint == journal.Voided:
		return journal.Verdict{Problem: refusal{code: ledger.KeyVoided, account: command.Account}.problem(command)}
	case !command.Repeats(entry):
		return journal.Verdict{Problem: refusal{code: ledger.KeyReused, account: command.Account}.problem(command)}
	default:
		return journal.Verdict{Entry: entry, Replayed: true}
	}
}

// problem is the refusal as the caller sees it.
func (r refusal) problem(command *journal.Command) *ledger.Problem {
	switch r.code {
	case journal.Backlogged:
		return ledger.Refuse(ledger.Unavailable, "too many operations are waiting for the database (--max-backlog)")
	case unproven:
		return ledger.Refuse(
			ledger.Unavailable,
			"the database is unavailable, and without it key %q cannot be proved new; "+
				"only a fresh UUIDv7 or ULID can",
			command.Key,
		)
	case damaged:
		return ledger.Refuse(ledger.Unavailable,
			"what is stored of account %q cannot be used (%s); run hotledger reconcile", r.account, r.note)
	}
	problem := ledger.Refuse(r.code, "%s", r.explain(command))
	problem.Account = r.account
	problem.RetryAt = journal.Time(r.retryAt)
	switch r.code {
	case ledger.InsufficientFunds:
		problem.Available = &r.figure
	case ledger.CapExceeded:
		problem.Period = ledger.Period(r.note)
		problem.Remaining = &r.figure
	case ledger.ExceedsRemaining, journal.ShortShard:
		problem.Remaining = &r.figure
	}
	return problem
}

// explain words a refusal for people.
func (r refusal) explain(command *journal.Command) string {
	account, figure, note := r.account, r.figure, r.note
	switch r.code {
	case ledger.TooLarge:
		return "the atomic batch touches too many grants and levels to be decided in one step; send it in smaller batches"
	case ledger.InsufficientFunds:
		if note == "restricted" {
			const text = "account %q has %d available for this %s, which is not enough; " +
				"the rest is in grants whose applies_to asks for other metadata"
			return fmt.Sprintf(text, account, figure, command.Type)
		}
		if note != "" {
			return fmt.Sprintf(
				"account %q has %d of plain money available, and this %s cannot take its grants",
				account,
				figure,
				command.Type,
			)
		}
		return fmt.Sprintf("account %q has %d available, which is not enough", account, figure)
	case ledger.PeriodLocked:
		return fmt.Sprintf("the ledger is locked before %s; give a later occurred_at, or none",
			journal.Time(figure).Format(time.RFC3339Nano))
	case ledger.Forbidden:
		if note != "" {
			return fmt.Sprintf("the receiver %q is outside the scope of this API key", account)
		}
		return fmt.Sprintf("%q paid others, so its refund needs an API key that may send transfers", command.Ref)
	case ledger.OutsideSchedule:
		return fmt.Sprintf("account %q is outside its schedule", account)
	case ledger.SettingsChanged:
		return fmt.Sprintf("the settings of account %q were changed at version %d; read them again", account, figure)
	case ledger.TooManyGrants:
		if command.Type != ledger.Credit {
			return fmt.Sprintf("this %s would bring back used-up grants, and account %q may have only %d live ones; "+
				"send it again once it has fewer", command.Type, account, figure)
		}
		return fmt.Sprintf("account %q has %d live grants, which is the limit", account, figure)
	case ledger.CapExceeded:
		if ledger.Period(note) == ledger.Paced {
			return fmt.Sprintf(
				"the paced schedule of account %q allows %d more for now, which is not enough",
				account,
				figure,
			)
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
		return fmt.Sprintf(
			"account %q has a balance, a grant, an open hold, item or transfer, or unposted money",
			account,
		)
	case ledger.OperationNotFound:
		if note == "allowance" {
			return fmt.Sprintf("%q is not a grant of the running period of account %q", command.Ref, account)
		}
		wanted := map[ledger.Type]string{ledger.Refund: "debit, capture, renewal or transfer", ledger.Revocation: "credit"}[command.Type]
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
		if command.Type == ledger.Revocation && command.Amount == 0 {
			return fmt.Sprintf("%q has already been revoked", command.Ref)
		}
		if note != "" {
			return fmt.Sprintf("only %d is left of the leg of %q to %q", figure, command.Ref, note)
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
