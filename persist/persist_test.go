package persist_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// onBoth runs a test on a new ledger in each dialect.
func onBoth(t *testing.T, test func(*testing.T, *persist.DB, journal.Cursor)) {
	for name, open := range map[string]func(*testing.T) (*persist.DB, error){
		"sqlite": func(t *testing.T) (*persist.DB, error) { return persist.OpenEmbedded(t.Context(), t.TempDir()) },
		"postgres": func(t *testing.T) (*persist.DB, error) {
			return persist.Open(t.Context(), testbed.Database(t), persist.MinPoolSize)
		},
	} {
		t.Run(name, func(t *testing.T) {
			db, err := open(t)
			testbed.Must(t, err)
			t.Cleanup(db.Close)
			testbed.Must(t, db.Begin(t.Context(), 1))
			cursor, err := db.Cursor(t.Context(), 0)
			testbed.Must(t, err)
			test(t, db, cursor)
		})
	}
}

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// record follows a cursor with credits of 10 on one account, the first at a version that leaves a balance.
func record(after journal.Cursor, version, balance int64, keys ...string) *journal.Record {
	r := &journal.Record{At: noon.UnixMilli() + after.Sequence}
	r.Position = journal.Position{
		Generation: after.Generation,
		Sequence:   after.Sequence + 1,
		Token:      fmt.Sprintf("%016d", after.Sequence+1),
	}
	state := journal.State{
		ID:       "acme",
		At:       r.At,
		Settings: (&journal.StoredTerms{Terms: (&ledger.NewAccount{Currency: "USD"}).Terms()}).Encode(),
	}
	for i, key := range keys {
		state.Version, state.Balance = version+int64(i), balance+10*int64(i)
		e := journal.Entry{
			Account: "acme",
			Key:     key,
			Type:    ledger.Credit,
			At:      r.At,
			Version: state.Version,
			Balance: state.Balance,
			Delta:   10,
			Amount:  10,
		}
		e.Fingerprint = "1"
		r.Entries = append(r.Entries, e)
	}
	r.Accounts = []journal.State{state}
	return r
}

func versionOf(t *testing.T, db *persist.DB, key string) int64 {
	t.Helper()
	id := journal.KeyID{Account: "acme", Key: key}
	found, err := db.LookUp(t.Context(), 0, journal.Wanted{Keys: []journal.KeyID{id}})
	testbed.Must(t, err)
	if found.Keys[id] == nil {
		return 0
	}
	return found.Keys[id].Version
}

func TestAKeyLeadsToItsEntryWhateverItsShape(t *testing.T) {
	uuid := func(at time.Time, n int) string {
		return fmt.Sprintf("%08x-%04x-7000-8000-%012x", at.UnixMilli()>>16, at.UnixMilli()&0xffff, n)
	}
	onBoth(t, func(t *testing.T, db *persist.DB, cursor journal.Cursor) {
		keys := []string{
			uuid(noon, 1),
			uuid(noon, 2),
			"order-" + uuid(noon, 1),
			uuid(noon.AddDate(1, 0, 0), 1),
			`it's "plain"\`,
		}
		_, err := db.Commit(t.Context(), 0, cursor, []*journal.Record{record(cursor, 1, 10, keys...)})
		testbed.Must(t, err)
		for i, key := range keys {
			if got := versionOf(t, db, key); got != int64(i+1) {
				t.Errorf("%s leads to version %d, want %d", key, got, i+1)
			}
		}
		if got := versionOf(t, db, uuid(noon, 3)); got != 0 {
			t.Errorf("an unused key of the same bucket leads to version %d", got)
		}
	})
}

func TestACommitThatDoesNotFollowStoresNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, db *persist.DB, start journal.Cursor) {
		cursor, err := db.Commit(t.Context(), 0, start, []*journal.Record{record(start, 1, 10, "first")})
		testbed.Must(t, err)
		for name, c := range map[string]struct {
			from             journal.Cursor
			version, balance int64
			want             error
		}{
			"an old cursor":     {start, 2, 20, persist.ErrMoved},
			"a skipped version": {cursor, 3, 20, persist.ErrMismatch},
			"another balance":   {cursor, 2, 25, persist.ErrMismatch},
			"a second opening":  {cursor, 1, 10, persist.ErrMismatch},
		} {
			_, err := db.Commit(t.Context(), 0, c.from, []*journal.Record{record(c.from, c.version, c.balance, name)})
			if !errors.Is(err, c.want) {
				t.Errorf("%s gave %v, want %v", name, err, c.want)
			}
			now, err := db.Cursor(t.Context(), 0)
			testbed.Must(t, err)
			if now.Position != cursor.Position || versionOf(t, db, name) != 0 {
				t.Errorf("%s left something behind", name)
			}
		}
	})
}
