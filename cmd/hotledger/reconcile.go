package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/admin/reconcile"
)

type reconcileCommand struct {
	storeFlags   `embed:""`
	JSON         bool `name:"json" help:"Print the report as JSON."`
	Repair       bool `help:"Recompute balances from the entries, and rebuild Redis. No entry is edited or dropped."`
	DiscardRedis bool `help:"With --repair: also rebuild a halted partition, losing what only Redis held."`
}

func (*reconcileCommand) Help() string {
	return `Exits with 0 when all agrees, 1 on findings, and 2 when it could not run. Example:

    hotledger reconcile --redis redis://localhost:6379 --postgres postgres://hotledger@localhost/hotledger`
}

func (c *reconcileCommand) Run(ctx context.Context) error {
	if c.DiscardRedis && !c.Repair {
		return errors.New("--discard-redis needs --repair")
	}
	stores, partitions, err := c.openExisting(ctx, c.Repair)
	if err != nil {
		return err
	}
	defer stores.close()

	bar := newProgressBar("entries")
	auditor := reconcile.Auditor{
		DB:       stores.db,
		Redis:    stores.redis,
		Syncer:   stores.toolSyncer(partitions),
		Progress: bar.show,
	}
	var report reconcile.Report
	if c.Repair {
		report, err = auditor.Repair(ctx, c.DiscardRedis)
	} else {
		report, err = auditor.Audit(ctx)
	}
	bar.clear()
	if err != nil {
		return err
	}
	if c.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		printAudit(&report)
	}
	if err == nil && len(report.Findings) > 0 {
		return errDifferences
	}
	return err
}

// incidentsPrinted keeps an old ledger's report short. --json has the rest.
const incidentsPrinted = 10

func printAudit(report *reconcile.Report) {
	for _, incident := range report.Incidents[:min(len(report.Incidents), incidentsPrinted)] {
		fmt.Printf("incident  %s, partition %d, %s: %s; %d operations orphaned\n",
			incident.At.Format(time.RFC3339), incident.Partition, incident.Kind, incident.Detail, incident.Orphaned)
	}
	for _, note := range report.Notes {
		fmt.Println("note     ", note)
	}
	for _, currency := range slices.Sorted(maps.Keys(report.InFlight)) {
		fmt.Printf("in flight %d minor units of %s\n", report.InFlight[currency], currency)
	}
	printFindings("repaired ", report.Repaired)
	printFindings("FINDING  ", report.Findings)
	fmt.Printf(
		"Accounts: %d. Entries: %d. Unsynced operations: %d. Incidents: %d. Findings: %d.\n",
		report.Accounts,
		report.Entries,
		report.Unsynced,
		len(report.Incidents),
		int64(len(report.Findings))+report.Unlisted,
	)
}

func printFindings(label string, findings []reconcile.Finding) {
	for _, finding := range findings {
		place := finding.Kind
		if finding.Account != "" {
			place += fmt.Sprintf(", account %q, entry %d", finding.Account, finding.Version)
		}
		fmt.Printf("%s %s: %s\n", label, place, finding.Detail)
	}
}
