package faults

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// zoneAt names a zone in which the present hour is the given one.
func zoneAt(hour int) string {
	east := (hour-time.Now().UTC().Hour()+36)%24 - 12
	return fmt.Sprintf("Etc/GMT%+d", -east)
}

func TestChangeOfZoneNeitherFreesNorDoublesWhatWasSpent(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.create(
		model.Spec{ID: "acme", Opening: 1000, Timezone: zoneAt(12), Caps: []model.Cap{{Period: "day", Amount: 100}}},
	)
	var resets time.Time
	for n, hour := range []int{1, 22, 0, 12} {
		i.applies(debit("acme", key(n), 20), int64(980-20*n))
		equal(t, "status of the change", i.Patch("acme", "timezone", zoneAt(hour)).Status, 200)
		if n == 2 {
			r.redis.Do("FLUSHALL")
		}
		var account struct {
			Caps []struct {
				Spent    int
				ResetsAt time.Time `json:"resets_at"`
			}
		}
		testbed.Must(t, json.Unmarshal([]byte(i.insist(func() model.Reply { return i.Read("acme") }).Body), &account))
		equal(t, "spent", account.Caps[0].Spent, 20*n+20)
		if account.Caps[0].ResetsAt.Before(resets) {
			t.Fatalf("the day was to end at %s, and ends at %s", resets, account.Caps[0].ResetsAt)
		}
		resets = account.Caps[0].ResetsAt
	}
	i.refuses(debit("acme", "over", 21), "cap_exceeded")
	i.applies(debit("acme", "rest", 20), 900)
	r.reconciles()
}

func TestSummaryPast63BitsIsExactOrRefused(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 0)
	const rounds = 1100
	var ops []model.Op
	for n := range rounds {
		ops = append(ops, credit("acme", key(2*n), model.Max), debit("acme", key(2*n+1), model.Max))
	}
	equal(t, "successes", tally(t, i.Batch(false, ops).Results, ""), 2*rounds)
	reply := i.Get("/v1/accounts/acme/summary?period=month")
	if reply.Status/100 == 4 && strings.Contains(reply.Body, "period") {
		return
	}
	var summary struct{ Data []struct{ In, Out *big.Int } }
	testbed.Must(t, json.Unmarshal([]byte(reply.Body), &summary))
	in, out := new(big.Int), new(big.Int)
	for _, month := range summary.Data {
		in, out = in.Add(in, month.In), out.Add(out, month.Out)
	}
	want := new(big.Int).Mul(big.NewInt(rounds), big.NewInt(model.Max))
	if in.Cmp(want) != 0 || out.Cmp(want) != 0 {
		t.Fatalf("want %s in and out, got %v", want, reply)
	}
}

// The rows go, and each late request gets the reply that it would have got from them.
func TestClosedHoldsLeaveNoRows(t *testing.T) {
	r := newRig(t)
	i := r.serve(forgetful)
	i.open("acme", 100)
	capture := model.Op{Type: "capture", Account: "acme", Key: "win", Ref: "won", Amount: 4}
	i.applies(hold("acme", "won", 10), 100)
	captured := i.applies(capture, 96)
	i.applies(hold("acme", "lost", 10), 96)
	i.applies(model.Op{Type: "release", Account: "acme", Key: "free", Ref: "lost"}, 96)
	r.forget("acme", "free")
	equal(t, "rows of holds", r.number("SELECT count(*) FROM claims WHERE kind = 'hold'"), 0)

	i.replays(capture, captured)
	for _, ref := range []string{"won", "lost"} {
		i.refuses(model.Op{Type: "capture", Account: "acme", Key: "late", Ref: ref}, "hold_closed")
		i.refuses(model.Op{Type: "release", Account: "acme", Key: "late", Ref: ref}, "hold_closed")
	}
	i.refuses(model.Op{Type: "capture", Account: "acme", Key: "late", Ref: "never"}, "operation_not_found")
	i.applies(model.Op{Type: "refund", Account: "acme", Key: "back", Ref: "win"}, 100)
	r.stores("acme", 100, 5)
}
