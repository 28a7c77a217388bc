package syncer

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// start gives a syncer on a new database, and on a new Redis unless it is given one.
func start(t *testing.T, redis *cache.Cache) (*Syncer, *cache.Cache) {
	db, err := persist.OpenEmbedded(t.Context(), t.TempDir())
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Begin(t.Context(), 1))
	if redis == nil {
		redis = cache.OpenEmbedded()
		t.Cleanup(redis.Close)
	}
	return New(db, redis, 0, Config{Partitions: 1, Now: time.Now, Log: slog.New(slog.DiscardHandler),
		Retention: cache.Retention{Keys: time.Hour, Claims: time.Hour, Accounts: time.Hour}}), redis
}

// open has the script write a record that opens an account.
func open(t *testing.T, s *Syncer, id string) *journal.Record {
	t.Helper()
	terms := journal.StoredTerms{Terms: (&ledger.NewAccount{Currency: "USD"}).Terms()}
	command := journal.OwnCommand(
		ledger.Operation{Type: ledger.Opening, Account: id, Key: journal.OpeningKey, Amount: 5},
		&journal.Extra{Settings: terms.Encode()},
	)
	call := &cache.Call{
		Found:           journal.Found{Cursor: s.Cursor()},
		Wanted:          journal.Wanted{Accounts: []string{id}},
		Now:             time.Now(),
		MaxBacklog:      100,
		MaxBacklogBytes: 1 << 20,
	}
	applied, err := s.Redis.Apply(t.Context(), call, []*journal.Command{&command})
	testbed.Must(t, err)
	if applied.Record == nil {
		t.Fatalf("the script gave %+v", applied)
	}
	return applied.Record
}

func stored(t *testing.T, s *Syncer, ids ...string) int {
	t.Helper()
	found, err := s.db.Read(t.Context(), 0, journal.Wanted{Accounts: ids})
	testbed.Must(t, err)
	return len(found.Accounts)
}

func fateOf(s *Syncer, position journal.Position, within time.Duration) chan Fate {
	fate := make(chan Fate, 1)
	s.Await(position, time.Now().Add(within), func(f Fate) { fate <- f })
	return fate
}

func TestACallerIsToldOnlyOnceItsRecordIsCommitted(t *testing.T) {
	s, _ := start(t, nil)
	testbed.Must(t, s.Pass(t.Context()))
	open(t, s, "others")
	own := open(t, s, "own")
	s.Offer(own)
	fate := fateOf(s, own.Position, time.Hour)
	if len(fate) != 0 || stored(t, s, "others", "own") != 0 {
		t.Fatal("something happened before the syncer ran")
	}
	if s.step(t.Context(), false) || <-fate != Committed || stored(t, s, "others", "own") != 2 {
		t.Fatal("the record and the one before it were not committed")
	}
}

func TestALostRecordIsNotTakenForTheOneThatGotItsNumber(t *testing.T) {
	s, _ := start(t, nil)
	testbed.Must(t, s.Pass(t.Context()))
	lost := open(t, s, "lost")
	fate := fateOf(s, lost.Position, time.Hour)
	testbed.Must(t, s.Redis.Drop(t.Context()))
	testbed.Must(t, s.Pass(t.Context()))
	if kept := open(t, s, "kept"); kept.Generation != lost.Generation || kept.Sequence != lost.Sequence {
		t.Fatalf("the records are at %v and %v", lost.Position, kept.Position)
	}
	if s.step(t.Context(), true) || <-fate != Passed || stored(t, s, "lost") != 0 {
		t.Fatal("the lost record's caller was not sent back to its key")
	}
}

func TestAWaitEndsAtItsDeadline(t *testing.T) {
	s, _ := start(t, nil)
	fate := fateOf(s, journal.Position{Generation: 1, Sequence: 7}, -time.Second)
	if s.step(t.Context(), true) || <-fate != Expired {
		t.Fatal("the caller still waits")
	}
}

func TestARecordFromBeforeARebuildCannotBeCommitted(t *testing.T) {
	s, _ := start(t, nil)
	testbed.Must(t, s.Pass(t.Context()))
	open(t, s, "first")
	testbed.Must(t, s.Pass(t.Context()))
	before, late := s.Cursor(), open(t, s, "late")
	testbed.Must(t, s.Redis.Drop(t.Context()))
	testbed.Must(t, s.Pass(t.Context()))
	_, err := s.db.Commit(t.Context(), 0, before, []*journal.Record{late})
	if !errors.Is(err, persist.ErrMoved) || stored(t, s, "late") != 0 {
		t.Fatalf("the late commit gave %v", err)
	}
}

func TestAnotherLedgersRedisIsNeitherUsedNorWiped(t *testing.T) {
	owner, redis := start(t, nil)
	testbed.Must(t, owner.Pass(t.Context()))
	open(t, owner, "unsynced")
	stranger, _ := start(t, redis)
	err := stranger.Pass(t.Context())
	if err == nil || stranger.Halted() == nil || stored(t, stranger, "unsynced") != 0 {
		t.Fatalf("the other database's pass gave %v", err)
	}
	testbed.Must(t, owner.Pass(t.Context()))
	if stored(t, owner, "unsynced") != 1 {
		t.Fatal("the unsynced record is gone")
	}
}

func TestOnlyAGapThatStaysShowsAnotherInstance(t *testing.T) {
	for _, each := range []struct {
		sequences []int64
		shared    bool
	}{
		{[]int64{7, 8, 9}, false},
		{[]int64{7, 9, 8, 10, 12, 11}, false},
		{[]int64{7, 9, 10}, true},
		{[]int64{7, 10, 9, 11}, true},
		{[]int64{7, 9, 10, 11, 12, 13, 14}, false},
	} {
		var s Syncer
		for _, sequence := range each.sequences {
			s.noteOwn(sequence)
		}
		if s.Shared() != each.shared {
			t.Errorf("after %v the partition is shared: %t, want %t", each.sequences, s.Shared(), each.shared)
		}
	}
}
