package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

// CreateAccount creates an account. The same request again succeeds and changes
// nothing; another for the same id fails with ledger.AccountExists.
func (c *Client) CreateAccount(ctx context.Context, account ledger.NewAccount) (*ledger.Account, error) {
	if problem := account.Check(); problem != nil {
		return nil, problem
	}
	return c.writeAccount(ctx, account.ID, post("/v1/accounts", encode(account)))
}

// Creation is what became of one account of [Client.CreateAccounts].
type Creation struct {
	Account *ledger.Account
	// Replayed says that the same request had already created it.
	Replayed bool
	Err      error
}

var accountBatch = batchRoute[ledger.Created, ledger.Created]{
	method:  http.MethodPost,
	path:    "/v1/batch/accounts",
	field:   "accounts",
	split:   func(r *ledger.Created) (*ledger.Created, *ledger.Problem) { return r, r.Error },
	matches: func(about subject, r *ledger.Created) bool { return about.matchesAccount(r.Account) },
}

// CreateAccounts creates any number of accounts in order, each with its own verdict.
func (c *Client) CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []Creation {
	items := make([]*item[ledger.Created], len(accounts))
	for i := range accounts {
		items[i] = &item[ledger.Created]{subject: subject{account: accounts[i].ID}}
		if problem := accounts[i].Check(); problem != nil {
			items[i].failed = refused(problem)
		} else {
			items[i].body = encode(&accounts[i])
		}
	}
	accountBatch.settle(ctx, c, items)

	creations := make([]Creation, len(items))
	for i, it := range items {
		if it.failed != nil {
			creations[i].Err = it.err()
		} else {
			creations[i] = Creation{Account: it.result.Account, Replayed: it.result.Replayed}
		}
	}
	return creations
}

// Change replaces the named settings of an account with those of to. The names
// are those of ledger.AllSettingNames; naming a setting that to leaves empty clears it.
func (c *Client) Change(ctx context.Context, id string, to ledger.Settings, names ...string) (*ledger.Account, error) {
	return c.change(ctx, id, ledger.AccountChange{Settings: to}, names)
}

// ChangeIf is [Client.Change] for settings that are still those of an account's SettingsVersion,
// and otherwise fails with ledger.SettingsChanged. So does a resend whose first reply was lost.
func (c *Client) ChangeIf(
	ctx context.Context, id string, settingsVersion int64, to ledger.Settings, names ...string,
) (*ledger.Account, error) {
	if problem := ledger.CheckRange("settings_version", settingsVersion, 1); problem != nil {
		return nil, problem
	}
	return c.change(ctx, id, ledger.AccountChange{Settings: to, SettingsVersion: settingsVersion}, names)
}

// TryChange returns an account as a change of the named settings would leave it, or the refusal. It stores nothing.
func (c *Client) TryChange(
	ctx context.Context, id string, to ledger.AccountChange, names ...string,
) (*ledger.Account, error) {
	body, problem := changeBody(&ledger.AccountUpdate{ID: id, AccountChange: to, Names: names})
	if problem != nil {
		return nil, problem
	}
	r := request{method: http.MethodPatch, path: accountPath(id) + "?dry_run=true", body: encode(body)}
	return readMatching(ctx, c, r, subject{account: id}.matchesAccount)
}

func (c *Client) change(
	ctx context.Context, id string, to ledger.AccountChange, names []string,
) (*ledger.Account, error) {
	body, problem := changeBody(&ledger.AccountUpdate{ID: id, AccountChange: to, Names: names})
	if problem != nil {
		return nil, problem
	}
	return c.writeAccount(ctx, id, request{method: http.MethodPatch, path: accountPath(id), body: encode(body)})
}

// changeBody has just the named settings, with null for those that are cleared.
func changeBody(update *ledger.AccountUpdate) (map[string]any, *ledger.Problem) {
	if problem := cmp.Or(ledger.CheckID("id", update.ID), update.Metadata.Check()); problem != nil {
		return nil, problem
	}
	if len(update.Names) == 0 {
		return nil, ledger.Invalid("name the settings to change, out of %v", ledger.AllSettingNames)
	}
	var all map[string]json.RawMessage
	if err := json.Unmarshal(encode(update.Settings), &all); err != nil {
		return nil, ledger.Invalid("the settings cannot be written as JSON: %v", err)
	}
	named := map[string]any{}
	if update.SettingsVersion != 0 {
		named["settings_version"] = update.SettingsVersion
	}
	for _, name := range update.Names {
		if problem := ledger.CheckSettingName(name); problem != nil {
			return nil, problem
		}
		named[name] = all[name]
	}
	return named, nil
}

// AccountOutcome is what became of one change of [Client.ChangeAccounts]: the Account afterwards, or an Err.
type AccountOutcome struct {
	Account *ledger.Account
	Err     error
}

var changeBatch = batchRoute[ledger.Updated, ledger.Account]{
	method:  http.MethodPatch,
	path:    "/v1/batch/accounts",
	field:   "accounts",
	split:   func(r *ledger.Updated) (*ledger.Account, *ledger.Problem) { return r.Account, r.Error },
	matches: subject.matchesAccount,
}

// ChangeAccounts makes any number of changes, each with its own verdict. Each replaces the settings
// in its Names, as [Client.Change] does.
func (c *Client) ChangeAccounts(ctx context.Context, updates []ledger.AccountUpdate) []AccountOutcome {
	items := make([]*item[ledger.Account], len(updates))
	for i := range updates {
		items[i] = &item[ledger.Account]{subject: subject{account: updates[i].ID}}
		body, problem := changeBody(&updates[i])
		if updates[i].DryRun {
			problem = ledger.Invalid("a change in a batch cannot be a dry run")
		}
		if problem != nil {
			items[i].failed = refused(problem)
			continue
		}
		body["id"] = updates[i].ID
		items[i].body = encode(body)
	}
	changeBatch.settle(ctx, c, items)

	outcomes := make([]AccountOutcome, len(items))
	for i, it := range items {
		outcomes[i] = AccountOutcome{Account: it.result, Err: it.err()}
	}
	return outcomes
}

func (c *Client) writeAccount(ctx context.Context, id string, r request) (*ledger.Account, error) {
	about := subject{account: id}
	return write(ctx, c, about, func() (*ledger.Account, *failure) {
		return attemptMatching(ctx, c, r, about.matchesAccount)
	})
}
