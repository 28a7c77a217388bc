package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func pairs(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `,"k%d":"v"`, i)
	}
	return "{" + b.String()[1:] + "}"
}

// badFields are wrong in the same way singly and in a batch.
var badFields = []struct {
	t             ledger.Type
	fields, cause string
}{
	{ledger.Debit, `"amount":"5"`, `amount must be an integer of minor units from 1 to 9007199254740991, not "5"`},
	{ledger.Debit, `"amount":1.5`, "not 1.5"},
	{ledger.Debit, `"amount":1.0`, "not 1.0"},
	{ledger.Debit, `"amount":1e3`, "not 1e3"},
	{ledger.Debit, `"amount":1e30`, "not 1e30"},
	{ledger.Debit, `"amount":-5`, "not -5"},
	{ledger.Debit, `"amount":9007199254740992`, "not 9007199254740992"},
	{ledger.Debit, `"amount":18446744073709551617`, "not 18446744073709551617"},
	{ledger.Debit, `"amount":[1]`, "not [1]"},
	{ledger.Debit, `"force":true`, "amount is required"},
	{ledger.Refund, `"ref":"r","amount":0`, "not 0"},
	{ledger.Capture, `"ref":"r","amount":null`, "not null"},
	{ledger.Debit, `"amount":1,"amount":2`, `"amount" is given twice`},
	{ledger.Debit, `"amount":1,"\u0061mount":2`, `"amount" is given twice`},
	{ledger.Debit, `"amount":1,"AMOUNT":-5`, `"AMOUNT"; field names are in lower case`},
	{ledger.Debit, `"amount":1,"memo":{"a":[1]}`, `unknown field "memo"`},
	{ledger.Debit, `"amount":1,"partial":"yes"`, "partial must be true or false"},
	{ledger.Debit, `"amount":1,"code":""`, "code must not be empty"},
	{ledger.Credit, `"amount":1,"force":false`, `a credit does not take the field "force"`},
	{ledger.Release, `"ref":"r","amount":1`, `a release does not take the field "amount"`},
	{ledger.Capture, `"ref":"r","final":null`, "final must be true or false"},
	{ledger.Void, `"ref":7`, "ref must be a string"},
	{ledger.Void, `"ref":"a\u0000"`, "printable ASCII"},
	{ledger.Void, `"ref":"\ud800"`, "lone surrogate"},
	{ledger.Transfer, `"amount":1`, "to is required"},
	{ledger.Hold, `"amount":1,"expires_in":90`, "positive duration"},
	{ledger.Hold, `"amount":1,"expires_in":"0s"`, "positive duration"},
	{ledger.Debit, `"amount":1,"metadata":[]`, "metadata must be an object"},
	{ledger.Debit, `"amount":1,"metadata":{"n":1}`, `metadata "n" must be a string`},
	{ledger.Debit, `"amount":1,"metadata":{"n":null}`, `metadata "n" must be a string`},
	{ledger.Debit, `"amount":1,"metadata":{"n":"1","n":"2"}`, `"n" is given twice`},
	{ledger.Debit, `"amount":1,"metadata":{"n":"\u0000"}`, "NUL"},
	{ledger.Debit, `"amount":1,"metadata":{"n":"\udc00"}`, "lone surrogate"},
	{ledger.Debit, `"amount":1,"metadata":{"\ud800":""}`, "lone surrogate"},
	{ledger.Debit, "\"amount\":1,\"metadata\":{\"n\":\"\xff\"}", "invalid UTF-8"},
	{ledger.Debit, `"amount":1,"metadata":` + pairs(17), "more than 16 pairs"},
}

func TestABadFieldIsNamedAndReachesNoLedger(t *testing.T) {
	for _, bad := range badFields {
		t.Run(bad.cause, func(t *testing.T) {
			fake := newFake()
			w := do(New(fake, patient), "POST /v1/accounts/a/"+string(bad.t)+"s", "{"+bad.fields+"}", keyHeader, "k")
			wantProblem(t, w, ledger.InvalidRequest, bad.cause)
			if len(fake.applied) > 0 {
				t.Errorf("the ledger got %+v", fake.applied)
			}
		})
	}
}

func TestABadFieldSpoilsOnlyItsItemOfABatch(t *testing.T) {
	for _, bad := range badFields {
		t.Run(bad.cause, func(t *testing.T) {
			fake := newFake()
			w := do(New(fake, patient), "POST /v1/batch", fmt.Sprintf(`{"operations":[
				{"type":"debit","account":"a","key":"before","amount":1},
				{%s,"type":%q,"account":"a","key":"k"},
				{"type":"debit","account":"b","key":"after","amount":1}]}`, bad.fields, bad.t))
			wantStatus(t, w, http.StatusOK)
			got := decode[results](t, w.Body)
			if got.summary() != "before invalid_request after" || len(fake.applied) != 2 {
				t.Fatalf("got %s, and the ledger %d operations", got.summary(), len(fake.applied))
			}
			if detail := got.Results[1].Error.Detail; !strings.Contains(detail, bad.cause) {
				t.Errorf("the detail is %q", detail)
			}
		})
	}
}

