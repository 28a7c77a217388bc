package mend

import (
	"reflect"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func TestOnlyTimesFromTheFutureAreBroughtBack(t *testing.T) {
	const now = 600_500
	grants := []journal.Grant{{Grant: "g", ExpiresAt: 900_000}}
	counters := journal.Counters{ChangesAt: 900_000, Grants: grants, Rare: journal.Rare{
		Periods: map[ledger.Period][2]int64{ledger.Day: {1, 2}},
		Plan:    &journal.Plan{From: 60_000, Minute: 900_000, Spent: 700_000},
		CapPlan: &journal.Plan{From: 900_000, Minute: 900_000},
		Low:     &journal.Low{Sent: 900_000},
	}}
	want := journal.Counters{Grants: []journal.Grant{{Grant: "g", ExpiresAt: 900_000}}, Rare: journal.Rare{
		Plan:    &journal.Plan{From: 60_000, Minute: 600_000, Spent: 700_000},
		CapPlan: &journal.Plan{From: 600_000, Minute: 600_000},
		Low:     &journal.Low{Sent: 600_000},
	}}
	bringTimesBack(&counters, now)
	if !reflect.DeepEqual(counters, want) {
		t.Errorf("got %s, want %s", counters.Text(), want.Text())
	}
}
