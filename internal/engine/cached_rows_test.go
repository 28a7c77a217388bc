package engine

import (
	"fmt"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
)

// With one slot for each, about 200 of these accounts would be pushed out by others, and many more by the claims.
func TestAccountsAreRememberedBesideEachOtherAndManyClaims(t *testing.T) {
	const accounts = 10_000
	cached := new(cachedRows)
	for i := range accounts {
		cached.addAccount(fmt.Sprint("customer", i))
	}
	for i := range 100_000 {
		cached.addClaim(journal.ClaimID{Account: "hot", Kind: journal.ClaimHold, Name: fmt.Sprint(i)}, 0)
	}
	forgotten, invented := 0, 0
	for i := range accounts {
		if !cached.hasAccount(fmt.Sprint("customer", i)) {
			forgotten++
		}
		if cached.hasAccount(fmt.Sprint("stranger", i)) {
			invented++
		}
	}
	// The hashes have a random seed, so a few may match by chance.
	if forgotten > 5 || invented > 5 {
		t.Errorf("%d accounts were forgotten, and %d that were never added are known", forgotten, invented)
	}
}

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
