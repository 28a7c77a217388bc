package service

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestEntriesAreFoundByTheirRef(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"acme","opening_balance":10000}`)
	c.move("acme/debits", "order", 50)
	refund := func(key string) { c.post("acme/refunds", key, `{"ref":"order","amount":1}`) }
	refund("first")
	refund("second")
	var others []string
	for i := range ledger.MaxPage + 1 {
		others = append(others, fmt.Sprintf(`{"type":"debit","account":"acme","key":"other-%d","amount":1}`, i))
	}
	c.send("POST /v1/batch", `{"operations":[`+strings.Join(others, ",")+`]}`).is(200)
	refund("third")

	for query, want := range map[string]string{
		"ref=order":                    "[first second third]",
		"ref=order&limit=1":            "[first second third]",
		"ref=order&limit=2&order=desc": "[third second first]",
		"ref=other-1":                  "[]",
	} {
		var keys []string
		for after := new(""); after != nil; {
			page := get[ledger.Page[ledger.Entry]](c, "/v1/accounts/acme/entries?"+query+"&after="+*after)
			for _, entry := range page.Data {
				keys = append(keys, entry.Key)
			}
			after = page.Next
		}
		wantPrinted(t, query, keys, want)
	}
	wantPrinted(t, "version", get[ledger.Account](c, "/v1/accounts/acme").Version, "1006")
}
