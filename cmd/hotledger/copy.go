package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	copier "github.com/hotledger/hotledger/internal/admin/copy"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/persist"
)

type copyCommand struct {
	DataDir  string `default:"./hotledger-data" placeholder:"DIR" help:"Folder of the embedded ledger, whose server must be stopped."`
	Postgres string `required:"" placeholder:"URL" help:"An empty Postgres database: postgres://."`
	Redis    string `placeholder:"URL" help:"The Redis that will serve the copy, to check that it is empty."`
}

func (*copyCommand) Help() string {
	return `Copies everything in one transaction, and then reconciles the copy. It is safe to interrupt and repeat. Example:

    hotledger copy --data-dir ./hotledger-data --postgres postgres://hotledger@localhost/hotledger`
}

func (c *copyCommand) Run(ctx context.Context) error {
	if !hasLedger(c.DataDir) {
		return fmt.Errorf("there is no ledger in %s; give --data-dir", c.DataDir)
	}
	redis, err := openRedis(ctx, c.Redis)
	if err != nil {
		return err
	}
	defer redis.Close()
	source, err := persist.OpenToCopy(ctx, c.DataDir)
	if err != nil {
		return err
	}
	defer source.Close()
	if clock, err := source.TestClock(ctx); err != nil || clock != nil {
		return cmp.Or(err, fmt.Errorf("the ledger in %s began on a test clock, so it stays embedded", c.DataDir))
	}
	if err := c.refuseEarlierLedger(ctx); err != nil {
		return err
	}
	target, err := persist.Open(ctx, c.Postgres, persist.MinPoolSize)
	if err != nil {
		return err
	}
	defer target.Close()

	move := copier.Copy{
		Source: source,
		Dir:    c.DataDir,
		Target: target,
		Redis:  redis,
		Copied: func(table string, rows int64) { fmt.Printf("%s: %d rows\n", table, rows) },
	}
	partitions, err := move.Run(ctx)
	if err != nil {
		return err
	}
	bar := newProgressBar("entries")
	copied := stores{db: target, redis: redis}
	auditor := reconcile.Auditor{DB: target, Redis: redis, Syncer: copied.toolSyncer(partitions), Progress: bar.show}
	report, err := auditor.Audit(ctx)
	bar.clear()
	if err != nil {
		return fmt.Errorf("the copy is made, but not reconciled; run this again: %w", err)
	}
	printAudit(&report)
	if len(report.Findings) > 0 {
		return errDifferences
	}
	fmt.Printf("Serve the copy with --redis, --postgres and --partitions %d. %s can no longer be served.\n",
		partitions, c.DataDir)
	return nil
}

// refuseEarlierLedger keeps a mistaken --postgres from upgrading the ledger that it names.
func (c *copyCommand) refuseEarlierLedger(ctx context.Context) error {
	db, err := persist.Open(ctx, c.Postgres, persist.MinPoolSize, persist.Unmigrated)
	if err != nil {
		return err
	}
	defer db.Close()
	schema, err := db.StoredSchema(ctx)
	if schema > 0 && schema < persist.Schema {
		return errors.New("that Postgres database has the tables of an earlier release, and perhaps another ledger; " +
			"give an empty database, or run hotledger migrate on it")
	}
	return err
}
