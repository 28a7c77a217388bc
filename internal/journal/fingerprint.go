package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"strconv"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var (
	operationFields = declared.Of[ledger.Operation]()
	termsFields     = declared.Of[StoredTerms]()

	namingFields = operationFields.Named("type", "account", "key")
	amountField  = operationFields.Named("amount")
	refField     = operationFields.Named("ref")
	plainFields  = namingFields | amountField | operationFields.Named("metadata")
)

// Plain reports whether an operation sets no field but its type, account, key,
// amount and metadata.
func Plain(op *ledger.Operation) bool {
	return operationFields.Given(op)&^plainFields == 0 && !op.ZeroAmount
}

// appendFields appends `,"name":value` for each field that keeps an operation from being Plain, apart
// from some. Times and durations are in milliseconds, and an amount of 0 that is meant is "zero_amount":true.
func appendFields(b []byte, op *ledger.Operation, apart declared.Set) []byte {
	fields := ^(plainFields | apart)
	if op.ZeroAmount && op.Amount == 0 {
		fields |= amountField
	}
	return operationFields.AppendForLua(b, op, fields)
}

// Fingerprint tells a repeated request from another one under the same key.
// Stored keys depend on it, so it never changes. Absent fields and defaults are
// left out, so that a field which a later release adds changes no old fingerprint.
func Fingerprint(op *ledger.Operation) uint64 {
	if len(op.Legs) > 0 {
		op = shortForm(op)
	}
	fields := operationFields.Fields
	if declaration := op.Type.Declaration(); declaration != nil {
		fields = declaration.Fields
	}
	given := operationFields.Given(op) &^ namingFields
	text := append(make([]byte, 0, 128), op.Type...)
	for _, f := range fields {
		if given&f.Bit == 0 {
			continue
		}
		value, _ := f.In(reflect.ValueOf(op).Elem())
		if f.IsDefault(value) {
			continue
		}
		text = append(text, '\n')
		text = append(text, f.Name...)
		text = append(text, '=')
		text = f.AppendPlain(text, value)
	}
	return digest(text)
}

// alwaysInOpening is what the fingerprints of format 1 hold even when it is zero
// or the default. Adding to it would change them.
var alwaysInOpening = []string{
	"currency",
	"scale",
	"kind",
	"status",
	"overdraft",
	"timezone",
	"caps.paced",
	"posting.mode",
}

// OpeningFingerprint is Fingerprint for the request that creates an account. It differs from
// EarlierOpeningFingerprint for the same terms, so that a fingerprint also says which defaults
// its request was read with.
func OpeningFingerprint(balance int64, terms StoredTerms) uint64 {
	return digest(append(openingText(balance, terms), "\n3"...))
}

// EarlierOpeningFingerprint is the fingerprint that formats 1 and 2 gave an opening.
func EarlierOpeningFingerprint(balance int64, terms StoredTerms) uint64 {
	text := openingText(balance, terms)
	if terms.Kind == ledger.Unfunded {
		text = bytes.Replace(text, []byte(`"kind":"unfunded"`), []byte(`"kind":"standard","unfunded":true`), 1)
	}
	return digest(text)
}

func openingText(balance int64, terms StoredTerms) []byte {
	text := append(strconv.AppendInt(make([]byte, 0, 256), balance, 10), '\n')
	return termsFields.AppendStated(text, &terms, alwaysInOpening)
}

// digest is never zero, which marks a voided key.
func digest(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return max(1, binary.BigEndian.Uint64(sum[:]))
}
