package engine

import (
	"encoding/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// commandFor turns a caller's operation into what the script takes.
func commandFor(op *ledger.Operation) journal.Command {
	command := journal.Command{Type: op.Type, Account: op.Account, Key: op.Key, Amount: op.Amount}
	args := journal.Args{To: op.To, Ref: op.Ref, Code: op.Code, Partial: op.Partial, Force: op.Force, Keep: op.KeepsHold()}
	if op.Partial {
		args.Requested = op.Amount
	}
	if op.Type == ledger.Hold {
		args.Lifetime = op.Lifetime().Milliseconds()
	}
	if len(op.Metadata) > 0 {
		args.Metadata = encode(op.Metadata)
	}
	command.Fingerprint = journal.Fingerprint(op)
	if args != (journal.Args{}) {
		command.Args = new(args)
	}
	return command
}

// encode writes JSON with sorted names, of values that always encode.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// OwnFingerprint goes with the service's own keys, which say all there is to say.
const OwnFingerprint = 1

// want adds the keys and claims that a command's rule may read.
func want(wanted *journal.Wanted, c *journal.Command) {
	wanted.Keys = append(wanted.Keys, journal.KeyID{Account: c.Account, Key: c.Key})
	if c.Args == nil {
		return
	}
	claim := func(account, kind, name string) {
		wanted.Claims = append(wanted.Claims, journal.ClaimID{Account: account, Kind: kind, Name: name})
	}
	switch c.Type {
	case ledger.Capture, ledger.Release, ledger.Expiry:
		claim(c.Account, journal.ClaimHold, c.Args.Ref)
	case journal.Settle:
		claim(c.Account, journal.ClaimFlight, c.Args.Ref)
	case ledger.Refund:
		claim(c.Account, journal.ClaimRefund, c.Args.Ref)
		fallthrough
	case ledger.Void:
		wanted.Keys = append(wanted.Keys, journal.KeyID{Account: c.Account, Key: c.Args.Ref})
	}
	if c.Args.Code != "" {
		claim(c.Account, journal.ClaimItem, c.Args.Code)
		if c.Args.To != "" && !c.Args.Remote {
			claim(c.Args.To, journal.ClaimItem, c.Args.Code)
		}
	}
}

// changed returns a copy of a command with other arguments. A lane may still
// be reading the first.
func changed(c journal.Command, change func(*journal.Args)) journal.Command {
	var args journal.Args
	if c.Args != nil {
		args = *c.Args
	}
	change(&args)
	c.Args = &args
	return c
}
