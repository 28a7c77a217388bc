package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// drawValue gives a value of a field, at or just past its bounds.
func drawValue(t *rapid.T, f *declared.Field) any {
	edge := rapid.SampledFrom([]int64{f.Min, f.Max, f.Min, f.Max, f.Min - 1, f.Max + 1, 0})
	switch f.Kind {
	case declared.Integer:
		return edge.Draw(t, f.Name)
	case declared.Duration:
		return time.Duration(max(1, edge.Draw(t, f.Name)))
	case declared.Boolean:
		return true
	case declared.Time:
		return time.Now().UTC().Round(0).AddDate(rapid.SampledFrom([]int{0, 0, 400}).Draw(t, f.Name), 0, 0)
	default:
		return rapid.SampledFrom(append([]string{"b", "c~d", `"\`, "é"}, f.Enum...)).Draw(t, f.Name)
	}
}

// The decoder must give any operation back as it was, and refuse just those that Check does.
func TestTheDecoderFollowsTheDeclaration(t *testing.T) {
	fake := newFake()
	server, accepted := New(fake, patient), 0
	rapid.Check(t, func(t *rapid.T) {
		op := ledger.Operation{Type: rapid.SampledFrom(ledger.OperationTypes).Draw(t, "type"), Account: "a", Key: "k"}
		declaration := op.Type.Declaration()
		for _, f := range declaration.Fields {
			chance := map[bool]int{true: 50, false: 2}[declaration.Taken&f.Bit != 0]
			if f.Bit&naming != 0 || f.Kind >= declared.List {
				continue
			}
			if f.Required || rapid.IntRange(0, 99).Draw(t, "has "+f.Name) >= 100-chance {
				operationFields.Put(&op, f, drawValue(t, f))
			}
		}
		fake.applied = nil
		w := do(server, "POST /v1/batch", `{"atomic":true,"operations":[`+string(op.AppendJSON(nil))+`]}`)
		problem := op.Check()
		agrees := (problem == nil) == (w.Code == http.StatusOK)
		if !agrees || problem == nil && !reflect.DeepEqual(fake.applied[0], op) {
			t.Fatalf("%s: Check says %v; the reply is %s, and the ledger got %+v",
				op.AppendJSON(nil), problem, w.Body, fake.applied)
		}
		accepted += len(fake.applied)
	})
	if accepted == 0 {
		t.Error("no operation was sound")
	}
}

// Any body gets a reply in JSON that blames the caller or succeeds, and only sound requests reach the ledger.
func FuzzBodies(f *testing.F) {
	fake := newFake()
	server := New(fake, patient)
	var lines []string
	for _, r := range server.routes() {
		if r.Method != get {
			lines = append(lines, r.Method+" "+strings.Replace(r.Path, "{id}", "a", 1))
		}
	}
	const account = `{"id":"a~b","parent":"a","scale":0,"caps":[{"period":"day","amount":1}],
		"posting":{"to":"c","every":"1h"},"metadata":{"a":"\u00e9"}}`
	for i := range lines {
		for _, body := range []string{
			account,
			`{"accounts":[` + account + `,null]}`,
			debits(2, true),
			`{"amount":1,"ref":"r"}`,
			`{"accounts":["a*"]}`,
			`{"caps":[null],"status":null}`,
			`{"ref":"h","used":0,"amount":0}`,
			`{"balance":-9007199254740991}`,
			`{"amount":1,"priority":0,"expires_at":"2030-01-01T00:00:00+23:59"}`,
			`{"allowance":{"amount":1,"every":"1.5s"},"schedule":{"hours":[{"days":["mon"],"to":"24:00"}]}}`,
		} {
			f.Add(uint8(i), body)
		}
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		fake.applied, fake.created = nil, nil
		line := lines[int(route)%len(lines)]
		w := do(server, line, body, keyHeader, "k")
		if w.Code >= http.StatusInternalServerError || !json.Valid(w.Body.Bytes()) {
			t.Fatalf("%s: got %d %s", line, w.Code, w.Body)
		}
		if w.Code < http.StatusBadRequest && !json.Valid([]byte(strings.TrimPrefix(body, byteOrderMark))) {
			t.Errorf("%s accepted what is not JSON", line)
		}
		for _, op := range fake.applied {
			if problem := op.Check(); problem != nil {
				t.Errorf("%s let through %+v: %v", line, op, problem)
			}
		}
		for _, account := range fake.created {
			if problem := account.Check(); problem != nil {
				t.Errorf("%s let through %+v: %v", line, account, problem)
			}
		}
	})
}
