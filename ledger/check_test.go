package ledger

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/declared"
)

func TestTagsAgreeWithTheConstants(t *testing.T) {
	for _, fields := range [][]*declared.Field{termsFields.Fields, newAccountFields.Fields, operationFields.Fields} {
		for _, f := range fields {
			limits := map[string]int64{
				"scale":      MaxScale,
				"shards":     MaxShards,
				"caps":       int64(len(CapPeriods)),
				"expires_in": int64(MaxHold),
				"amount":     MaxAmount,
			}
			if want, ok := limits[f.Name]; ok && f.Max != want {
				t.Errorf("%s: the tag says %d, the constant %d", f.Name, f.Max, want)
			}
		}
	}
}

// A caller's 0 would otherwise be dropped, and so pass for a bound of 1.
func TestEveryIntegerOfAnOperationTellsZeroFromAbsence(t *testing.T) {
	for _, f := range operationFields.Fields {
		var op Operation
		if f.Kind != declared.Integer {
			continue
		}
		operationFields.Put(&op, f, 0)
		if operationFields.Given(&op) != f.Bit {
			t.Errorf("%s must be a pointer", f.Name)
		}
	}
}

func TestAnAccountIsHeldToItsDeclaration(t *testing.T) {
	for body, cause := range map[string]string{
		`"scale":0,"shards":1,"caps":[{"period":"day","amount":1,"spent":-1}]`: "",
		`"shards":2,"status":"active","timezone":"UTC","metadata":{"a":"b"}`:   "",

		`"scale":10`:                             "scale must be an integer from 0 to 9, not 10",
		`"shards":-1`:                            "shards must be an integer from 1 to 64",
		`"shards":2,"rate_limit":1`:              "takes no other setting",
		`"currency":"eur"`:                       "A-Z 0-9 _",
		`"kind":"loan"`:                          `kind "loan" is not standard`,
		`"status":"open"`:                        "is not active, frozen or closed",
		`"timezone":"Mars/Base"`:                 "IANA zone",
		`"overdraft":-1`:                         "overdraft must be an integer of minor units from 0 to",
		`"opening_balance":-9007199254740992`:    "opening_balance must be",
		`"caps":[{"period":"day"}]`:              "caps: amount is required",
		`"caps":[{"period":"year","amount":1}]`:  `caps: period "year" is not`,
		`"caps":[{},{},{},{},{}]`:                "caps has 5 items; the limit is 4",
		`"posting":{"every":"1h"}`:               "posting: to is required",
		`"posting":{"to":"b","every":"24h0m1s"}`: "posting: every must be from 1s to 24h",
		`"metadata":{"a":"\u0000"}`:              "NUL",
	} {
		var account NewAccount
		if err := json.Unmarshal([]byte(`{"id":"a",`+body+"}"), &account); err != nil {
			t.Fatal(err)
		}
		problem := account.Check()
		if (problem == nil) != (cause == "") || problem != nil && !strings.Contains(problem.Detail, cause) {
			t.Errorf("%s: got %v, want %q", body, problem, cause)
		}
	}
}

func TestTimesPatternsAndListsOfWordsAreChecked(t *testing.T) {
	type hours struct {
		Days []string `json:"days" enum:"mon,tue" max:"2"`
		From string   `json:"from" pattern:"^\\d\\d:\\d\\d$"`
		Cap
	}
	for body, cause := range map[string]string{
		`"days":["mon","sun"]`: `days "sun" is not mon or tue`,
		`"from":"9"`:           `from "9" must match`,
	} {
		var v hours
		if err := json.Unmarshal([]byte("{"+body+"}"), &v); err != nil {
			t.Fatal(err)
		}
		problem := checkFields("", declared.Of[hours]().Fields, reflect.ValueOf(&v).Elem())
		if problem == nil || !strings.Contains(problem.Detail, cause) {
			t.Errorf("%s: got %v, want %q", body, problem, cause)
		}
	}
	if checkValue("at", &declared.Field{Kind: declared.Time}, reflect.ValueOf(latestTime.AddDate(1, 0, 0))) == nil {
		t.Error("a time past the last that the stores hold is accepted")
	}
}

func TestAppendJSONAgreesWithEncodingJSON(t *testing.T) {
	op := Operation{
		Type: Capture, Account: "a", Key: `"k"`, Amount: 3, Ref: "h",
		Final: new(false), ExpiresIn: 90e9, Metadata: Metadata{"b": "<", "a": "é"},
	}
	if want, _ := json.Marshal(op); string(op.AppendJSON(nil)) != string(want) {
		t.Errorf("got %s, want %s", op.AppendJSON(nil), want)
	}
}
