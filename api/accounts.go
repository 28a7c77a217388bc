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
func (s *Server) readChange(c *call, kind bodyKind) *ledger.Problem {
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

func (c *call) decodeAccount(value jsontext.Value) (account ledger.NewAccount, problem *ledger.Problem) {
	if problem = unmarshal("an account", value, &account, accountRequest); problem != nil {
		return account, problem
	}
	return account, cmp.Or(account.Check(), allWithin(c, accountFields, &account))
}

func (s *Server) createAccount(c *call) error {
	if problem := s.readChange(c, singleBody); problem != nil {
		return problem
	}
	account, problem := c.decodeAccount(c.buffer.Bytes())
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

// newAccounts reads the body of POST /v1/batch/accounts: every item, and what
// is wrong with some, by index.
func (c *call) newAccounts() (accounts []ledger.NewAccount, problems map[int]*ledger.Problem, err error) {
	d := &c.decoder
	err = d.object(c.buffer, func(name string) error {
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
	if problem := c.reserve(cost(c.bodySize, int64(len(accounts)))); problem != nil {
		return problem
	}
	var created []ledger.Created
	if sound := without(accounts, problems); len(sound) > 0 {
		created = s.ledger.CreateAccounts(c.ctx, sound)
	}
	for i := range created {
		if created[i].Error != nil {
			created[i].Error = c.screen(created[i].Error)
		}
	}
	c.acknowledge(ledger.AckDatabase, false)
	return c.reply(http.StatusOK, map[string]any{
		"results": with(created, problems, func(p *ledger.Problem) ledger.Created { return ledger.Created{Error: p} }),
	})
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

// maxSearches for accounts that need attention run at once. Each keeps a core busy, and holds thousands of rows.
const maxSearches = 2

func (s *Server) accounts(c *call) error {
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	q := ledger.AccountQuery{Prefix: c.query.Get("prefix"), Parent: c.query.Get("parent"), Contains: c.query.Get("contains")}
	switch attention := c.query.Get("attention"); attention {
	case "true":
		q.Attention = true
	case "false", "":
	default:
		return ledger.Invalid("attention must be true or false, not %.40q", attention)
	}
	if problem := cmp.Or(ledger.CheckID("parent", q.Parent), c.within(q.Parent)); q.Parent != "" && problem != nil {
		return problem
	}
	if q.Prefix != "" && ledger.CheckID("prefix", q.Prefix) != nil || len(q.Contains) > ledger.MaxIDLength {
		// It is what someone typed into a search box, and no id is so.
		return c.reply(http.StatusOK, ledger.Page[ledger.Account]{})
	}
	if q.Attention {
		if s.searches.Acquire(c.ctx, 1) != nil {
			return ledger.Refuse(ledger.Unavailable, "this instance is busy with other searches for accounts that need attention")
		}
		defer s.searches.Release(1)
	}
	return c.found(c.listWithin(q.Prefix, paging, func(prefix string, paging ledger.Paging) (ledger.Page[ledger.Account], error) {
		q.Prefix, q.Paging = prefix, paging
		return s.ledger.Accounts(c.ctx, q)
	}))
}

func (s *Server) changeAccount(c *call) error {
	if problem := s.readChange(c, singleBody); problem != nil {
		return problem
	}
	// The names are read apart from the values, since null clears a setting
	// and a missing name leaves it.
	var given map[string]jsontext.Value
	if problem := unmarshal("the body", c.buffer.Bytes(), &given, accountRequest); problem != nil {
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
	if problem := unmarshal("the body", c.buffer.Bytes(), &change, accountRequest); problem != nil {
		return problem
	}
	if problem := allWithin(c, changeFields, &change); problem != nil {
		return problem
	}
	if problem := ledger.CheckRange("settings_version", change.SettingsVersion, 1); conditional && problem != nil {
		return problem
	}
	account, err := s.ledger.Change(c.ctx, c.account, names, change)
	if err != nil {
		return err
	}
	c.acknowledge(ledger.AckDatabase, false)
	return c.reply(http.StatusOK, account)
}
