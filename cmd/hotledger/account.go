package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type accountCommands struct {
	List     accountListCommand     `cmd:"" help:"List accounts with their balances."`
	Show     accountShowCommand     `cmd:"" help:"Show an account's settings and figures."`
	Create   accountCreateCommand   `cmd:"" help:"Create an account."`
	Set      accountSetCommand      `cmd:"" help:"Change some of an account's settings."`
	Freeze   accountFreezeCommand   `cmd:"" help:"Refuse new spending from an account."`
	Unfreeze accountUnfreezeCommand `cmd:"" help:"Let a frozen account spend again."`
}

func newAccountCommands() (c accountCommands) {
	isID := func(f *declared.Field) bool { return f.Name == "id" }
	terms := slices.DeleteFunc(declared.Of[ledger.NewAccount]().Fields, isID)
	c.Create.fieldFlags = newFieldFlags(terms, "")
	c.Set.fieldFlags = newFieldFlags(declared.Of[ledger.Settings]().Fields, "")
	return c
}

// accountFlags are those of the commands about one account.
type accountFlags struct {
	Account string `arg:"" help:"The account's id."`
	jsonFlags
	remoteFlags
}

func (f *accountFlags) showAccount(account *ledger.Account, err error) error {
	if err != nil {
		return reportRefusal(err)
	}
	return f.show(account, f.shown(account.Scale))
}

type accountListCommand struct {
	Prefix    string `placeholder:"TEXT" help:"List only the ids that start with this."`
	Contains  string `placeholder:"TEXT" help:"List only the ids that have this anywhere, in any case."`
	Parent    string `placeholder:"ID" help:"List only the budgets directly under this account."`
	Attention bool   `help:"List only the accounts that are blocked or low, and say why."`
	Amount    int64  `placeholder:"N" env:"-" help:"With --attention: an account counts as blocked if it cannot spend so many minor units."`
	Limit     uint   `placeholder:"N" help:"Stop after this many."`
	jsonFlags
	remoteFlags
}

func (*accountListCommand) Help() string { return "    hotledger account list --prefix acme~" }

func (c *accountListCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	return export.Accounts(ctx, service, os.Stdout, export.AccountsOptions{
		Query: ledger.AccountQuery{
			Prefix:    c.Prefix,
			Parent:    c.Parent,
			Contains:  c.Contains,
			Attention: c.Attention,
			Amount:    c.Amount,
		},
		Limit:      c.Limit,
		JSON:       c.JSON,
		MinorUnits: c.MinorUnits,
		Note:       warn,
	})
}

type accountShowCommand struct {
	accountFlags
	Metadata map[string]string `placeholder:"NAME=VALUE" mapsep:"none" env:"-" help:"Show what a debit with this label could spend. Repeat it for more."`
}

func (*accountShowCommand) Help() string { return "    hotledger account show acme" }

func (c *accountShowCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	return c.showAccount(service.AccountFor(ctx, c.Account, c.Metadata))
}

// removedFlags are those of settings that no longer exist. Each is refused with its replacement.
type removedFlags struct {
	LowBalance *string `hidden:"" env:"-"`
}

// Validate is called by the parser.
func (f removedFlags) Validate() error {
	if f.LowBalance != nil {
		return errors.New(ledger.RemovedSetting("low_balance").Detail)
	}
	return nil
}

type accountCreateCommand struct {
	accountFlags
	fieldFlags
	removedFlags
}

func (*accountCreateCommand) Help() string {
	return `The flags are the API's fields. It is safe to run again.

    hotledger account create acme --currency USD --opening-balance 100.00`
}

func (c *accountCreateCommand) Run(ctx context.Context) error {
	arguments, err := c.arguments(map[string]string{"id": c.Account}, c.MinorUnits)
	if err != nil {
		return err
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	request, err := arguments.NewAccount(ctx, service)
	if err != nil {
		return reportRefusal(err)
	}
	return c.showAccount(service.CreateAccount(ctx, request))
}

type accountSetCommand struct {
	changeFlags
	Clear []string `placeholder:"SETTING" env:"-" help:"Put these settings back to their defaults."`
	fieldFlags
	removedFlags
}

func (*accountSetCommand) Help() string {
	return `Each setting that is named is replaced whole, and the others stay.

    hotledger account set acme --overdraft 20.00 --caps period=day,amount=50.00 --clear low-available
    hotledger account set --prefix acme~io7~ --caps period=day,amount=50.00`
}

func (c *accountSetCommand) Run(ctx context.Context) error {
	arguments, err := c.arguments(map[string]string{}, c.MinorUnits)
	if err != nil {
		return err
	}
	return c.change(ctx, "change", func(account *ledger.Account) (update ledger.AccountUpdate, err error) {
		update.Settings, update.Names, err = arguments.Settings(account)
		if err != nil {
			return update, err
		}
		for _, name := range c.Clear {
			name = strings.ReplaceAll(name, "-", "_")
			if slices.Contains(update.Names, name) {
				return update, fmt.Errorf("%s is named twice", name)
			}
			if problem := ledger.CheckSettingName(name); problem != nil {
				return update, problem
			}
			update.Names = append(update.Names, name)
		}
		if len(update.Names) == 0 {
			return update, fmt.Errorf("name the settings to change, out of %v", ledger.AllSettingNames)
		}
		// A restart must say which settings it ends, so that a resend cannot give twice.
		if update.Allowance != nil && update.Allowance.Apply == ledger.ApplyRestart {
			update.SettingsVersion = account.SettingsVersion
		}
		return update, nil
	})
}

type accountFreezeCommand struct{ changeFlags }

func (*accountFreezeCommand) Help() string {
	return `Credits, refunds, releases and captures within a live hold still apply.

    hotledger account freeze acme
    hotledger account freeze --prefix acme~io7~`
}

func (c *accountFreezeCommand) Run(ctx context.Context) error {
	return c.change(ctx, "freeze", setStatus(ledger.Frozen))
}

type accountUnfreezeCommand struct{ changeFlags }

func (*accountUnfreezeCommand) Help() string { return "    hotledger account unfreeze acme" }

func (c *accountUnfreezeCommand) Run(ctx context.Context) error {
	return c.change(ctx, "unfreeze", setStatus(ledger.Active))
}

func setStatus(status ledger.AccountStatus) changeMaker {
	return func(*ledger.Account) (ledger.AccountUpdate, error) {
		update := ledger.AccountUpdate{Names: []string{"status"}}
		update.Status = status
		return update, nil
	}
}
