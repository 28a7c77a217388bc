package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var changeFields = declared.Of[ledger.AccountChange]()

// decodeChange reads the body of a PATCH, or else an item of a batch, which also has its account's id.
func (c *call) decodeChange(what string, value jsontext.Value) (ledger.AccountUpdate, *ledger.Problem) {
	update := ledger.AccountUpdate{ID: c.account}
	// The names are read apart from the values, since null clears a setting
	// and a missing name leaves it.
	var given map[string]jsontext.Value
	if problem := unmarshal(what, value, &given, accountRequest); problem != nil {
		return update, problem
	}
	if c.account == "" {
		delete(given, "id")
	}
	_, conditional := given["settings_version"]
	delete(given, "settings_version")
	names := slices.Sorted(maps.Keys(given))
	for _, name := range names {
		if problem := ledger.CheckSettingName(name); problem != nil {
			return update, problem
		}
	}

	if problem := unmarshal(what, value, &update, accountRequest); problem != nil {
		return update, problem
	}
	update.Names = names
	problem := cmp.Or(
		ledger.CheckID("id", update.ID),
		c.within(update.ID),
		allWithin(c, changeFields, &update.AccountChange),
	)
	if problem == nil && conditional {
		problem = ledger.CheckRange("settings_version", update.SettingsVersion, 1)
	}
	return update, problem
}

func (s *Server) changeAccount(c *call) error {
	if problem := s.readChange(c, singleBody); problem != nil {
		return problem
	}
	update, problem := c.decodeChange("the body", c.body.Bytes())
	if problem != nil {
		return problem
	}
	update.DryRun, problem = c.booleanParameter("dry_run")
	if problem != nil {
		return problem
	}
	if len(update.Names) == 0 {
		return c.found(s.ledger.Account(c.ctx, c.account))
	}
	account, err := s.ledger.Change(c.ctx, c.account, update.Names, update.AccountChange)
	if err != nil {
		return err
	}
	c.acknowledge(ledger.AckDatabase, false)
	return c.reply(http.StatusOK, account)
}

func (s *Server) changeAccounts(c *call) error {
	updates, problems, err := readAccountBatch(s, c, func(item jsontext.Value) (ledger.AccountUpdate, *ledger.Problem) {
		return c.decodeChange("a change", item)
	})
	if err != nil {
		return err
	}
	errorOf := func(updated *ledger.Updated) **ledger.Problem { return &updated.Error }
	return answerAccountBatch(c, updates, problems, s.ledger.ChangeAccounts, errorOf)
}
