package service

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

// changeAll sends a batch of changes, and gives each result's status or the code of its refusal.
func (c caller) changeAll(items ...string) (outcomes []string) {
	c.t.Helper()
	reply := c.send("PATCH /v1/batch/accounts", `{"accounts":[`+strings.Join(items, ",")+`]}`).is(http.StatusOK)
	for _, result := range as[struct{ Results []ledger.Updated }](reply).Results {
		if result.Error != nil {
			outcomes = append(outcomes, string(result.Error.Code))
		} else {
			outcomes = append(outcomes, result.ID+":"+string(result.Status))
		}
	}
	return outcomes
}

func TestEachChangeOfABatchHasItsOwnResult(t *testing.T) {
	t.Parallel()
	c := serve(t, "--partitions", "2")
	c.create(`{"id":"a","opening_balance":9,"rate_limit":5}`)
	c.create(`{"id":"b"}`)
	c.create(`{"id":"split","shards":2,"opening_balance":10}`)
	wantPrinted(t, "the results", c.changeAll(
		`{"id":"a","overdraft":1,"rate_limit":null,"settings_version":1}`,
		`{"id":"a","overdraft":2,"settings_version":1}`,
		`{"id":"a","overdraft":3}`,
		`{"id":"nobody","status":"frozen"}`,
		`{"id":"b","currency":"EUR"}`,
		`{"status":"frozen"}`,
		`7`,
		`{"id":"a","status":"closed"}`,
		`{"id":"b"}`,
		`{"id":"split","status":"frozen"}`,
	), "[a:active settings_changed a:active account_not_found invalid_request invalid_request invalid_request "+
		"account_not_empty b:active split:frozen]")
	if a := get[ledger.Account](c, "/v1/accounts/a"); a.Overdraft != 3 || a.RateLimit != 0 || a.Version != 3 {
		t.Errorf("got %+v", a)
	}
	c.wantAccount("b", 0, 1)
	c.post("split/debits", "d", `{"amount":1}`).refuses(ledger.AccountFrozen, "split")

	// The second posting would close a circle with the first.
	wantPrinted(t, "the postings", c.changeAll(
		`{"id":"a","posting":{"to":"b","every":"1h"}}`,
		`{"id":"b","posting":{"to":"a","every":"1h"}}`,
	), "[a:active invalid_request]")

	c.send("PATCH /v1/batch/accounts", `{}`).refuses(ledger.InvalidRequest, "accounts is required")
	tooMany := `{"accounts":[` + strings.Repeat(`{"id":"a"},`, ledger.MaxBatch) + `{"id":"a"}]}`
	c.send("PATCH /v1/batch/accounts", tooMany).refuses(ledger.TooLarge, "10000")
	c.send("PATCH /v1/accounts/a", `{"id":"b","overdraft":1}`).refuses(ledger.InvalidRequest, `"id"`)
}

func TestABatchClosesAWholeTree(t *testing.T) {
	t.Parallel()
	c := serve(t, realStores(t)...)
	accounts := []string{`{"id":"w"}`, `{"id":"w~io","parent":"w"}`}
	closings := []string{`{"id":"w","status":"closed"}`, `{"id":"w~io","status":"closed"}`}
	for i := range 600 {
		accounts = append(accounts, fmt.Sprintf(`{"id":"w~io~%d","parent":"w~io"}`, i))
		closings = append(closings, fmt.Sprintf(`{"id":"w~io~%d","status":"closed"}`, i))
	}
	c.send("POST /v1/batch/accounts", `{"accounts":[`+strings.Join(accounts, ",")+`]}`).is(http.StatusOK)
	outcomes := c.changeAll(closings...)
	if closed := strings.Count(fmt.Sprint(outcomes), ":closed"); closed != len(closings) {
		t.Errorf("%d were closed: %.200s", closed, fmt.Sprint(outcomes))
	}
}
