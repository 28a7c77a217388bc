package journal

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// The numbers were given by the first release, and are stored beside its keys.
func TestReleasedFingerprintsNeverChange(t *testing.T) {
	for _, pinned := range []struct {
		body string
		want uint64
	}{
		{`{"type":"debit","account":"a","key":"k","amount":5}`, 0xc5411df57407b5f5},
		{`{"type":"debit","amount":9007199254740991,"code":"a \"b\"","partial":true,"force":true,"metadata":{"z":"<é>\u2028","a":""}}`, 0xb07cfb01fe24eaed},
		{`{"type":"credit","amount":5,"metadata":{}}`, 0xe0300fd98cc8d865},
		{`{"type":"transfer","amount":5,"to":"b","code":"c"}`, 0x62e358a57422f3be},
		{`{"type":"hold","amount":5}`, 0x720471bf2e25e474},
		{`{"type":"hold","amount":5,"expires_in":"15m"}`, 0x720471bf2e25e474},
		{`{"type":"hold","amount":5,"expires_in":"15m0.0001s","partial":true}`, 0xbaf3355e3dc2a544},
		{`{"type":"capture","ref":"h"}`, 0xf118ebbd4ca2953d},
		{`{"type":"capture","ref":"h","final":true}`, 0xf118ebbd4ca2953d},
		{`{"type":"capture","ref":"h","amount":1,"final":false,"partial":true,"force":true,"metadata":{"a":"b"}}`, 0xc411b35fd55351b2},
		{`{"type":"release","ref":"h"}`, 0xbef0c6412d18cb79},
		{`{"type":"refund","ref":"d","amount":2}`, 0x2d0365d2299e762b},
		{`{"type":"void","ref":"d"}`, 0x30566c0ce5d78548},
	} {
		var op ledger.Operation
		if err := json.Unmarshal([]byte(pinned.body), &op); err != nil {
			t.Fatal(err)
		}
		if got := Fingerprint(&op); got != pinned.want {
			t.Errorf("%s: got %#x, want %#x", pinned.body, got, pinned.want)
		}
	}
}

func TestReleasedOpeningFingerprintsNeverChange(t *testing.T) {
	for _, pinned := range []struct {
		body             string
		opening, ceiling int64
		want             uint64
	}{
		{`{"id":"a"}`, 0, 0, 0x98656489351131f2},
		{`{"id":"a","opening_balance":-7,"scale":0,"caps":[],"metadata":{}}`, 0, 0, 0xb862ef1824366771},
		{`{"id":"a","kind":"suspense","currency":"EUR","status":"frozen","posting":{"to":"b","every":"90m"}}`, 0, 0, 0x183f3dab7a536eb3},
		{`{"id":"a~b","parent":"a","overdraft":5,"timezone":"Asia/Tokyo","rate_limit":3,"metadata":{"z":"<é>","a":""}}`, 0, 0, 0x3f87ff2b25249145},
		{`{"id":"a","caps":[{"period":"day","amount":9,"spent":4},{"period":"hour","amount":2,"paced":true}],"posting":{"to":"b","every":"24h","mode":"each"}}`, 0, 0, 0x9708d581f613b169},
		{`{"id":"a~b","parent":"a","kind":"unfunded"}`, 0, 0, 0x34550b973a237eb4},
		{`{"id":"a","shards":4}`, 100, 0, 0x1b9497bceaa0524d},
		{`{"id":"a","opening_balance":25}`, 0, 1000, 0xba8e906be2e4f38c},
	} {
		var account ledger.NewAccount
		if err := json.Unmarshal([]byte(pinned.body), &account); err != nil {
			t.Fatal(err)
		}
		terms := StoredTerms{Terms: account.Terms(), Opening: pinned.opening, Ceiling: pinned.ceiling}
		if got := EarlierOpeningFingerprint(account.OpeningBalance, terms); got != pinned.want {
			t.Errorf("%s: got %#x, want %#x", pinned.body, got, pinned.want)
		}
	}
}

func TestTheOpeningFingerprintOfFormat3NeverChanges(t *testing.T) {
	account := ledger.NewAccount{ID: "a~b", Parent: "a", Kind: ledger.Unfunded}
	if got := OpeningFingerprint(0, StoredTerms{Terms: account.Terms()}); got != 0x60c17066eda7577a {
		t.Errorf("got %#x", got)
	}
}

func TestAnyOtherFieldMakesAnOperationNotPlain(t *testing.T) {
	plain := ledger.Operation{
		Type:     ledger.Debit,
		Account:  "a",
		Key:      "k",
		Amount:   1,
		Metadata: ledger.Metadata{"a": "b"},
	}
	if !Plain(&plain) || len(appendFields(nil, &plain, 0)) > 0 {
		t.Error("a debit with only an amount and metadata is not plain")
	}
	samples := []any{"x", true, int64(time.Second), time.Unix(5, 0), []ledger.Leg{{To: "b", Amount: 1}}}
	samples = append(samples, ledger.AppliesTo{"model": {"large"}})
	for f := range operationFields.Each(operationFields.Named(operationFields.Names()...) &^ plainFields) {
		op := plain
		for _, sample := range samples {
			if reflect.TypeOf(sample).ConvertibleTo(f.Type) {
				operationFields.Put(&op, f, sample)
			}
		}
		if Plain(&op) || Fingerprint(&op) == Fingerprint(&plain) || len(appendFields(nil, &op, 0)) == 0 {
			t.Errorf("%s is overlooked", f.Name)
		}
	}
}

func TestAnAmountOfZeroDiffersFromNone(t *testing.T) {
	none := ledger.Operation{Type: ledger.Capture, Ref: "h", Final: new(false), ExpiresIn: ledger.Duration(time.Second)}
	zero := none
	zero.ZeroAmount = true
	if Fingerprint(&zero) == Fingerprint(&none) {
		t.Error("they have one fingerprint")
	}
	if got, want := string(
		appendFields(nil, &zero, 0),
	), `,"zero_amount":true,"ref":"h","final":false,"expires_in":1000`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADebitIsJudgedWithoutAllocating(t *testing.T) {
	op := &ledger.Operation{Type: ledger.Debit, Account: "a", Key: "k", Amount: 1}
	if n := testing.AllocsPerRun(100, func() { _, _, _ = op.Check(), Plain(op), Fingerprint(op) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
