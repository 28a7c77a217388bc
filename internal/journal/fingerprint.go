package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/hotledger/hotledger/ledger"
)

// Fingerprint tells a repeated request from another one under the same key.
// Stored keys depend on it, so it never changes. Defaults are left out, so
// neither does a field that a later release adds change an old fingerprint.
func Fingerprint(op *ledger.Operation) uint64 {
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
	add("final", "false", op.KeepsHold())
	add("expires_in", strconv.FormatInt(op.Lifetime().Milliseconds(), 10), op.Lifetime() != ledger.DefaultHold)
	if len(op.Metadata) > 0 {
		metadata, _ := json.Marshal(op.Metadata)
		add("metadata", string(metadata), true)
	}
	return digest(text)
}

// OpeningFingerprint is Fingerprint for the request that creates an account.
func OpeningFingerprint(balance int64, terms StoredTerms) uint64 {
	settings, _ := json.Marshal(terms)
	return digest(fmt.Appendf(nil, "%d\n%s", balance, settings))
}

// digest is never zero, which marks a voided key.
func digest(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return max(1, binary.BigEndian.Uint64(sum[:]))
}
