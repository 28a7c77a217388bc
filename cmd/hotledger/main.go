// Command hotledger is the balance service and its operator tools.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

// errDifferences ends a command that ran and has reported differences or a refusal.
var errDifferences = errors.New("differences found")

type commands struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve       serveCommand       `cmd:"" help:"Run the service."`
	Demo        demoCommand        `cmd:"" help:"Serve a scratch ledger with simulated ad campaigns, to try the dashboard."`
	Reconcile   reconcileCommand   `cmd:"" help:"Audit the stores, while traffic runs."`
	Repartition repartitionCommand `cmd:"" help:"Change the number of partitions, with every instance stopped."`
	Doctor      doctorCommand      `cmd:"" help:"Check the stores' settings, rights and clocks, and say how to mend them."`
	Migrate     migrateCommand     `cmd:"" help:"Set up or upgrade the tables, for a service whose role may not."`
	Copy        copyCommand        `cmd:"" help:"Move a stopped embedded ledger to an empty Postgres."`
	MendTime    mendTimeCommand    `cmd:"" help:"Bring back the time of a stopped ledger that a wrong clock moved into the future."`
	Retire      retireCommand      `cmd:"" help:"Move old months of entries out of Postgres and into files."`
	Status      statusCommand      `cmd:"" help:"Show the health of a running service."`
	Clock       clockCommand       `cmd:"" help:"Show or move the clock of a service that runs with --test-clock."`
	Events      eventsCommands     `cmd:"" help:"List the events that have not been delivered, or send them again."`
	Account     accountCommands    `cmd:"" help:"List, show, create and change accounts."`
	Lookup      lookupCommand      `cmd:"" help:"Show the operation of a key, with what was refunded or captured."`
	Holds       holdsCommand       `cmd:"" help:"List open holds, or those that were charged when they expired."`
	Items       itemsCommand       `cmd:"" help:"List the open items of a suspense register."`
	Usage       usageCommand       `cmd:"" help:"Write what was spent, refunded and credited, by period and group."`
	Import      importCommand      `cmd:"" help:"Import accounts or operations from a CSV file."`
	Export      exportCommand      `cmd:"" help:"Write an account's entries, or the whole ledger's, to standard output."`
	Balances    balancesCommand    `cmd:"" help:"Write each account's opening, in, out and closing for a period, with totals."`
	Lock        lockCommand        `cmd:"" help:"Close the past, so that nothing more can be dated in it."`
	Statement   statementCommand   `cmd:"" help:"Show how a bank's or a provider's statement is read."`
	Match       matchCommand       `cmd:"" help:"Match an outside statement against an account's entries."`
	Bench       benchCommands      `cmd:"" help:"Measure a running service, or serve a baseline to compare it with."`
	Completion  completionCommand  `cmd:"" help:"Print the script that completes commands and flags in a shell."`
}

func main() {
	err := run(os.Args[1:])
	switch {
	case err == nil:
	case errors.Is(err, errDifferences):
		os.Exit(1)
	default:
		// An error is kept to one line, whatever the library that it came from.
		warn(strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(2)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	parser, err := kong.New(&commands{Account: newAccountCommands()}, append(operationCommands(),
		kong.Name("hotledger"),
		kong.Description("A balance service for hot accounts."),
		kong.DefaultEnvars("HOTLEDGER"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": describeVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	if err != nil {
		return err
	}
	kongplete.Complete(parser)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; see hotledger --help", err)
	}
	return command.Run()
}
