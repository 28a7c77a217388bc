package importer

import (
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// The service knows a replay by its request, so the same row must give the same request as it
// did under an earlier release's defaults: the scale 2, and UTC for a budget.
func TestARowForAnExistingAccountIsReadAsItWasCreated(t *testing.T) {
	earlier := new(localeOf(&ledger.Terms{Currency: "JPY", Scale: 2}))
	wallet := Arguments{Values: map[string]string{"id": "a", "currency": "jpy", "opening_balance": "1200"}}.cells()
	account, _, err := wallet.account(nil, earlier)
	testbed.Must(t, err)
	if !slices.Contains(accountsToRead(wallet.Row), "a") || account.OpeningBalance != 120_000 || account.Scale != nil {
		t.Errorf("got %+v", account)
	}

	parent := new(localeOf(&ledger.Terms{Currency: "JPY", Scale: 2, Settings: ledger.Settings{Timezone: "Asia/Tokyo"}}))
	budget := Arguments{Values: map[string]string{"id": "a~x", "parent": "a", "schedule": "ends_at=2099-01-01"}}.cells()
	account, _, err = budget.account(parent, earlier)
	testbed.Must(t, err)
	midnight := time.Date(2099, time.January, 1, 0, 0, 0, 0, time.UTC)
	if !slices.Contains(accountsToRead(budget.Row), "a~x") || !account.Schedule.EndsAt.Equal(midnight) {
		t.Errorf("the schedule ends at %s", account.Schedule.EndsAt)
	}
}
