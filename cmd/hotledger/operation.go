package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// operationCommand sends one operation. There is one for each declared type.
type operationCommand struct {
	accountFlags
	Key *string `env:"-" placeholder:"KEY" help:"Names the operation, so that running the command again is safe. By default a new one."`
	fieldFlags
	declaration *declared.Operation
}

func operationCommands() (options []kong.Option) {
	for _, t := range ledger.OperationTypes {
		d := t.Declaration()
		fields := slices.Collect(d.Each(d.Taken))
		command := &operationCommand{fieldFlags: newFieldFlags(fields, "amount"), declaration: d}
		options = append(options, kong.DynamicCommand(d.Type, d.Summary+".", "Operations", command))
	}
	return options
}

func (c *operationCommand) Help() string {
	example := "hotledger " + c.declaration.Type + " acme"
	for _, f := range c.fields {
		placeholder, _ := describeFlag(f)
		if f.Name == "amount" {
			example += " 12.50"
		} else if f.Required || f.Name == "to" && c.declaration.Type == string(ledger.Transfer) {
			example += " --" + flagName(f) + " " + placeholder
		}
	}
	help := c.declaration.Description + "\n\n    " + example + " --key ticket-4711"
	if ledger.Type(c.declaration.Type).Takes("legs") {
		withoutAmount := strings.NewReplacer(" 12.50", "", " --to ID", "").Replace(example)
		help += "\n    " + withoutAmount + " --legs to=shop,amount=12.00 --legs to=fees,amount=0.50"
	}
	return help
}

func (c *operationCommand) Run(ctx context.Context) error {
	key := client.NewKey()
	if c.Key != nil {
		key = *c.Key
	}
	naming := map[string]string{"type": c.declaration.Type, "account": c.Account, "key": key}
	arguments, err := c.arguments(naming, c.MinorUnits)
	if err != nil {
		return err
	}
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	op, err := arguments.Operation(account)
	if err != nil {
		return err
	}
	// It is printed first, so that it survives whatever happens to this process.
	if c.Key == nil {
		warn("to retry safely, add --key " + key)
	}
	result, err := service.Apply(ctx, op)
	if problem, ok := errors.AsType[*ledger.Problem](err); ok && problem.Available != nil && !c.MinorUnits {
		available := sheet.FormatAmount(*problem.Available, account.Scale)
		err = fmt.Errorf("%w (in minor units; %s is available)", err, available)
	}
	if err != nil {
		return reportRefusal(err)
	}
	return c.show(result, c.shown(account.Scale))
}
