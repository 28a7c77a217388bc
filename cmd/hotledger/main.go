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
)

// errDifferences ends a check or an import that ran and has reported
// differences or refused rows.
var errDifferences = errors.New("differences found")

var commands []kong.Option

func main() {
	err := run(os.Args[1:])
	switch {
	case err == nil:
	case errors.Is(err, errDifferences):
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "hotledger:", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(2)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	parser, err := kong.New(&struct{}{}, append(commands,
		kong.Name("hotledger"),
		kong.Description("A balance service for hot accounts."),
		kong.DefaultEnvars("HOTLEDGER"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)...)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; see hotledger --help", err)
	}
	return command.Run()
}
