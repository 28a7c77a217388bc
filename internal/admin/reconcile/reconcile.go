// Package reconcile audits the stores while traffic runs, and repairs what can
// be recomputed. It never edits an entry.
//
// An audit reads each account's history once, in order (history.go). The checks that need only that
// history follow it entry by entry: holds.go, grants.go, debts.go, rules.go and total.go. Those that
// read other rows take a page of entries at a time: sides.go, keys.go, refunds.go and revocations.go.
package reconcile

import (
	"context"
	"errors"
	"fmt"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	accountsPerPage = 500
	entriesPerPage  = 5000
)

// Auditor audits one ledger.
type Auditor struct {
	DB    *persist.DB
	Redis *cache.Cache
	// Syncer configures the rebuild of a repair, and has the partition count.
	Syncer syncer.Config
	// Progress is told how many entries have been read, and about how many there are.
	Progress func(done, total int64)
}

// audit is the state of one pass over the ledger.
type audit struct {
	*Auditor
	Report
	// repair has recomputed balances written back.
	repair     bool
	partitions []*cache.Partition

	// These are read when the audit begins.
	cursors          []journal.Cursor
	estimatedEntries int64
	retiredBefore    int64
	// upgradedAt is the time of the last entry that an earlier release committed, or 0.
	upgradedAt int64
	// mendedAt has the times that mend-time gave to entries from the future.
	mendedAt []int64
	// locks are the steps by which the past was closed, the latest first.
	locks []persist.Lock

	// duplicates are the keys that have been reported as used twice.
	duplicates map[journal.KeyID]bool
	// revoked sums the revocations of the plain credits of the account that is being read.
	revoked revokedSums
	// copySums has the parents whose copies do not yet match their budgets' entries.
	copySums map[string]checksum
	// transferred is, for each currency, the sum of both sides of the transfers within a partition.
	transferred map[currency]int64
	refunded    refundSums
}

// Audit checks everything, and changes nothing.
func (a *Auditor) Audit(ctx context.Context) (Report, error) { return a.run(ctx, false) }

// Repair recomputes balances from sound histories, syncs every journal to its
// end, rebuilds Redis, and audits again. Only with discard does it rebuild a
// halted partition, whose Redis may hold the only copy of something.
func (a *Auditor) Repair(ctx context.Context, discard bool) (Report, error) {
	// Balances come first, because unsynced entries can follow only from a right one.
	before, err := a.run(ctx, true)
	if err != nil {
		return before, err
	}
	if err := a.rebuildRedis(ctx, discard); err != nil {
		return before, err
	}
	after, err := a.run(ctx, false)
	after.Repaired = findingsGone(before.Findings, after.Findings)
	return after, err
}

func (a *Auditor) rebuildRedis(ctx context.Context, discard bool) error {
	if a.Redis.Embedded() {
		return nil
	}
	for partition := range a.Syncer.Partitions {
		err := syncer.New(a.DB, a.Redis, partition, a.Syncer).Rebuild(ctx, discard)
		// The next audit reports a partition that stays halted.
		var halt *syncer.Halt
		if err != nil && !errors.As(err, &halt) {
			return fmt.Errorf("cannot rebuild partition %d: %w", partition, err)
		}
	}
	return nil
}

// findingsGone returns the earlier findings whose accounts no longer have one of that kind.
func findingsGone(before, after []Finding) (gone []Finding) {
	type subject struct{ kind, account string }
	left := map[subject]bool{}
	for _, finding := range after {
		left[subject{finding.Kind, finding.Account}] = true
	}
	for _, finding := range before {
		if !left[subject{finding.Kind, finding.Account}] {
			gone = append(gone, finding)
		}
	}
	return gone
}

func (a *Auditor) run(ctx context.Context, repair bool) (Report, error) {
	run := &audit{
		Auditor:     a,
		Report:      Report{InFlight: map[string]int64{}, Findings: []Finding{}},
		repair:      repair,
		duplicates:  map[journal.KeyID]bool{},
		copySums:    map[string]checksum{},
		transferred: map[currency]int64{},
	}
	for partition := range a.Syncer.Partitions {
		run.partitions = append(run.partitions, a.Redis.Partition(partition, a.Syncer.Partitions))
	}
	steps := []func(context.Context) error{
		run.begin,
		run.checkPartitions,
		run.checkAccounts,
		run.checkPostingSettings,
		run.checkFormat1Keys,
		run.checkRollups,
		run.listIncidents,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return run.Report, err
		}
	}
	return run.Report, nil
}

func (a *audit) begin(ctx context.Context) (err error) {
	a.estimatedEntries, err = estimateEntries(ctx, a.DB)
	if err != nil {
		return err
	}
	a.cursors, err = a.DB.Cursors(ctx)
	if err != nil {
		return err
	}
	a.retiredBefore, err = a.DB.KeptFrom(ctx)
	if err != nil {
		return err
	}
	a.mendedAt, err = readMendedTimes(ctx, a.DB)
	if err != nil {
		return err
	}
	a.locks, err = a.DB.EnforcedLocks(ctx)
	if err != nil {
		return err
	}
	a.upgradedAt, err = readUpgradedAt(ctx, a.DB)
	return err
}

// checkAccounts goes through all accounts, and then checks the sums that span them.
func (a *audit) checkAccounts(ctx context.Context) error {
	ownerless, err := readFirstOwnerless(ctx, a.DB)
	if err != nil {
		return err
	}
	a.checkOwnerless(ownerless)

	for after := ""; ; {
		accounts, err := readAccounts(ctx, a.DB, after)
		if err != nil {
			return err
		}
		a.Accounts += int64(len(accounts))
		if err := a.checkHistories(ctx, accounts); err != nil {
			return err
		}
		if err := a.checkRedis(ctx, accounts); err != nil {
			return err
		}
		if len(accounts) < accountsPerPage {
			break
		}
		after = accounts[len(accounts)-1].ID
	}
	a.checkCopySums()
	a.checkTransferred()
	return nil
}

func (a *audit) checkOwnerless(id string) {
	if id != "" {
		a.find(NoAccount, id, 0, "it has entries, but no row in accounts")
	}
}

func (a *audit) listIncidents(ctx context.Context) error {
	incidents, err := a.DB.Incidents(ctx, maxListed)
	// An empty list must be [] in JSON, and not null.
	a.Incidents = append([]ledger.Incident{}, incidents...)
	return err
}