func TestABadBodyIsRefusedWhole(t *testing.T) {
	const debit, item = "POST /v1/accounts/a/debits", `{"type":"debit","account":"a","key":"k","amount":1}`
	for _, bad := range []struct{ line, body, cause string }{
		{debit, "", "empty"},
		{debit, "amount=5", "not valid JSON"},
		{debit, `{"amount":1`, "ends too early"},
		{debit, `{"amount":1,}`, "not valid JSON"},
		{debit, `{"amount":01}`, "not valid JSON"},
		{debit, `{"amount":1}{"amount":2}`, "more data"},
		{debit, `[{"amount":1}]`, "must be a JSON object"},
		{debit, `null`, "must be a JSON object"},
		{debit, `{"amount":1,"account":"b"}`, "belongs in a batch"},
		{debit, `{"amount":1,"x":` + strings.Repeat("[", 20_000), "not valid JSON"},
		{"POST /v1/batch", `{}`, "operations is required"},
		{"POST /v1/batch", `[` + item + `]`, "must be a JSON object"},
		{"POST /v1/batch", `{"operations":null}`, "must be an array"},
		{"POST /v1/batch", `{"operations":[` + item + `,`, "ends too early"},
		{"POST /v1/batch", `{"operations":[` + item + `]} x`, "more data"},
		{"POST /v1/batch", `{"operations":[` + item + `],"operations":[]}`, "given twice"},
		{"POST /v1/batch", `{"operations":[` + item + `],"Atomic":true}`, `unknown field "Atomic"`},
		{"POST /v1/batch", `{"operations":[` + item + `],"atomic":"true"}`, "atomic must be true or false"},
		{"POST /v1/batch/accounts", `{}`, "accounts is required"},
		{"POST /v1/batch/accounts", `{"accounts":[{"id":"a"}],"atomic":true}`, "unknown field"},
		{"POST /v1/accounts", `null`, "must be a JSON object"},
		{"POST /v1/accounts", `{}`, "id is required"},
		{"POST /v1/accounts", `{"id":"a"} {}`, "not valid JSON"},
		{"POST /v1/accounts", `{"ID":"a"}`, "lower case"},
		{"POST /v1/accounts", `{"id":"a","id":"b"}`, `"id" is given twice`},
		{"POST /v1/accounts", `{"id":7}`, "id must be a string"},
		{"POST /v1/accounts", `{"id":"a","balance":5}`, `unknown field "balance"`},
		{"POST /v1/accounts", `{"id":"a","opening_balance":12.50}`, "opening_balance must be an integer"},
		{"POST /v1/accounts", `{"id":"a","opening_balance":"12"}`, "opening_balance must be an integer"},
		{"POST /v1/accounts", `{"id":"a","metadata":{"n":null}}`, `metadata "n" must be a string`},
		{"POST /v1/accounts", `{"id":"a","metadata":{"n":"\ud800"}}`, "surrogate"},
		{"POST /v1/accounts", `{"id":"a","caps":{}}`, "caps must be an array"},
		{"POST /v1/accounts", `{"id":"a","caps":[{"period":"day","limit":1}]}`, `"caps.0.limit"`},
		{"POST /v1/accounts", `{"id":"a","caps":[{},{},{},{},{},{}]}`, "caps has"},
		{"POST /v1/accounts", `{"id":"a","caps":[` + strings.Repeat("{},", 2000) + `{}]}`, "caps has too many items"},
		{
			"POST /v1/accounts", `{"id":"a","posting":{"to":"b","every":"daily"}}`,
			"posting.every must be a positive duration",
		},
		{"PATCH /v1/accounts/a", `{"balance":5}`, `"balance" is not a setting`},
		{"PATCH /v1/accounts/a", `{"overdraft":1,"overdraft":2}`, "given twice"},
		{"PATCH /v1/accounts/a", `{"overdraft":1e30}`, "overdraft must be an integer"},
		{"PATCH /v1/accounts/a", `null`, "must be a JSON object"},
	} {
		t.Run(bad.cause, func(t *testing.T) {
			fake := newFake()
			wantProblem(t, do(New(fake, patient), bad.line, bad.body, keyHeader, "k"), ledger.InvalidRequest, bad.cause)
			if len(fake.applied)+len(fake.created)+len(fake.changed) > 0 {
				t.Error("the ledger was called")
			}
		})
	}
}

func TestEveryFieldReachesTheLedger(t *testing.T) {
	want := []ledger.Operation{
		{
			Type: ledger.Debit, Account: "a", Key: `"1"\`, Amount: ledger.MaxAmount, Partial: true, Code: "c",
			Metadata: ledger.Metadata{"<é>": "😀\n", "": ""},
		},
		{Type: ledger.Transfer, Account: "b", Key: "2", Amount: 1, To: "a"},
		{Type: ledger.Hold, Account: "b", Key: "3", Amount: 1, ExpiresIn: ledger.Duration(90 * time.Second)},
		{Type: ledger.Capture, Account: "a", Key: "4", Ref: "3", Force: true, Final: new(false)},
	}
	body, err := json.MarshalIndent(map[string]any{"operations": want}, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	fake := newFake()
	server := New(fake, patient)
	wantStatus(t, do(server, "POST /v1/batch", byteOrderMark+string(body)+"\r\n"), http.StatusOK)
	// The next request reuses the buffer, which the operations must not point into.
	wantStatus(t, do(server, "POST /v1/batch", debits(4, false)), http.StatusOK)
	if got := fake.applied[:4]; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// Whatever the hand decoder accepts, encoding/json must read the same way.
func FuzzOperationAgreesWithEncodingJSON(f *testing.F) {
	f.Add(`"amount":1,"partial":true,"metadata":{"\ud83d\ude00":"\u00e9"}`)
	f.Add(`"amount":7,"code":"\u0041","metadata":null`)
	f.Add(`"amount":9007199254740991,"force":true,"occurred_at":"2030-01-01T00:00:00Z"`)
	for _, bad := range badFields {
		f.Add(bad.fields)
	}
	f.Fuzz(func(t *testing.T, fields string) {
		body := "{" + fields + "}"
		got := ledger.Operation{Type: ledger.Debit, Account: "a", Key: "k"}
		want := got
		if new(decoder).single(bytes.NewBufferString(body), &got) != nil {
			return
		}
		if err := json.Unmarshal([]byte(body), &want); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v (%v)", body, got, want, err)
		}
	})
}
