package service

import (
	"net/http"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestTheQuotedAndBareFormsNameOneKey(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"a","opening_balance":100}`)
	for _, forms := range []struct{ first, again, key string }{
		{`"x\"y\\z"`, `x"y\z`, `x"y\z`},
		{`p"q`, `"p\"q"`, `p"q`},
		// The first release stored the header "old\"key" with its escape.
		{`old\"key`, `"old\"key"`, `old\"key`},
		// Its Go client puts a quoted key between quotes, and escapes nothing.
		{`""a\\b""`, `"\"a\\\\b\""`, `"a\\b"`},
		{`"c:\dir"`, `c:\dir`, `c:\dir`},
	} {
		first, again := c.move("a/debits", forms.first, 1), c.move("a/debits", forms.again, 1)
		if first.Key != forms.key || again.Version != first.Version {
			t.Errorf("%s gave %+v, and %s gave %+v", forms.first, first, forms.again, again)
		}
	}
	c.wantAccount("a", 95, 6)

	c.post("a/voids", "v", `{"ref":"gone\\\"key"}`).is(http.StatusCreated)
	c.post("a/debits", `"gone\"key"`, `{"amount":1}`).refuses(ledger.KeyVoided, "")
}
