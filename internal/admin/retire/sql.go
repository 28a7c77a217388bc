package retire

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/usage"
	"github.com/hotledger/hotledger/persist"
)

// All reads here are short pages, since a long snapshot would bloat the hot rows.

func ownsRuns(ctx context.Context, db *persist.DB) (owns bool, err error) {
	query := db.From(ctx, "pg_class", "pg_has_role(t.relowner, 'USAGE')").Where("t.oid = 'runs'::regclass")
	err = query.Row().Scan(&owns)
	return owns, err
}

// transferInTransit returns one that began before a time and has not ended, or nil.
func transferInTransit(ctx context.Context, db *persist.DB, before time.Time) (*journal.Claim, error) {
	query := db.From(ctx, "claims", persist.ClaimColumns).
		Where("t.state = 'open' AND t.kind = ? AND t.at < ?", journal.ClaimTransit, before).
		Limit(1)
	return persist.First(persist.Collect(query, persist.ScanClaim))
}

// inMonth starts a query of exactly the rows that a month's table holds, whatever its bounds are.
func inMonth(ctx context.Context, db *persist.DB, month persist.Month, table, columns string) *gorm.DB {
	return db.From(ctx, table, columns).Where("t.at >= ? AND t.at < ?", month.From, month.To)
}

func countEntries(ctx context.Context, db *persist.DB, month persist.Month) (count int64, err error) {
	err = inMonth(ctx, db, month, "runs", "COALESCE(sum(COALESCE(t.count, 1)), 0)::bigint").Row().Scan(&count)
	return count, err
}

const runOrder = "t.account, t.at, t.version"

// runsAfter returns the runs of a month that come after one, by account and in order: at least
// one if there is one, and then more until they have entriesPerPage entries.
func runsAfter(ctx context.Context, db *persist.DB, month persist.Month, after *journal.Run) ([]journal.Run, error) {
	candidates := inMonth(ctx, db, month, "runs", "*").
		Where("("+runOrder+") > (?, ?, ?)", after.Account, db.At(after.At), after.Version).
		Order(runOrder).
		Limit(entriesPerPage)
	query := db.Raw(ctx, "SELECT "+persist.RunColumns+` FROM (
			SELECT t.*, sum(COALESCE(t.count, 1))
				OVER (ORDER BY `+runOrder+` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
			FROM (?) t
		) t WHERE COALESCE(earlier, 0) < ? ORDER BY `+runOrder, candidates, entriesPerPage)
	return persist.Collect(query, persist.ScanRun)
}

// storeRemains stores what stays of runs that are about to be dropped. It may be repeated.
func storeRemains(ctx context.Context, db *persist.DB, all []journal.Remains) error {
	accounts := make([]string, len(all))
	versions := make([]int64, len(all))
	lines := make([][]byte, len(all))
	for i, remains := range all {
		accounts[i] = remains.Account
		versions[i] = remains.Version
		lines[i] = remains.Lines
	}
	return db.Durably(ctx, persist.Query{
		SQL: `INSERT INTO retired_keys (account, version, lines)
			SELECT * FROM unnest($1::text[], $2::bigint[], $3::bytea[])
			ON CONFLICT (account, version) DO UPDATE SET lines = excluded.lines`,
		Args: []any{accounts, versions, lines},
	})
}

// runsPerRead bounds one read of the view entries, unless that many runs have one account and time.
const runsPerRead = 500

// pageEnd is the account and time with which a page of the view entries ends.
type pageEnd struct {
	account string
	at      int64
}

func scanPageEnd(r persist.Row, end *pageEnd) error {
	return r.Scan(&end.account, (*persist.Moment)(&end.at))
}

// visitEntries visits each row that the view entries has for a month, as a JSON object of all
// its columns, by account and in order.
func visitEntries(ctx context.Context, db *persist.DB, month persist.Month, visit func(object []byte) error) error {
	const later = "(t.account, t.at) > (?, ?)"
	for after := (&pageEnd{}); after != nil; {
		runs := inMonth(ctx, db, month, "runs", "t.account, t.at").
			Where(later, after.account, db.At(after.at)).
			Order("t.account, t.at")
		end, err := persist.First(persist.Collect(runs.Offset(runsPerRead).Limit(1), scanPageEnd))
		if err != nil {
			return err
		}
		page := inMonth(ctx, db, month, "entries", "to_json(t)::text").
			Where(later, after.account, db.At(after.at)).
			Order(runOrder)
		if end != nil {
			page = page.Where("(t.account, t.at) <= (?, ?)", end.account, db.At(end.at))
		}
		if err := visitPage(ctx, db, page, visit); err != nil {
			return err
		}
		after = end
	}
	return nil
}

