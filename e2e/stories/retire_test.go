package stories

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/internal/admin/retire"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func (s *stage) retirement(month, dir string) *retire.Retirement {
	return &retire.Retirement{DB: s.db, Redis: s.cache, Before: moment(month + "-01T00:00:00Z"), Dir: dir,
		Now: s.Engine.Now, RedisClock: s.Engine.Now, Retired: func(time.Time, int64, string) {}}
}

func retireBefore(month string) deed {
	return deed{"retire before " + month, func(s *stage) (any, error) {
		return nil, s.retirement(month, s.t.TempDir()).Run(s.ctx)
	}}
}

func notRetired(month, reason string) step {
	return step{deed{"fail to retire before " + month, func(s *stage) (any, error) {
		if _, err := retireBefore(month).do(s); err == nil || !strings.Contains(err.Error(), reason) {
			return nil, fmt.Errorf("want a refusal with %q: %w", reason, err)
		}
		return nil, nil
	}}, ok}
}

// counts runs a query of one number, which is the fact n.
func counts(query string) deed {
	return deed{query, func(s *stage) (any, error) {
		return map[string]int64{"n": testbed.Query[int64](s.t, s.postgres, query)}, nil
	}}
}

// timedKey is a UUIDv7 of the moment at which stories start.
func timedKey(n int) string {
	ms := curtain.UnixMilli()
	return fmt.Sprintf("%08x-%04x-7000-8000-%012x", ms>>16, ms&0xffff, n)
}

func TestRetiredKeysAnswerExactly(t *testing.T) {
	many := make([]op, 1000)
	for i := range many {
		many[i] = debit(timedKey(i), int64(1+i%3))
	}
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 5000), ok},
			{open("b", 0), ok},
			{open("full", most), ok},
			{debit("noted", 1).noting("why", "rent"), ok},
			{batch(many...), ok},
			{void("v1", "never"), ok},
			{batch(hold("closed", 5), release("r1", "closed"), hold("expired", 5).noting("job", "7")), ok},
			{transfer("t1", "b", 30), ok},
			{transfer("t2", "full", 30), rejected("balance_overflow")},
			{at("2030-02-02T00:00:00Z"), ok},
			{claimsJob, ok},
			{retireBefore("2030-02"), ok},
			{retireBefore("2030-02"), ok},
			{counts("SELECT entries FROM retired_months"), shows("n=1014")},
			{counts("SELECT count(*) - count(DISTINCT partition) FROM commits WHERE at < '2030-02-01'"), shows("n=0")},
			{counts("SELECT count(DISTINCT partition) FROM commits WHERE at < '2030-02-01'"), shows("n=3")},

			{many[999], refused("already_applied")},
			{debit(timedKey(999), 2), refused("key_reused")},
			{debit(timedKey(1000), 1), shows("replayed=")},
			{debit("noted", 1).noting("why", "rent"), refused("already_applied")},
			{debit("noted", 1), refused("key_reused")},
			{lookUp("a", "noted"), refused("already_applied")},
			{refund("r2", timedKey(0), 1), refused("operation_not_found")},
			{debit("never", 1), refused("key_voided")},
			{void("v1", "never"), refused("already_applied")},
			{capture("k1", "closed", 1), refused("hold_closed")},
			{capture("k1", "expired", 5), shows("amount=5")},
			{transfer("t1", "b", 30), refused("already_applied")},
			{transfer("t1", "b", 31), refused("key_reused")},
			{void("v2", "t1"), refused("already_applied")},
			{transfer("t2", "full", 30), refused("balance_overflow")},
			{lookUp("a", "t2"), refused("balance_overflow")},
			{void("v2", "t2"), ok},
			{read("b"), shows("balance=30 version=2")},
		})
		id := journal.KeyID{Account: "a", Key: "expired"}
		found, err := s.db.Read(s.ctx, 0, journal.Wanted{Keys: []journal.KeyID{id}})
		if s.must(err); found.Keys[id].Metadata != `{"job":"7"}` {
			s.t.Errorf("a hold that could still be captured lost its metadata: %+v", found.Keys[id])
		}
		s.audit()
	}, flushed)
}

func TestAMonthThatWasDroppedByHandStillKeepsItsKeysFromApplying(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play(newYear)
		s.play([]step{
			{sql("DROP TABLE entries_2030_12"), ok},
			{debit("d1", 10), refused("already_applied")},
			// Only the run knew the request, so these cannot be told from a resend.
			{debit("d1", 11), refused("already_applied")},
			{open("a", 5), refused("account_exists")},
			{read("a"), shows("balance=90 version=6")},
		})
		s.audit()
	}, flushed)
}

