package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"strconv"

	"github.com/hotledger/hotledger/ledger"
)

// commandFor turns a caller's operation into what the script takes.
func commandFor(op *ledger.Operation) ledger.Command {
	command := ledger.Command{Type: op.Type, Account: op.Account, Key: op.Key, Amount: op.Amount}
	args := ledger.Args{To: op.To, Ref: op.Ref, Code: op.Code, Partial: op.Partial, Force: op.Force, Keep: op.KeepsHold()}
	if op.Partial {
		args.Requested = op.Amount
	}
	if op.Type == ledger.Hold {
		args.Lifetime = op.Lifetime().Milliseconds()
	}
	if len(op.Metadata) > 0 {
		args.Metadata = encode(op.Metadata)
	}
	command.Fingerprint = fingerprintOf(op, &args)
	if args != (ledger.Args{}) {
		command.Args = new(args)
	}
	return command
}

// encode writes JSON with sorted names, of values that always encode.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// fingerprintOf tells a repeated request from another one under the same key.
// Stored keys depend on it, so it never changes. Defaults are left out, so
// neither does a field that a later release adds change an old fingerprint.
func fingerprintOf(op *ledger.Operation, args *ledger.Args) uint64 {
	text := append(make([]byte, 0, 128), op.Type...)
	if op.Amount != 0 {
		text = strconv.AppendInt(append(text, "\namount="...), op.Amount, 10)
	}
	add := func(name, value string, set bool) {
		if set {
			text = append(append(append(append(text, '\n'), name...), '='), value...)
		}
	}
	add("to", op.To, op.To != "")
	add("ref", op.Ref, op.Ref != "")
	add("code", op.Code, op.Code != "")
	add("partial", "true", op.Partial)
	add("force", "true", op.Force)
	add("final", "false", args.Keep)
	add("expires_in", strconv.FormatInt(args.Lifetime, 10), op.Lifetime() != ledger.DefaultHold)
	add("metadata", args.Metadata, args.Metadata != "")
	return fingerprint(text)
}

// fingerprint is never zero, which marks a voided key.
func fingerprint(text []byte) uint64 {
	digest := sha256.Sum256(text)
	return max(1, binary.BigEndian.Uint64(digest[:]))
}

// OwnFingerprint goes with the service's own keys, which say all there is to say.
const OwnFingerprint = 1

// want adds the keys and claims that a command's rule may read.
func want(wanted *ledger.Wanted, c *ledger.Command) {
	wanted.Keys = append(wanted.Keys, ledger.KeyID{Account: c.Account, Key: c.Key})
	if c.Args == nil {
		return
	}
	claim := func(account, kind, name string) {
		wanted.Claims = append(wanted.Claims, ledger.ClaimID{Account: account, Kind: kind, Name: name})
	}
	switch c.Type {
	case ledger.Capture, ledger.Release, ledger.Expiry:
		claim(c.Account, ledger.ClaimHold, c.Args.Ref)
	case ledger.Settle:
		claim(c.Account, ledger.ClaimFlight, c.Args.Ref)
	case ledger.Refund:
		claim(c.Account, ledger.ClaimRefund, c.Args.Ref)
		fallthrough
	case ledger.Void:
		wanted.Keys = append(wanted.Keys, ledger.KeyID{Account: c.Account, Key: c.Args.Ref})
	}
	if c.Args.Code != "" {
		claim(c.Account, ledger.ClaimItem, c.Args.Code)
		if c.Args.To != "" && !c.Args.Remote {
			claim(c.Args.To, ledger.ClaimItem, c.Args.Code)
		}
	}
}

// changed returns a copy of a command with other arguments. A lane may still
// be reading the first.
func changed(c ledger.Command, change func(*ledger.Args)) ledger.Command {
	var args ledger.Args
	if c.Args != nil {
		args = *c.Args
	}
	change(&args)
	c.Args = &args
	return c
}
