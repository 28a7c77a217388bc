package api

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/hotledger/hotledger/ledger"
)

// encoding writes ledger's types as encoding/json would, which their tags are
// meant for. Maps are sorted, so that a replay has the same bytes.
var encoding = json.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true),
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
)

// appendJSON appends a value and a newline.
func appendJSON(b []byte, value any) ([]byte, error) {
	buffer := bytes.NewBuffer(b)
	err := json.MarshalWrite(buffer, value, encoding)
	return append(buffer.Bytes(), '\n'), err
}

// resultSize is room for a typical result.
const resultSize = 224

// appendResult appends a result's JSON several times faster than reflection,
// and with no allocation.
func appendResult(b []byte, r *ledger.Result) []byte {
	b = appendText(b, `{"account":`, r.Account)
	b = appendText(b, `,"key":`, r.Key)
	b = appendText(b, `,"type":`, string(r.Type))
	b = appendInteger(b, `,"amount":`, r.Amount)
	if r.Delta != nil {
		b = appendInteger(b, `,"delta":`, *r.Delta)
	}
	b = appendUnlessZero(b, `,"requested":`, r.Requested)
	b = appendInteger(b, `,"balance":`, r.Balance)
	b = appendInteger(b, `,"held":`, r.Held)
	b = appendInteger(b, `,"available":`, r.Available)
	b = appendInteger(b, `,"version":`, r.Version)
	b = appendTime(b, `,"at":`, r.At)
	b = appendOptional(b, `,"to":`, r.To)
	if len(r.Legs) > 0 {
		b = appendLegs(b, r.Legs)
	}
	if len(r.Rejected) > 0 {
		b = appendRejected(b, r.Rejected)
	}
	b = appendOptional(b, `,"ref":`, r.Ref)
	b = appendOptional(b, `,"code":`, r.Code)
	if !r.ExpiresAt.IsZero() {
		b = appendTime(b, `,"expires_at":`, r.ExpiresAt)
	}
	if !r.StartsAt.IsZero() {
		b = appendTime(b, `,"starts_at":`, r.StartsAt)
	}
	if r.Reserved != nil {
		b = appendInteger(b, `,"reserved":`, *r.Reserved)
	}
	b = appendUnlessZero(b, `,"used":`, r.Used)
	if len(r.Grants) > 0 {
		b = appendGrants(b, r.Grants)
	}
	b = appendUnlessZero(b, `,"lapsed":`, r.Lapsed)
	b = appendUnlessZero(b, `,"lapsed_above":`, r.LapsedAbove)
	if !r.OccurredAt.IsZero() {
		b = appendTime(b, `,"occurred_at":`, r.OccurredAt)
	}
	if r.Shard != nil {
		b = appendInteger(b, `,"shard":`, int64(*r.Shard))
	}
	if len(r.Metadata) > 0 {
		b = appendMetadata(b, r.Metadata)
	}
	if r.Replayed {
		b = append(b, `,"replayed":true`...)
	}
	if r.Committed != nil {
		b = strconv.AppendBool(append(b, `,"committed":`...), *r.Committed)
	}
	return append(b, '}')
}

// appendProblem appends a problem's JSON. An empty account refuses as often as
// a full one pays, so this path is as hot as appendResult.
func appendProblem(b []byte, p *ledger.Problem) []byte {
	b = appendText(b, `{"title":`, p.Title)
	b = appendInteger(b, `,"status":`, int64(p.Status))
	b = appendText(b, `,"code":`, string(p.Code))
	b = appendText(b, `,"detail":`, p.Detail)
	b = appendOptional(b, `,"account":`, p.Account)
	if p.Available != nil {
		b = appendInteger(b, `,"available":`, *p.Available)
	}
	b = appendOptional(b, `,"period":`, string(p.Period))
	if p.Remaining != nil {
		b = appendInteger(b, `,"remaining":`, *p.Remaining)
	}
	if !p.RetryAt.IsZero() {
		b = appendTime(b, `,"retry_at":`, p.RetryAt)
	}
	if p.Index != nil {
		b = appendInteger(b, `,"index":`, int64(*p.Index))
	}
	if p.Operation != nil {
		b = appendResult(append(b, `,"operation":`...), p.Operation)
	}
	return append(b, '}')
}

func appendLegs(b []byte, legs []ledger.Leg) []byte {
	before := `,"legs":[{"to":`
	for _, leg := range legs {
		b = appendText(b, before, leg.To)
		b = appendInteger(b, `,"amount":`, leg.Amount)
		before = `},{"to":`
	}
	return append(b, "}]"...)
}

func appendRejected(b []byte, legs []ledger.RejectedLeg) []byte {
	before := `,"rejected":[{"to":`
	for _, leg := range legs {
		b = appendText(b, before, leg.To)
		b = appendInteger(b, `,"amount":`, leg.Amount)
		b = appendText(b, `,"code":`, string(leg.Code))
		before = `},{"to":`
	}
	return append(b, "}]"...)
}

func appendGrants(b []byte, parts []ledger.GrantPart) []byte {
	before := `,"grants":[{"grant":`
	for _, part := range parts {
		b = appendText(b, before, part.Grant)
		b = appendInteger(b, `,"amount":`, part.Amount)
		b = appendOptional(b, `,"account":`, part.Account)
		b = appendUnlessZero(b, `,"held":`, part.Held)
		b = appendUnlessZero(b, `,"carried":`, part.Carried)
		b = appendUnlessZero(b, `,"repaid":`, part.Repaid)
		before = `},{"grant":`
	}
	return append(b, "}]"...)
}

func appendUnlessZero(b []byte, before string, n int64) []byte {
	if n == 0 {
		return b
	}
	return appendInteger(b, before, n)
}

func appendMetadata(b []byte, m ledger.Metadata) []byte {
	before := `,"metadata":{`
	names := make([]string, 0, ledger.MaxMetadataPairs)
	for name := range m {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		b = appendText(b, before, name)
		b = appendText(b, ":", m[name])
		before = ","
	}
	return append(b, '}')
}

func appendText(b []byte, before, text string) []byte {
	// The only error says that invalid UTF-8 was replaced, which is what we want.
	b, _ = jsontext.AppendQuote(append(b, before...), text)
	return b
}

func appendOptional(b []byte, before, text string) []byte {
	if text == "" {
		return b
	}
	return appendText(b, before, text)
}

func appendInteger(b []byte, before string, n int64) []byte {
	return strconv.AppendInt(append(b, before...), n, 10)
}

func appendTime(b []byte, before string, t time.Time) []byte {
	b = append(b, before...)
	b = append(b, '"')
	b = t.UTC().AppendFormat(b, time.RFC3339Nano)
	return append(b, '"')
}