func TestHistorySaysThatARangeIsRetired(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play(newYear)
		// after goes on from the first so many entries, as they were paged before the retirement.
		after := func(entries int) deed {
			page, err := s.Reader.Entries(
				s.ctx,
				ledger.HistoryQuery{Account: "a", Paging: ledger.Paging{Limit: entries}},
			)
			s.must(err)
			return deed{"the next page", func(s *stage) (any, error) {
				return s.Reader.Entries(
					s.ctx,
					ledger.HistoryQuery{Account: "a", Paging: ledger.Paging{Limit: 1, After: *page.Next}},
				)
			}}
		}
		s.play([]step{
			{open("young", 1), ok},
			{retireBefore("2031-01"), ok},
			{history(between("2030-12-01T00:00:00Z", "")), refused("invalid_request")},
			{history(between("", "2031-01-01T00:00:00Z")), refused("invalid_request")},
			{history(between("", "2030-06-01T00:00:00Z")), lists()},
			{history(between("2031-01-01T00:00:00Z", "")), lists("version=4", "version=5", "version=6")},
			{history(ledger.HistoryQuery{Account: "young", From: moment("2030-12-01T00:00:00Z")}), lists("version=1")},
			{after(2), refused("invalid_request")},
			{after(3), lists("version=4")},
		})
	}, servers)
}

func TestMonthsThatAreStillNeededStay(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("bank", 0), ok},
			{open("till", 0, posting("bank", "1h", "each")), ok},
			{credit("c1", 5).on("till"), ok},
			{open("a", 100), ok},
			{open("b", 0), ok},
			{pause("b"), ok},
			{batch(transfer("t1", "b", 30)), lists("error=outcome_unknown")},
			notRetired("2030-02", "2030-01 is not over"),
			{at("2030-02-02T00:00:00Z"), ok},
			notRetired("2030-02", `"t1" from "a" to "b" of 2030-01-15 is still in flight`),
			{claimsJob, ok},
			notRetired("2030-02", `entry 2 of "till", of 2030-01-15, is not posted`),
			{postingJob, ok},
			{sql("ALTER TABLE commits ADD CONSTRAINT jam CHECK (false) NOT VALID"), ok},
		})
		unsynced := s.Apply(
			s.ctx,
			[]ledger.Operation{{Type: ledger.Debit, Account: "a", Key: "late", Amount: 1}},
			ledger.AckJournal,
		)
		if unsynced[0].Problem != nil {
			s.t.Fatal(unsynced[0].Problem)
		}
		s.play([]step{
			{at("2030-03-02T00:00:00Z"), ok},
			notRetired("2030-03", "not synced"),
			{counts("SELECT count(*) FROM retired_months"), shows("n=0")},
			{sql("ALTER TABLE commits DROP CONSTRAINT jam"), ok},
		})
		s.must(s.Engine.Of("a").Sync(s.ctx))
		s.play([]step{{retireBefore("2030-03"), ok}, {debit("late", 1), refused("already_applied")}})
		s.audit()
	}, servers)
}

func TestRetiringWaitsForAReportWithoutStallingWritesAndCanBeRepeated(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play(newYear)
		dir := s.t.TempDir()
		file, retirement := filepath.Join(dir, "entries_2030_12.jsonl.gz"), s.retirement("2031-01", dir)
		s.must(os.WriteFile(file, []byte("another ledger's"), 0o600))
		if err := retirement.Run(s.ctx); err == nil || !strings.Contains(err.Error(), "is there already") {
			s.t.Fatalf("over another file: %v", err)
		}
		s.must(os.Rename(file, file+".part"))

		report, err := pgx.Connect(s.ctx, s.postgres)
		s.must(err)
		_, err = report.Exec(s.ctx, "BEGIN; SELECT count(*) FROM entries")
		s.must(err)
		ctx, interrupt := context.WithCancel(s.ctx)
		ended := make(chan error)
		go func() { ended <- retirement.Run(ctx) }()
		testbed.Eventually(s.t, "the drop to wait for its lock", func() bool {
			return s.take(
				step{
					counts("SELECT count(*) FROM pg_locks WHERE relation = 'runs'::regclass AND NOT granted"),
					shows("n=1"),
				},
			) == ""
		})
		s.play([]step{{debit("meanwhile", 1), balance(89)}})
		if interrupt(); <-ended == nil {
			s.t.Fatal("the month was dropped under a report")
		}
		s.play([]step{{debit("d1", 10), replayed}})

		s.must(report.Close(s.ctx))
		s.must(retirement.Run(s.ctx))
		s.play(
			[]step{
				{debit("d1", 11), refused("key_reused")},
				{counts("SELECT entries FROM retired_months WHERE file <> ''"), shows("n=4")},
			},
		)
		if files, _ := filepath.Glob(filepath.Join(dir, "*")); len(files) != 1 || files[0] != file {
			s.t.Errorf("the folder has %v", files)
		}
		s.audit()
	}, servers)
}

func TestTheEmbeddedStoresRetireNothing(t *testing.T) {
	onEach(t, 1, func(s *stage) { s.play([]step{notRetired("2030-01", "hotledger copy")}) }, embedded)
}
