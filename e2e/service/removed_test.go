package service

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestARequestThatSetsLowBalanceIsToldTheReplacement(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"acme"}`)
	c.send("POST /v1/accounts", `{"id":"other","low_balance":5}`).refuses(ledger.InvalidRequest, "set low_available")
	c.send("PATCH /v1/accounts/acme", `{"low_balance":5}`).refuses(ledger.InvalidRequest, "set low_available")
	batch := c.send("POST /v1/batch/accounts", `{"accounts":[{"id":"other","low_balance":5}]}`).is(http.StatusOK)
	result := as[struct{ Results []ledger.Created }](batch).Results[0]
	if result.Error == nil || !strings.Contains(result.Error.Detail, "set low_available") {
		t.Errorf("got %+v", result)
	}
}
