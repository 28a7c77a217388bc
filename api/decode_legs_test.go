package api

import (
	"strings"
	"testing"
)

func TestBadLegsGetTheirCauseAndSpoilNoOtherItem(t *testing.T) {
	const leg = `{"to":"b","amount":1}`
	for legs, cause := range map[string]string{
		`null`:                               "legs must be a list",
		`{"to":"b","amount":1}`:              "legs must be a list",
		`[]`:                                 "legs must not be empty",
		`[null,` + leg + `]`:                 "each of legs must be an object",
		`[{"to":"b","amount":1.5}]`:          "legs: amount must be an integer",
		`[{"to":"b","amount":null}]`:         "legs: amount must be an integer",
		`[{"to":"b","amount":0}]`:            "legs: amount is required",
		`[{"to":["b"],"amount":1}]`:          "legs: to must be",
		`[{"to":"b#0","amount":1}]`:          "legs: to",
		`[{"amount":1}]`:                     "legs: to is required",
		`[{"to":"b","amount":1,"amount":2}]`: "legs.amount",
		`[{"fee":{"to":"b"},"amount":1}]`:    "legs.fee",

		"[" + strings.Repeat(leg+",", 1000) + leg + "]": "the limit is 16",
	} {
		fake := newFake()
		item := `{"type":"transfer","account":"a","key":"k","legs":`
		body := `{"operations":[` + item + legs + "}," + item + "[" + leg + "]}]}"
		reply := do(New(fake, patient), "POST /v1/batch", body).Body.String()
		if !strings.Contains(reply, cause) || len(fake.applied) != 1 {
			t.Errorf("%.60s: %d applied, and the reply lacks %q: %s", legs, len(fake.applied), cause, reply)
		}
	}
}
