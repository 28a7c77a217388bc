package mend

import "testing"

func TestOnlyTimesFromTheFutureAreBroughtBack(t *testing.T) {
	const now = 600_500
	for stored, want := range map[string]string{
		``:                  ``,
		`{"periods":[1,2]}`: ``,
		`{"plan":{"from":60000,"minute":900000,"spent":700000}}`: `{"plan":{"from":60000,"minute":600000,"spent":700000}}`,
		`{"grants":[["g",900000]],"low":{"sent":900000}}`:        `{"grants":[["g",900000]],"low":{"sent":600000}}`,
	} {
		if got, err := mendMore(stored, now); got != want || err != nil {
			t.Errorf("%s became %s (%v), want %s", stored, got, err, want)
		}
	}
	if got, err := mendMore(`{"plan":7}`, now); err == nil {
		t.Errorf("a plan that cannot be read became %s", got)
	}
}
