package engine

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// startAlone runs an engine with a Redis of its own, as an instance has that is left on an old primary.
func startAlone(t *testing.T, db *persist.DB) *Partition {
	redis := cache.OpenEmbedded()
	t.Cleanup(redis.Close)
	e, err := Start(t.Context(), db, redis, Config{
		MaxBacklog: 100,
		Config: syncer.Config{
			Partitions:    1,
			FlushInterval: time.Hour,
			Retention:     cache.Retention{Keys: time.Hour, Claims: time.Hour, Accounts: time.Hour},
			Log:           slog.New(slog.DiscardHandler),
		},
	})
	testbed.Must(t, err)
	t.Cleanup(func() { testbed.Must(t, e.Close(context.Background())) })
	return e.Of("acme")
}

// sendFresh sends an operation on the account acme, under a UUIDv7 of the present that ends in the amount.
func sendFresh(t *testing.T, p *Partition, kind ledger.Type, amount int64) Pending {
	now := time.Now().UnixMilli()
	key := fmt.Sprintf("%08x-%04x-7000-8000-%012d", now>>16, now&0xffff, amount)
	op := ledger.Operation{Type: kind, Account: "acme", Key: key, Amount: amount}
	return p.Send(t.Context(), []journal.Command{journal.NewCommand(&op, "")}, true)
}

func mustApply(t *testing.T, pending Pending) *journal.Entry {
	t.Helper()
	verdict := pending.Wait(t.Context())[0]
	if verdict.Problem != nil {
		t.Fatal(verdict.Problem)
	}
	return verdict.Entry
}

// leaveBehind returns a partition that has only just committed, and whose Redis shows a balance of 9.
// The ledger has 109, since another instance has taken over and credited 100. The clock stands still meanwhile.
func leaveBehind(t *testing.T) *Partition {
	db := testbed.MustGet(persist.OpenEmbedded(t.Context(), t.TempDir()))
	t.Cleanup(db.Close)
	behind := startAlone(t, db)
	terms := journal.StoredTerms{Terms: (&ledger.NewAccount{Currency: "USD"}).Terms()}
	opening := journal.OwnCommand(
		ledger.Operation{Type: ledger.Opening, Account: "acme", Key: journal.OpeningKey, Amount: 10},
		&journal.Extra{Settings: terms.Encode()},
	)
	mustApply(t, behind.Send(t.Context(), []journal.Command{opening}, true))
	time.Sleep(unusedEvery * 3 / 2)
	mustApply(t, sendFresh(t, behind, ledger.Debit, 1))
	mustApply(t, sendFresh(t, startAlone(t, db), ledger.Credit, 100))

	probe := &group{}
	probe.Unused = behind.engine.unused.of(0, new(behind.syncer.Cursor()))
	if !behind.skipLookUp(probe) {
		t.Fatal("the next group would be looked up, and so would test nothing")
	}
	return behind
}

func TestAGroupWithNoLookUpIsNotRefusedByARedisThatIsBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if entry := mustApply(t, sendFresh(t, leaveBehind(t), ledger.Debit, 50)); entry.Balance != 59 {
			t.Errorf("the debit left %d, want 59", entry.Balance)
		}
	})
}

func TestARefusalWithNoLookUpFallsWithTheRecordBesideIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		behind := leaveBehind(t)
		// The queue now waits for a second request, so that both travel in one group.
		behind.queue.mu.Lock()
		behind.queue.recentPeak = 4
		behind.queue.lingering = true
		behind.queue.mu.Unlock()
		small := sendFresh(t, behind, ledger.Debit, 2)
		large := sendFresh(t, behind, ledger.Debit, 50)

		mustApply(t, small)
		if entry := mustApply(t, large); entry.Balance != 57 {
			t.Errorf("the debits left %d, want 57", entry.Balance)
		}
	})
}
