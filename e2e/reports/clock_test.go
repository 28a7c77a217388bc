package reports

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestAClosedPeriodStaysClosedWhenRedisIsBehind(t *testing.T) {
	t.Parallel()
	server := inprocess.Start(t, inprocess.Options{
		Addr:           testbed.FreeAddr(t),
		DataDir:        t.TempDir(),
		Partitions:     1,
		RedisClock:     func() time.Time { return time.Now().Add(-4 * time.Second) },
		RequestTimeout: testbed.Patience,
	})
	c := inprocess.Client(t, server.URL, client.Config{})
	open(t, c, ledger.NewAccount{ID: "a", OpeningBalance: 100})

	query := ledger.BalancesQuery{To: time.Now(), Paging: ledger.Paging{Limit: 1}}
	closed := testbed.MustGet(server.Balances(t.Context(), query))
	testbed.Must(t, apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "a", Key: "later", Amount: 1}))
	again := testbed.MustGet(server.Balances(t.Context(), query))
	if closed.Data[0].Closing != 100 || again.Data[0] != closed.Data[0] {
		t.Errorf("the period closed with %+v, and later had %+v", closed.Data, again.Data)
	}
}
