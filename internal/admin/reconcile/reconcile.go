// Package reconcile audits the stores while traffic runs, and repairs what can
// be recomputed. It never edits an entry.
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
	// maxListed bounds the findings and incidents in a report, and so its memory.
	maxListed = 1000
)

// The kinds of finding.
const (
	Gap           = "gap"
	BadEntry      = "bad_entry"
	BadBalance    = "balance"
	BadHeld       = "held"
	BadGrant      = "grant"
	BrokenRule    = "rule"
	NoAccount     = "no_account"
	OneSided      = "one_sided"
	DuplicateKey  = "duplicate_key"
	UnindexedKey  = "unindexed_key"
	BadSubtotal   = "subtotal"
	RedisDiffers  = "redis_differs"
	WritesStopped = "halted"
)

// Finding is one difference. Version is the first entry at fault.
type Finding struct {
	Kind    string `json:"kind"`
	Account string `json:"account,omitempty"`
	Version int64  `json:"version,omitempty"`
	Detail  string `json:"detail"`
}

// fault is a finding that has yet to be given its place.
type fault struct{ kind, detail string }

func faultOf(kind, format string, args ...any) *fault {
	return &fault{kind, fmt.Sprintf(format, args...)}
}

// Report is the result of an audit.
type Report struct {
	Accounts int64 `json:"accounts"`
	Entries  int64 `json:"entries"`
	// Unsynced counts the operations that were only in the journal.
	Unsynced int64 `json:"unsynced"`
	// InFlight is the money, by currency, that had left one partition and not
	// yet reached another or come back.
	InFlight map[string]int64 `json:"in_flight"`
	Findings []Finding        `json:"findings"`
	// Unlisted counts the findings past the first thousand.
	Unlisted int64 `json:"unlisted,omitempty"`
	// Repaired lists the findings of the audit before a repair.
	Repaired  []Finding         `json:"repaired,omitempty"`
	Incidents []ledger.Incident `json:"incidents"`
	// Notes say what could not be checked.
	Notes []string `json:"notes,omitempty"`
}

// Auditor audits one ledger.
type Auditor struct {
	DB    *persist.DB
	Redis *cache.Cache
	// Syncer configures the rebuild of a repair, and has the partition count.
	Syncer syncer.Config
	// Progress is told how many entries have been read, and about how many there are.
	Progress func(done, total int64)
}

// audit is one run.
type audit struct {
	*Auditor
	Report
	partitions           []*cache.Partition
	total, retiredBefore int64
	// duplicates are the keys that have been reported as used twice.
	duplicates map[journal.KeyID]bool
	// cursors are those at the start, and tallies has the parents whose copies have yet to come out even.
	cursors []journal.Cursor
	tallies map[string]tally
	// repair writes recomputed balances back.
	repair bool
}

// Audit checks everything, and changes nothing.
func (a *Auditor) Audit(ctx context.Context) (Report, error) { return a.run(ctx, false) }

// Repair recomputes balances from sound histories, syncs every journal to its
// end, rebuilds Redis, and audits again. Only with discard does it rebuild a
// halted partition, whose Redis may hold the only copy of something.
func (a *Auditor) Repair(ctx context.Context, discard bool) (Report, error) {
	// Balances come first: unsynced entries can follow only from a right one.
	before, err := a.run(ctx, true)
	if err != nil {
		return before, err
	}
	for partition := 0; partition < a.Syncer.Partitions && !a.Redis.Embedded(); partition++ {
		err := syncer.New(a.DB, a.Redis, partition, a.Syncer).Rebuild(ctx, discard)
		if halt := (*syncer.Halt)(nil); err != nil && !errors.As(err, &halt) {
			return before, fmt.Errorf("cannot rebuild partition %d: %w", partition, err)
		}
	}
	after, err := a.run(ctx, false)
	left := map[Finding]bool{}
	for _, finding := range after.Findings {
		left[Finding{Kind: finding.Kind, Account: finding.Account}] = true
	}
	for _, finding := range before.Findings {
		if !left[Finding{Kind: finding.Kind, Account: finding.Account}] {
			after.Repaired = append(after.Repaired, finding)
		}
	}
	return after, err
}

func (a *Auditor) run(ctx context.Context, repair bool) (Report, error) {
	run := &audit{Auditor: a, repair: repair, duplicates: map[journal.KeyID]bool{}, tallies: map[string]tally{},
		Report: Report{InFlight: map[string]int64{}, Findings: []Finding{}}}
	for partition := range a.Syncer.Partitions {
		run.partitions = append(run.partitions, a.Redis.Partition(partition, a.Syncer.Partitions))
	}
	for _, step := range []func(context.Context) error{run.begin, run.checkPartitions, run.checkAccounts, run.checkTallies, run.checkPostingSettings, run.checkOldKeys, run.checkSubtotals} {
		if err := step(ctx); err != nil {
			return run.Report, err
		}
	}
	incidents, err := a.DB.Incidents(ctx, maxListed)
	run.Incidents = append([]ledger.Incident{}, incidents...)
	return run.Report, err
}

func (a *audit) begin(ctx context.Context) (err error) {
	if a.total, err = a.DB.CountEntries(ctx); err != nil {
		return err
	}
	if a.cursors, err = a.DB.Cursors(ctx); err != nil {
		return err
	}
	if a.retiredBefore, err = a.DB.KeptFrom(ctx); err != nil {
		return err
	}
	ownerless, err := a.DB.FirstOwnerless(ctx)
	a.checkOwnerless(ownerless)
	return err
}

func (a *audit) find(kind, account string, version int64, format string, args ...any) {
	if len(a.Findings) == maxListed {
		a.Unlisted++
		return
	}
	a.Findings = append(a.Findings, Finding{kind, account, version, fmt.Sprintf(format, args...)})
}

func (a *audit) checkOwnerless(id string) {
	if id != "" {
		a.find(NoAccount, id, 0, "it has entries, but no row in accounts")
	}
}

func (a *audit) checkAccounts(ctx context.Context) error {
	for after := ""; ; {
		accounts, err := a.DB.AuditAccounts(ctx, after, accountsPerPage)
		if err == nil {
			err = a.checkHistories(ctx, accounts)
		}
		if err == nil && !a.Redis.Embedded() {
			err = a.checkRedis(ctx, accounts)
		}
		a.Accounts += int64(len(accounts))
		if err != nil || len(accounts) < accountsPerPage {
			return err
		}
		after = accounts[len(accounts)-1].ID
	}
}
