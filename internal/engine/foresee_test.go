package engine

import (
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
)

func TestAClaimIsExpectedInRedisForTwoAges(t *testing.T) {
	set, hold := new(rowSet), journal.ClaimID{Account: "a", Kind: journal.ClaimHold, Name: "h"}
	set.add(hold, 7)
	for age, want := range map[uint32]bool{6: false, 7: true, 8: true, 9: false} {
		if got := set.has(hold, age); got != want {
			t.Errorf("in age %d the set has it: %v, want %v", age, got, want)
		}
	}
	if set.has(journal.ClaimID{Account: "a"}, 0) {
		t.Error("the claim passes for its account")
	}
}
