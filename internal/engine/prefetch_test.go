package engine

import (
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
)

func TestAClaimIsExpectedInRedisForTwoAges(t *testing.T) {
	set, hold := new(cachedRows), journal.ClaimID{Account: "a", Kind: journal.ClaimHold, Name: "h"}
	set.addClaim(hold, 7)
	for age, want := range map[uint32]bool{6: false, 7: true, 8: true, 9: false} {
		if got := set.hasClaim(hold, age); got != want {
			t.Errorf("in age %d the set has it: %v, want %v", age, got, want)
		}
	}
	if set.hasAccount("a") {
		t.Error("the claim passes for its account")
	}
}
