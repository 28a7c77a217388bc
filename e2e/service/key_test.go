package service

import "testing"

func TestTheQuotedAndBareFormsNameOneKey(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"a","opening_balance":100}`)
	for _, forms := range []struct{ first, again, key string }{
		{`"x\"y\\z"`, `x"y\z`, `x"y\z`},
		{`p"q`, `"p\"q"`, `p"q`},
		// The first release's Go client puts a quoted key between quotes, and escapes nothing.
		{`""a\\b""`, `"\"a\\\\b\""`, `"a\\b"`},
		{`"c:\dir"`, `c:\dir`, `c:\dir`},
	} {
		first, again := c.move("a/debits", forms.first, 1), c.move("a/debits", forms.again, 1)
		if first.Key != forms.key || again.Version != first.Version {
			t.Errorf("%s gave %+v, and %s gave %+v", forms.first, first, forms.again, again)
		}
	}
	c.wantAccount("a", 96, 5)

	// Only a ledger of format 1 can have a key that was stored with its escapes.
	c.move("a/debits", `new\"key`, 1)
	if other := c.move("a/debits", `"new\"key"`, 1); other.Key != `new"key` {
		t.Errorf("the quoted key was taken for %s", other.Key)
	}
}