func visitPage(ctx context.Context, db *persist.DB, page *gorm.DB, visit func(object []byte) error) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		// The planner takes each run for a hundred rows, and would compile the query for every page.
		if err := tx.Exec("SELECT set_config('jit', 'off', true)").Error; err != nil {
			return err
		}
		_, err := persist.Collect(tx.Raw("?", page), func(r persist.Row, _ *struct{}) error {
			var object []byte
			if err := r.Scan(&object); err != nil {
				return err
			}
			return visit(object)
		})
		return err
	})
}

var errBusy = errors.New("another session is using the table runs")

// dropMonth drops a month whose remains are kept and records that, in one transaction.
// Writes queue behind its wait for the lock, so after 50 ms it gives up with errBusy.
func dropMonth(ctx context.Context, db *persist.DB, month persist.Month, entries int64, file string) error {
	err := db.Write(ctx, func(tx *gorm.DB) error {
		// The table may have been made again after its first entries were dropped. Its remains
		// are then complete only from where history started.
		err := tx.Exec(`INSERT INTO retired_months (month, entries, file, starts_at, ends_at)
			VALUES (?, ?, ?, greatest(?, (SELECT max(at) FROM history_starts)), ?)
			ON CONFLICT (month) DO UPDATE SET entries = retired_months.entries + excluded.entries`,
			month.FirstDay, entries, file, month.From, month.To).Error
		if err != nil {
			return err
		}
		if err := tx.Exec("INSERT INTO history_starts VALUES (?) ON CONFLICT DO NOTHING", month.To).Error; err != nil {
			return err
		}
		if err := tx.Exec("SELECT set_config('lock_timeout', '50ms', true)").Error; err != nil {
			return err
		}
		return tx.Exec("DROP TABLE " + month.Table).Error
	})
	const lockNotAvailable, deadlock = "55P03", "40P01"
	if code := persist.SQLState(err); code == lockNotAvailable || code == deadlock {
		return fmt.Errorf("%w: %w", errBusy, err)
	}
	return err
}

// dropDerived deletes what other tables say of the entries before a time.
func dropDerived(ctx context.Context, db *persist.DB, before time.Time) error {
	if err := dropCommits(ctx, db, before); err != nil {
		return err
	}
	_, err := db.Exec(ctx, "DELETE FROM flights WHERE slow IN (0, 1) AND ended_at < ?", before.Add(-2*time.Minute))
	if err != nil {
		return err
	}
	return usage.DropBefore(ctx, db, before)
}

// commitsPerDelete keeps each transaction short.
const commitsPerDelete = 10_000

// chain is the commits of one partition in one epoch.
type chain struct{ epoch, partition int64 }

func scanChain(r persist.Row, c *chain) error { return r.Scan(&c.epoch, &c.partition) }

// dropCommits deletes the commits that ended before a time, oldest first, but for the last of
// each chain. So a reader of the feed has lost entries exactly if the next row after its place
// has a first_at before the start of history.
func dropCommits(ctx context.Context, db *persist.DB, before time.Time) error {
	const inChain = "epoch = @epoch AND partition = @partition"
	const deleteOldest = "DELETE FROM commits WHERE " + inChain + ` AND sequence < (
		SELECT max(sequence)
		FROM (SELECT sequence, at FROM commits WHERE ` + inChain + ` ORDER BY sequence LIMIT @page) t
		WHERE at < @before)`
	done := chain{epoch: -1}
	for {
		later := db.From(ctx, "commits", "epoch, partition").
			Where("(epoch, partition) > (?, ?)", done.epoch, done.partition).
			Order("epoch, partition")
		next, err := persist.First(persist.Collect(later.Limit(1), scanChain))
		if next == nil {
			return err
		}
		deleted, err := db.Exec(ctx, deleteOldest, map[string]any{
			"epoch":     next.epoch,
			"partition": next.partition,
			"page":      commitsPerDelete,
			"before":    before,
		})
		if err != nil {
			return err
		}
		if deleted == 0 {
			done = *next
		}
	}
}
