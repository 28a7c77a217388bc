package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

// fill sets every field, so that one added to the type and not to its appender fails the test.
func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeOf(noon):
		v.Set(reflect.ValueOf(noon.Add(123e6)))
	case v.Kind() == reflect.String:
		v.SetString("a\"\\\n<é😀")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-ledger.MaxAmount)
	case v.CanFloat():
		v.SetFloat(1.5)
	case v.Type() == reflect.TypeFor[map[string]ledger.SettingChange]():
		v.Set(reflect.ValueOf(map[string]ledger.SettingChange{"metadata": {}}))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte("{}"))
	case v.Type() == reflect.TypeFor[ledger.AppliesTo]():
		v.Set(reflect.ValueOf(ledger.AppliesTo{"model": {"large"}}))
	case v.Kind() == reflect.Map:
		v.Set(reflect.ValueOf(ledger.Metadata{"z": "\t", "a": "", `"`: "é"}))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	default:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

// variations gives the zero value, a full one, and one for each field alone.
func variations[T any]() []*T {
	all := []*T{new(T), new(T)}
	fill(reflect.ValueOf(all[1]).Elem())
	for i := range reflect.TypeFor[T]().NumField() {
		one := new(T)
		fill(reflect.ValueOf(one).Elem().Field(i))
		all = append(all, one)
	}
	return all
}

func wantJSON(t *testing.T, got []byte, value any) {
	t.Helper()
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(bytes.TrimSpace(got), bytes.TrimSpace(want.Bytes())) {
		t.Errorf("got  %s\nwant %s", got, &want)
	}
}

func TestAppendedJSONIsThatOfTheStruct(t *testing.T) {
	for _, result := range append(variations[ledger.Result](), &ledger.Result{Shard: new(0), Committed: new(false)}) {
		wantJSON(t, appendResult(nil, result), result)
	}
	zeroFigures := &ledger.Problem{Available: new(int64(0)), Index: new(0)}
	for _, problem := range append(variations[ledger.Problem](), zeroFigures) {
		wantJSON(t, appendProblem(nil, problem), problem)
	}
}

func TestZeroIsLeftOutOnlyWhereTheTagsSay(t *testing.T) {
	account := ledger.Account{ID: "a"}
	account.LowAvailable = &ledger.LowAvailable{}
	account.Metadata = ledger.Metadata{"b": "", "a": "", "c": ""}
	got, err := appendJSON(nil, account)
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, got, account)
}
