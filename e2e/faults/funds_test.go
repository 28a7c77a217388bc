package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

func hold(account, key string, amount int64) model.Op {
	return model.Op{Type: "hold", Account: account, Key: key, Amount: amount}
}

func TestRefusedHoldCannotBeCaptured(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 10)
	i.refuses(hold("acme", "large", 50), "insufficient_funds")
	i.refuses(model.Op{Type: "capture", Account: "acme", Key: "capture", Ref: "large"}, "operation_not_found")
	i.shows("acme", 10)
	r.stores("acme", 10, 0)
}

func TestHoldsCountAgainstFunds(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 50)
	replies := together(6, func(n int) model.Reply { return i.Send(hold("acme", key(n), 10)) })
	equal(t, "holds", tally(t, replies, "insufficient_funds"), 5)
	i.refuses(debit("acme", "one", 1), "insufficient_funds")
	r.stores("acme", 50, 5)
}

func TestTwoHundredDebitsAgainstTen(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 10)
	equal(t, "successes", tally(t, i.spend(0, 200), "insufficient_funds"), 10)
	r.stores("acme", 0, 10)
}

func TestCapHoldsUnderLoadAndAfterAFlush(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	aboutNoon := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	i.create(
		model.Spec{ID: "acme", Opening: 1000, Timezone: aboutNoon, Caps: []model.Cap{{Period: "day", Amount: 100}}},
	)
	equal(t, "successes", tally(t, i.spend(0, 300), "cap_exceeded"), 100)
	r.redis.Do("FLUSHALL")
	i.refuses(debit("acme", "after", 1), "cap_exceeded")
	r.stores("acme", 900, 100)
}

func TestAmountsAreRefusedOrExact(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 0)
	for _, amount := range []json.Number{"-1", "0", "1.5", "9007199254740992", "9223372036854775808", "1e30"} {
		reply := i.Do(http.MethodPost, "/v1/accounts/acme/credits", "bad", map[string]any{"amount": amount})
		equal(t, "refusal of "+string(amount), reply.Code, "invalid_request")
	}
	i.applies(credit("acme", "all", model.Max), model.Max)
	i.refuses(credit("acme", "more", 1), "balance_overflow")
	const long, left = 123456789012345, model.Max - 123456789012345
	first := i.applies(debit("acme", "long", long), left)
	equal(t, "amount", first.Amount, long)
	i.shows("acme", left)
	r.stores("acme", left, 2)
	r.redis.Do("FLUSHALL")
	i.replays(debit("acme", "long", long), first)
	i.applies(debit("acme", "one", 1), left-1)
}
