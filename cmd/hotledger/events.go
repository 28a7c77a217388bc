package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

type eventsCommands struct {
	List   eventsListCommand   `cmd:"" default:"withargs" help:"List the events that have not been delivered."`
	Resend eventsResendCommand `cmd:"" help:"Send undelivered events again, at once."`
}

// eventFlags choose among the undelivered events. They have the fields of ledger.EventFilter.
type eventFlags struct {
	ID       string `env:"-" placeholder:"ID" help:"Only the event with this id."`
	Type     string `env:"-" placeholder:"TYPE" help:"Only this type: available.low, grant.lapsed or incident."`
	Account  string `env:"-" placeholder:"ID" help:"Only this account's."`
	Receiver string `env:"-" placeholder:"NAME" help:"Only this receiver's, by its name in the list."`
	State    string `env:"-" placeholder:"STATE" help:"Only those that are pending, or that have failed for 72 hours."`
}

type eventsListCommand struct {
	eventFlags
	JSON bool `help:"Print a line of JSON for each, with the whole event."`
	serviceFlags
}

func (*eventsListCommand) Help() string {
	return `An event has a line for each receiver that has not taken it, and is kept for 30 days.

    hotledger events --state failed`
}

func (c *eventsListCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	table := sheet.NewTable(os.Stdout)
	listed := 0
	for row, err := range service.UndeliveredEvents(ctx, ledger.EventFilter(c.eventFlags)) {
		switch {
		case err != nil:
		case c.JSON:
			err = json.NewEncoder(os.Stdout).Encode(row)
		default:
			err = addEventLine(table, row, listed == 0)
		}
		if err != nil {
			return errors.Join(err, table.Flush())
		}
		listed++
	}
	if listed == 0 && !c.JSON {
		fmt.Println("No such event is waiting.")
	}
	return table.Flush()
}

func addEventLine(table *sheet.Table, row ledger.UndeliveredEvent, isFirst bool) error {
	if isFirst {
		if err := table.Add("id", "at", "type", "account", "receiver", "state", "attempts", "error"); err != nil {
			return err
		}
	}
	return table.Add(row.ID, row.At.Format(time.RFC3339), row.Type, row.Account,
		row.Receiver, row.State, strconv.Itoa(row.Attempts), row.Error)
}

type eventsResendCommand struct {
	eventFlags
	All bool `env:"-" help:"All that are undelivered."`
	serviceFlags
}

func (*eventsResendCommand) Help() string {
	return `Each goes only to the receivers that have not taken it, and is then tried for another 72 hours.

    hotledger events resend --all
    hotledger events resend --type available.low --account acme`
}

func (c *eventsResendCommand) Run(ctx context.Context) error {
	if c.All == (c.eventFlags != eventFlags{}) {
		return errors.New("give either --all, or some of --id, --type, --account, --receiver and --state")
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	count, err := service.ResendEvents(ctx, ledger.EventFilter(c.eventFlags))
	if err != nil {
		return err
	}
	fmt.Printf("Events to be sent again: %d.\n", count)
	return nil
}
