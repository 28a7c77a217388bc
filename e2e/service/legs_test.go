package service

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestLegsAndTheirRefundsNeedTheRightsOfATransfer(t *testing.T) {
	t.Parallel()
	anonymous, _ := serveWithKeys(t, `spender spend s-spender allow=refund
payer spend s-payer allow=refund,transfer accounts=alice,shop
`)
	ops := anonymous.bearing("s-ops")
	for _, id := range []string{"alice", "shop", "shopping", "fees"} {
		ops.create(`{"id":"` + id + `","opening_balance":1000}`)
	}
	const withFee = `"legs":[{"to":"shop","amount":97},{"to":"fees","amount":3}]`
	for i, step := range []struct {
		secret, path, key, body string
		// refusal is a part of the detail of a 403.
		refusal string
	}{
		{"s-ops", "transfers", "paid", `{` + withFee + `}`, ""},
		{"s-ops", "debits", "elsewhere", `{"amount":5,"to":"shopping"}`, ""},

		{"s-spender", "holds", "h", `{"amount":5}`, ""},
		{"s-spender", "captures", "k", `{"ref":"h","to":"shop"}`, "is also a transfer"},
		{"s-spender", "debits", "k", `{` + withFee + `}`, "is also a transfer"},
		{"s-spender", "refunds", "k", `{"ref":"paid"}`, "may send transfers"},
		{"s-spender", "debits", "plain", `{"amount":5}`, ""},
		{"s-spender", "refunds", "r1", `{"ref":"plain"}`, ""},

		{"s-payer", "debits", "k", `{` + withFee + `}`, `\"fees\" is outside the scope`},
		{"s-payer", "refunds", "k", `{"ref":"paid"}`, `\"fees\" is outside the scope`},
		{"s-payer", "refunds", "k", `{"ref":"elsewhere"}`, `\"shopping\" is outside the scope`},
		{"s-payer", "refunds", "k", `{"ref":"paid","legs":[{"to":"shop","amount":1}],"force":true}`, "force needs"},
		{"s-payer", "captures", "c", `{"ref":"h","to":"shop"}`, ""},
		{"s-payer", "refunds", "r2", `{"ref":"c"}`, ""},
		{"s-payer", "refunds", "r3", `{"ref":"paid","legs":[{"to":"shop","amount":97}]}`, ""},
	} {
		want := http.StatusCreated
		if step.refusal != "" {
			want = http.StatusForbidden
		}
		got := anonymous.bearing(step.secret).post("alice/"+step.path, step.key, step.body)
		if got.status != want || !strings.Contains(got.body, step.refusal) {
			t.Fatalf("step %d: got %d %s", i+1, got.status, got.body)
		}
	}
	if alice := get[ledger.Account](ops, "/v1/accounts/alice"); alice.Balance != 992 {
		t.Errorf("alice has %d", alice.Balance)
	}
}
