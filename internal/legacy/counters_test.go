package legacy

import (
	"reflect"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
)

func TestCountersOfEarlierFormatsKeepEveryFigure(t *testing.T) {
	const more = `{"allowance":{"anchor":20,"ends":22,"starts":21},"pinned":23,"low":{"owed":1,"sent":24},` +
		`"grants":[{"grant":"a\"b","amount":9,"remaining":8,"held":7,"priority":6,"expires_at":5,"version":4}],` +
		`"plan":{"from":25,"minute":26,"recent":27,"spent":28}}`
	for stored, want := range map[string]journal.Counters{
		"1,2,3,0,5,6,7,8": {TotalInLow: 1, TotalInHigh: 2, Claims: 3, Spent: [4]int64{5, 6, 7, 8}},
		"1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17," + more: {
			TotalInLow: 1, TotalInHigh: 2, Claims: 3, Spent: [4]int64{5, 6, 7, 8}, SettingsVersion: 15, HoldsExpire: 16, Due: 17,
			Allowance: journal.AllowancePeriod{Anchor: 20, Starts: 21, Ends: 22},
			Grants:    []journal.Grant{{Grant: `a"b`, Amount: 9, Remaining: 8, Held: 7, Priority: 6, ExpiresAt: 5, Version: 4}},
			Rare: journal.Rare{
				Lent: 9, PostedVersion: 10, PostedAt: 11, PostingBase: 12, PostingEntry: 13, MovedVersion: 14, Pinned: 23,
				Low:  &journal.Low{Sent: 24, Owed: 1},
				Plan: &journal.Plan{From: 25, Minute: 26, Recent: 27, Spent: 28},
			},
		},
	} {
		got, err := journal.ParseCounters(Counters(stored))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", stored, got, err)
		}
	}
}

func TestDamagedCountersAreNotTakenForZeros(t *testing.T) {
	for _, stored := range []string{"", "1,x", "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,{"} {
		if got, err := journal.ParseCounters(Counters(stored)); err == nil {
			t.Errorf("%q gave %+v", stored, got)
		}
	}
}
