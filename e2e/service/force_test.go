package service

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// drawSpending draws an operation of any type for a seat, with any of the fields that its type takes.
func drawSpending(random *rand.Rand, holds []string) (ledger.Type, string) {
	kind := ledger.OperationTypes[random.IntN(len(ledger.OperationTypes))]
	lastWeek := time.Now().AddDate(0, 0, -7).Format(time.RFC3339)
	var fields []string
	for _, field := range []struct {
		name, value string
		percent     int
	}{
		{"amount", fmt.Sprint(1 + random.IntN(40)), 95},
		{"ref", `"` + holds[max(0, len(holds)-1-random.IntN(3))] + `"`, 100},
		{"to", `"acme0"`, 10},
		{"used", fmt.Sprint(random.IntN(60)), 70},
		{"partial", "true", 40},
		{"force", "true", 30},
		{"final", "false", 50},
		{"expires_in", `"1ms"`, 40},
		{"on_expiry", `"capture"`, 50},
		{"occurred_at", `"` + lastWeek + `"`, 40},
	} {
		if random.IntN(100) < field.percent && kind.Takes(field.name) {
			fields = append(fields, fmt.Sprintf("%q:%s", field.name, field.value))
		}
	}
	return kind, "{" + strings.Join(fields, ",") + "}"
}

func TestNothingThatASpendKeySendsPassesItsWalletsFundsOrCap(t *testing.T) {
	t.Parallel()
	const limit = 100
	anonymous, _ := serveWithKeys(t, "seat spend s-seat accounts=acme*\n")
	ops, seat := anonymous.bearing("s-ops"), anonymous.bearing("s-seat")
	for seed := range uint64(8) {
		wallet, funds, caps := fmt.Sprint("acme", seed), int64(limit), "[]"
		if seed%2 == 1 {
			funds, caps = 1_000_000, fmt.Sprintf(`[{"period":"month","amount":%d}]`, limit)
		}
		ops.create(fmt.Sprintf(`{"id":%q,"opening_balance":%d,"caps":%s}`, wallet, funds, caps))
		ops.create(fmt.Sprintf(`{"id":"%s~seat","parent":%[1]q,"kind":"unfunded"}`, wallet))
		month := time.Now().UTC().Month()

		random := rand.New(rand.NewPCG(seed, 0))
		holds := []string{"none"}
		var taken int64
		for step := range 120 {
			key := fmt.Sprint("k", step)
			kind, body := drawSpending(random, holds)
			sent := seat.post(wallet+"~seat/"+kind.Declaration().Path, key, body)
			if sent.status == http.StatusCreated && kind == ledger.Hold {
				holds = append(holds, key)
			}
			account := get[ledger.Account](ops, "/v1/accounts/"+wallet)
			taken = max(taken, funds-account.Available)
			// A new month would rightly allow more.
			if taken > limit && time.Now().UTC().Month() == month {
				t.Fatalf("seed %d: after the %s %s, the seat has taken %d", seed, kind, body, taken)
			}
		}
		if taken < limit/2 {
			t.Errorf("seed %d: the seat took only %d, which proves nothing", seed, taken)
		}
	}
}
