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

// readChange reads the body of a request that creates or changes accounts.
// Those always take the database ack, but a misspelt one is still a mistake.
func (s *Server) readChange(c *call, kind *bodyKind) *ledger.Problem {
	if _, problem := s.askedAck(c); problem != nil {
		return problem
	}
	return c.readBody(kind)
}

var (
	accountFields  = declared.Of[ledger.NewAccount]()
	changeFields   = declared.Of[ledger.AccountChange]()
	accountRequest = strictly[ledger.NewAccount]()
)

func (c *call) decodeAccount(value jsontext.Value) (ledger.NewAccount, *ledger.Problem) {
	var account ledger.NewAccount
	if problem := unmarshal("an account", value, &account, accountRequest); problem != nil {
		return account, problem
	}
	return account, cmp.Or(account.Check(), allWithin(c, accountFields, &account))
}

func (s *Server) createAccount(c *call) error {
	if problem := s.readChange(c, singleBody); problem != nil {
		return problem
	}
	account, problem := c.decodeAccount(c.body.Bytes())
	if problem != nil {
		return problem
	}
	created := s.ledger.CreateAccounts(c.ctx, []ledger.NewAccount{account})[0]
	if created.Error != nil {
		return created.Error
	}
	c.acknowledge(ledger.AckDatabase, created.Replayed)
	if created.Replayed {
		return c.reply(http.StatusOK, created.Account)
	}
	c.w.Header().Set("Location", "/v1/accounts/"+account.ID)
	return c.reply(http.StatusCreated, created.Account)
}

// newAccounts reads the body of POST /v1/batch/accounts. It returns every item,
// and the problems of the bad ones by their index.
func (c *call) newAccounts() (accounts []ledger.NewAccount, problems map[int]*ledger.Problem, err error) {
	d := c.decoder
	err = d.object(c.body, func(name string) error {
		if name != "accounts" {
			return unknownField(name)
		}
		problems = map[int]*ledger.Problem{}
		return d.list(name, func() error {
			value, err := d.ReadValue()
			if err != nil {
				return err
			}
			account, problem := c.decodeAccount(value)
			if problem != nil {
				problems[len(accounts)] = problem
			}
			accounts = append(accounts, account)
			return nil
		})
	})
	if err == nil && problems == nil {
		err = ledger.Invalid("accounts is required")
	}
	return accounts, problems, err
}

func (s *Server) createAccounts(c *call) error {
	if problem := s.readChange(c, accountsBody); problem != nil {
		return problem
	}
	accounts, problems, err := c.newAccounts()
	if err != nil {
		return err
	}
	if problem := c.reserveItems(len(accounts)); problem != nil {
		return problem
	}
	var created []ledger.Created
	if valid := withoutRefused(accounts, problems); len(valid) > 0 {
		created = s.ledger.CreateAccounts(c.ctx, valid)
	}
	for i := range created {
		if created[i].Error != nil {
			created[i].Error = c.view().problem(created[i].Error)
		}
	}
	c.acknowledge(ledger.AckDatabase, false)
	results := withRefused(created, problems, func(p *ledger.Problem) ledger.Created {
		return ledger.Created{Error: p}
	})
	return c.reply(http.StatusOK, map[string]any{"results": results})
}

func (s *Server) account(c *call) error {
	at, problem := c.timeParameter("at")
	if problem != nil {
		return problem
	}
	if at.IsZero() {
		return c.found(s.ledger.Account(c.ctx, c.account))
	}
	return c.found(s.ledger.AccountAt(c.ctx, c.account, at))
}

func (s *Server) accounts(c *call) error {
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	query, problem := c.accountQuery()
	if problem != nil {
		return problem
	}
	// Someone may have typed these into a search box. What no id can match is not an error.
	badPrefix := query.Prefix != "" && ledger.CheckID("prefix", query.Prefix) != nil
	if badPrefix || len(query.Contains) > ledger.MaxIDLength {
		return c.reply(http.StatusOK, accountPage{})
	}
	if query.Attention {
		if problem := s.searches.Take(c.ctx, c.shareholder(), 1); problem != nil {
			return problem
		}
		defer s.searches.Release(c.shareholder(), 1)
	}
	page, err := c.listWithin(query.Prefix, paging, func(prefix string, paging ledger.Paging) (accountPage, error) {
		query.Prefix = prefix
		query.Paging = paging
		return s.ledger.Accounts(c.ctx, query)
	})
	return replyPage(c, page, err)
}

func (c *call) accountQuery() (ledger.AccountQuery, *ledger.Problem) {
	attention := cmp.Or(c.query.Get("attention"), "false")
	query := ledger.AccountQuery{
		Prefix:    c.query.Get("prefix"),
		Parent:    c.query.Get("parent"),
		Contains:  c.query.Get("contains"),
		Attention: attention == "true",
	}
	if attention != "true" && attention != "false" {
		return query, ledger.Invalid("attention must be true or false, not %.40q", attention)
	}
	if query.Parent == "" {
		return query, nil
	}
	return query, cmp.Or(ledger.CheckID("parent", query.Parent), c.within(query.Parent))
}

func (s *Server) changeAccount(c *call) error {
	if problem := s.readChange(c, singleBody); problem != nil {
		return problem
	}
	// The names are read apart from the values, since null clears a setting
	// and a missing name leaves it.
	var given map[string]jsontext.Value
	if problem := unmarshal("the body", c.body.Bytes(), &given, accountRequest); problem != nil {
		return problem
	}
	_, conditional := given["settings_version"]
	delete(given, "settings_version")
	names := slices.Sorted(maps.Keys(given))
	for _, name := range names {
		if problem := ledger.CheckSettingName(name); problem != nil {
			return problem
		}
	}
	if len(names) == 0 {
		return c.found(s.ledger.Account(c.ctx, c.account))
	}
	var change ledger.AccountChange
	if problem := unmarshal("the body", c.body.Bytes(), &change, accountRequest); problem != nil {
		return problem
	}
	if problem := allWithin(c, changeFields, &change); problem != nil {
		return problem
	}
	if conditional {
		if problem := ledger.CheckRange("settings_version", change.SettingsVersion, 1); problem != nil {
			return problem
		}
	}
	dryRun := cmp.Or(c.query.Get("dry_run"), "false")
	if dryRun != "true" && dryRun != "false" {
		return ledger.Invalid("dry_run must be true or false, not %.40q", dryRun)
	}
	change.DryRun = dryRun == "true"
	account, err := s.ledger.Change(c.ctx, c.account, names, change)
	if err != nil {
		return err
	}
	c.acknowledge(ledger.AckDatabase, false)
	return c.reply(http.StatusOK, account)
}
