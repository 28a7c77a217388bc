package service

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func TestAnAllowanceThatIsSetThroughTwoInstancesGivesOneGrant(t *testing.T) {
	t.Parallel()
	stores := realStores(t)
	instances := []caller{serve(t, stores...), serve(t, stores...)}
	atOnce := func(line, body string) {
		var all sync.WaitGroup
		for _, c := range instances {
			all.Go(func() {
				if r, err := c.try(line, body); err != nil || r.status >= http.StatusMultipleChoices {
					t.Errorf("%s: %v %s", line, err, r.body)
				}
			})
		}
		all.Wait()
	}
	for i, anchor := range []string{"", `,"anchor":"` + time.Now().UTC().Format(time.RFC3339Nano) + `"`} {
		allowance := `"allowance":{"amount":100,"every":"month"` + anchor + "}"
		opened, changed := fmt.Sprint("opened", i), fmt.Sprint("changed", i)
		atOnce("POST /v1/accounts", `{"id":"`+opened+`",`+allowance+"}")
		instances[0].create(`{"id":"` + changed + `"}`)
		atOnce("PATCH /v1/accounts/"+changed, "{"+allowance+"}")
		for _, id := range []string{opened, changed} {
			grants := get[ledger.Page[ledger.Grant]](instances[1], "/v1/accounts/"+id+"/grants").Data
			balance := get[ledger.Account](instances[0], "/v1/accounts/"+id).Balance
			if len(grants) != 1 || balance != 100 {
				t.Errorf("%s has %d, and the grants %+v", id, balance, grants)
			}
		}
	}
}

func TestKeysAreHeldToRolesAndScopesOnBudgetsAndGrants(t *testing.T) {
	t.Parallel()
	anonymous, _ := serveWithKeys(t, `
		bidder  spend s-bidder  accounts=acme~line
		support spend s-support allow=adjustment,revocation`,
		"--partitions", "2")
	ops, bidder, support := anonymous.bearing("s-ops"), anonymous.bearing("s-bidder"), anonymous.bearing("s-support")
	ops.create(`{"id":"acme","opening_balance":777000}`)
	ops.create(`{"id":"acme~line","parent":"acme","opening_balance":900000}`)
	ops.post("acme/credits", "pack", `{"amount":123,"priority":0,"metadata":{"invoice":"private-label"}}`).
		is(http.StatusCreated)
	ops.move("acme~line/credits", "c", 5)

	bidder.move("acme~line/holds", "h", 10)
	bidder.post("acme~line/renewals", "n1", `{"ref":"h","used":4}`).is(http.StatusCreated)
	refusal := bidder.post("acme~line/renewals", "n2", `{"ref":"h","amount":800000}`)
	if refusal.refuses(ledger.InsufficientFunds, "acme"); strings.Contains(refusal.body, "777") {
		t.Errorf("the refusal shows the ancestor's funds: %s", refusal.body)
	}
	bidder.post("acme~line/adjustments", "j", `{"amount":1}`).refuses(ledger.Forbidden, "admin")
	bidder.post("acme~line/revocations", "v", `{"ref":"c"}`).refuses(ledger.Forbidden, "admin")
	bidder.post("acme/renewals", "n3", `{"ref":"h"}`).refuses(ledger.Forbidden, "acme")
	bidder.send("GET /v1/accounts/acme/grants", "").refuses(ledger.Forbidden, "acme")
	bidder.send("GET /v1/usage?account=acme", "").refuses(ledger.Forbidden, "acme")
	anHourAgo := time.Now().UTC().Add(-time.Hour).Format(time.RFC3339)
	rows := get[ledger.Page[ledger.Usage]](bidder, "/v1/usage?prefix=a&group_by=account&from="+anHourAgo).Data
	if len(rows) != 1 || rows[0].Spent != 4 || rows[0].Credited != 5 {
		t.Errorf("the bidder's usage is %+v", rows)
	}
	batch := bidder.send("POST /v1/batch", `{"operations":[
		{"type":"adjustment","account":"acme~line","key":"j","balance":0},
		{"type":"renewal","account":"acme~line","key":"n3","ref":"h","amount":0}]}`).is(http.StatusOK)
	results := as[struct{ Results []ledger.Created }](batch).Results
	if results[0].Error.Code != ledger.Forbidden || results[1].Error != nil || results[1].Held != 0 {
		t.Errorf("the batch gave %s", batch.body)
	}

	support.post("acme~line/adjustments", "j", `{"amount":-1}`).is(http.StatusCreated)
	support.post("acme~line/revocations", "v", `{"ref":"c","force":true}`).refuses(ledger.Forbidden, "force")
	support.post("acme~line/revocations", "v", `{"ref":"c"}`).is(http.StatusCreated)
	support.post("acme/credits", "g", `{"amount":1,"priority":0}`).refuses(ledger.Forbidden, "admin")
	ops.wantAccount("acme~line", 900000-4-1, 7)

	browser := anonymous.bearing(ops.token(`{"accounts":["acme"]}`))
	grants := browser.send("GET /v1/accounts/acme/grants", "").is(http.StatusOK).body
	if !strings.Contains(grants, "pack") || strings.Contains(grants, "private-label") {
		t.Errorf("a token sees the grants as %s", grants)
	}
	browser.send("GET /v1/usage?account=acme&group_by=metadata.invoice", "").refuses(ledger.Forbidden, "metadata")
	browser.send("GET /v1/usage?account=acme&group_by=type,grant.metadata.a", "").refuses(ledger.Forbidden, "metadata")
}
