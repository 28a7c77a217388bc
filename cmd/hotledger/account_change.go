package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/importer"
	"github.com/hotledger/hotledger/ledger"
)

// changeFlags are those of the commands that change one account, or all under a prefix.
type changeFlags struct {
	Account string  `arg:"" optional:"" help:"The account's id, unless there is --prefix."`
	Prefix  *string `env:"-" placeholder:"TEXT" help:"Change every account whose id starts with this, and that is not closed."`
	Yes     bool    `env:"-" help:"With --prefix: do not ask first, even on a terminal."`
	DryRun  bool    `env:"-" help:"Show the account as the change would leave it, and store nothing."`
	jsonFlags
	remoteFlags
}

// changeMaker works out the change of an account. Amounts and dates are in each account's own terms.
type changeMaker func(*ledger.Account) (ledger.AccountUpdate, error)

// change changes the account, or those under the prefix. The verb says what is done to them.
func (f *changeFlags) change(ctx context.Context, verb string, changeOf changeMaker) error {
	switch {
	case (f.Account == "") == (f.Prefix == nil):
		return errors.New("give either an account or --prefix")
	case f.Prefix == nil:
		return f.changeOne(ctx, changeOf)
	case f.DryRun:
		return errors.New("--dry-run takes one account, and no --prefix")
	case *f.Prefix == "":
		// An empty variable in a script must not reach the whole ledger.
		return errors.New("--prefix is empty; it must be the start of an id")
	default:
		return f.changeAll(ctx, verb, changeOf)
	}
}

func (f *changeFlags) changeOne(ctx context.Context, changeOf changeMaker) error {
	service, account, err := f.open(ctx, f.Account)
	if err != nil {
		return reportRefusal(err)
	}
	update, err := changeOf(account)
	if err != nil {
		return err
	}
	update.ID = account.ID
	var outcome client.AccountOutcome
	if f.DryRun {
		outcome.Account, outcome.Err = service.TryChange(ctx, update.ID, update.AccountChange, update.Names...)
	} else {
		outcome = service.ChangeAccounts(ctx, []ledger.AccountUpdate{update})[0]
	}
	if outcome.Err != nil {
		return reportRefusal(outcome.Err)
	}
	return f.show(outcome.Account, f.shown(account.Scale))
}

func (f *changeFlags) changeAll(ctx context.Context, verb string, changeOf changeMaker) error {
	service, err := f.client()
	if err != nil {
		return err
	}
	var updates []ledger.AccountUpdate
	for account, err := range service.Accounts(ctx, *f.Prefix) {
		if err != nil {
			return reportRefusal(err)
		}
		if account.Status == ledger.Closed {
			continue
		}
		update, err := changeOf(&account)
		if err != nil {
			return fmt.Errorf("%s: %w; nothing was changed", account.ID, err)
		}
		update.ID = account.ID
		updates = append(updates, update)
	}
	if len(updates) == 0 {
		warn(fmt.Sprintf("no account that is not closed starts with %q", *f.Prefix))
		return errDifferences
	}

	warn(fmt.Sprintf("this will %s %s, from %s to %s",
		verb, countAccounts(len(updates)), updates[0].ID, updates[len(updates)-1].ID))
	if !f.Yes && term.IsTerminal(int(os.Stdin.Fd())) && !confirm(ctx) {
		warn("nothing was changed")
		return errDifferences
	}
	return f.report(updates, service.ChangeAccounts(ctx, updates))
}

func countAccounts(count int) string {
	if count == 1 {
		return "1 account"
	}
	return fmt.Sprint(count, " accounts")
}

// confirm asks on the terminal. Anything but a yes is a no, and so is an interrupt.
func confirm(ctx context.Context) bool {
	fmt.Fprint(os.Stderr, "Go on? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// report names each account that was not changed, and prints the count of the others, or with --json those accounts.
func (f *changeFlags) report(updates []ledger.AccountUpdate, outcomes []client.AccountOutcome) error {
	changed := []*ledger.Account{}
	var refusal, failure error
	for i, outcome := range outcomes {
		if outcome.Err == nil {
			changed = append(changed, outcome.Account)
			continue
		}
		warn(updates[i].ID + ": " + outcome.Err.Error())
		if importer.Refused(outcome.Err) {
			refusal = errDifferences
		} else {
			failure = errors.New("some accounts may not have been changed")
		}
	}
	var err error
	if f.JSON {
		err = f.show(changed, 0)
	} else {
		_, err = fmt.Printf("changed %d of %s\n", len(changed), countAccounts(len(updates)))
	}
	return cmp.Or(err, failure, refusal)
}
