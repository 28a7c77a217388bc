package journal

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// FuzzParts holds the short cut for one grant to what a JSON decoder reads.
func FuzzParts(f *testing.F) {
	for _, name := range []string{"promo", `a"}]`, `a\`, `a","held":1,"x":"`, "§allowance/1-2"} {
		f.Add(name, "", int64(1))
		f.Add(name, "acme", ledger.MaxAmount)
	}
	f.Fuzz(func(t *testing.T, name, owner string, amount int64) {
		drawn := purse{drawn: []ledger.GrantPart{{Grant: name, Amount: amount}}}
		e := Entry{Details: Details{Grants: "[" + string(drawn.appendDrawn(nil, owner)[1:]) + "]"}}
		var want []ledger.GrantPart
		if json.Unmarshal([]byte(e.Grants), &want) != nil {
			t.Skip("no key or id has such characters")
		}
		if got := e.Parts(); !slices.Equal(got, want) || got[0] != (ledger.GrantPart{Grant: name, Account: owner, Amount: amount}) {
			t.Errorf("%s gave %+v, want %+v", e.Grants, got, want)
		}
	})
}
