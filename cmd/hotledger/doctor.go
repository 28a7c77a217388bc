package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/admin/doctor"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

type doctorCommand struct {
	storeFlags `embed:""`
	Ack        ledger.Ack `default:"database" enum:"database,journal" help:"journal if the instances have --ack journal or --allow-journal-ack."`
	JSON       bool       `name:"json" help:"Print the findings as JSON."`
}

func (*doctorCommand) Help() string {
	return `Run it on an instance's host, with that instance's stores. It changes nothing, and also reads a ledger of an
earlier release. Exits with 0 when there is nothing to mend, 1 on findings, and 2 when it could not run. Example:

    hotledger doctor --redis redis://localhost:6379 --postgres postgres://hotledger@localhost/hotledger`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	if c.embedded() && c.Postgres == "" && !hasLedger(c.dataDir()) {
		return noLedgerIn(c.dataDir())
	}
	findings, err := c.examine(ctx, doctor.Deployment{Ack: c.Ack})
	if unfit, ok := errors.AsType[*persist.Unfit](err); ok {
		// A database that cannot even be opened is a finding too.
		fatal := doctor.Finding{Level: doctor.Fatal, Check: unfit.Check, Problem: unfit.Problem, Mend: unfit.Mend}
		findings = []doctor.Finding{fatal}
	} else if err != nil {
		return err
	}
	toMend := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level != doctor.Note })
	if err := c.print(findings, toMend); err != nil {
		return err
	}
	if toMend {
		return errDifferences
	}
	return nil
}

func (c *doctorCommand) print(findings []doctor.Finding, toMend bool) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(map[string]any{"findings": findings})
	}
	for _, f := range findings {
		fmt.Printf("%-7s  %s: %s\n         To mend: %s\n", f.Level, f.Check, f.Problem, f.Mend)
	}
	if !toMend {
		fmt.Println("Nothing needs mending.")
	}
	return nil
}

// examineTimeout lets an instance start although a store hangs or a table is locked.
const examineTimeout = 10 * time.Second

// examine checks the stores as they are, on connections of its own.
func (f *storeFlags) examine(ctx context.Context, deployment doctor.Deployment) ([]doctor.Finding, error) {
	stores, err := f.openWith(ctx, persist.OpenUnmigrated, persist.Unmigrated)
	if err != nil {
		return nil, err
	}
	defer stores.close()
	ctx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	deployment.DB = stores.db
	deployment.Redis = stores.redis
	return deployment.Check(ctx), nil
}

// checkDeployment comes before the migration, so that an instance which cannot run does not
// stop those of an earlier release.
func (c *serveCommand) checkDeployment(ctx context.Context, log *slog.Logger) error {
	// A new data directory has nothing to check, and opening it names any other fault.
	if c.embedded() && !hasLedger(c.dataDir()) {
		return nil
	}
	deployment := doctor.Deployment{Ack: c.Ack, Starting: true}
	if c.AllowJournalAck {
		deployment.Ack = ledger.AckJournal
	}
	findings, err := c.examine(ctx, deployment)
	for _, f := range findings {
		if f.Level == doctor.Fatal {
			return errors.New(f.String())
		}
	}
	for _, f := range findings {
		if f.Level == doctor.Warning {
			log.Warn(f.String(), "check", f.Check)
		}
	}
	return err
}
