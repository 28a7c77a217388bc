package routing

import (
	"fmt"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func TestAnAccountIsOpenedAfterItsPostingsTargetAndItsParent(t *testing.T) {
	postsTo := func(id string) ledger.Settings { return ledger.Settings{Posting: &ledger.Posting{To: id}} }
	sets := openingRounds([]ledger.NewAccount{
		{ID: "bank"},
		{ID: "till", Settings: postsTo("bank")},
		{ID: "till~float", Parent: "till"},
		{ID: "drawer", Settings: postsTo("till")},
		{ID: "other", Settings: postsTo("older")},
		{ID: "till"},
	})
	if got, want := fmt.Sprint(sets), "[[0 4] [1 5] [2 3]]"; got != want {
		t.Errorf("the sets are %s, want %s", got, want)
	}
}

func TestShardsShareAnOpeningBalanceToTheLastUnit(t *testing.T) {
	for _, opening := range []int64{0, 1, 6, 7, 1000, ledger.MaxAmount} {
		s, sum := SplitOf("hot", journal.StoredTerms{Terms: ledger.Terms{Shards: 7}, Opening: opening}), int64(0)
		for shard := range s.Shards {
			sum += s.Share(shard)
		}
		if sum != opening || s.Share(0)-s.Share(6) > 1 {
			t.Errorf("of %d the shards have %d, from %d to %d each", opening, sum, s.Share(6), s.Share(0))
		}
	}
}

func TestARefusalNamesTheAccountAndNotItsShard(t *testing.T) {
	shard := ledger.ShardID("hot", 3)
	own := ledger.Refuse(ledger.InsufficientFunds, "account %q has too little", shard).On(shard)
	const want = `account "hot" has too little`
	if got := public(own); got.Account != "hot" || got.Detail != want || own.Account != shard {
		t.Errorf("%+v became %+v", own, got)
	}
}
