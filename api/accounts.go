package api

import (
	"cmp"
	"context"
	"net/http"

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

// readAccountBatch reads the body of a request to /v1/batch/accounts. It returns every item,
// and the problems of the bad ones by their index.
func readAccountBatch[T any](
	s *Server, c *call, decode func(jsontext.Value) (T, *ledger.Problem),
) (accounts []T, problems map[int]*ledger.Problem, err error) {
	if problem := s.readChange(c, accountsBody); problem != nil {
		return nil, nil, problem
	}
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
			account, problem := decode(value)
			if problem != nil {
				problems[len(accounts)] = problem
			}
			accounts = append(accounts, account)
			return nil
		})
	})
	if err != nil {
		return nil, nil, err
	}
	if problems == nil {
		return nil, nil, ledger.Invalid("accounts is required")
	}
	if problem := c.reserveItems(len(accounts)); problem != nil {
		return nil, nil, problem
	}
	return accounts, problems, nil
}

func (s *Server) createAccounts(c *call) error {
	accounts, problems, err := readAccountBatch(s, c, c.decodeAccount)
	if err != nil {
		return err
	}
	errorOf := func(created *ledger.Created) **ledger.Problem { return &created.Error }
	return answerAccountBatch(c, accounts, problems, s.ledger.CreateAccounts, errorOf)
}

// answerAccountBatch has the ledger decide the items that have no problem, and replies with a result for
// every item. errorOf gives the field in which a result has its refusal.
func answerAccountBatch[T, R any](
	c *call,
	items []T,
	problems map[int]*ledger.Problem,
	decide func(context.Context, []T) []R,
	errorOf func(*R) **ledger.Problem,
) error {
	var decided []R
	if valid := withoutRefused(items, problems); len(valid) > 0 {
		decided = decide(c.ctx, valid)
	}
	for i := range decided {
		if refusal := errorOf(&decided[i]); *refusal != nil {
			*refusal = c.view().problem(*refusal)
		}
	}
	results := withRefused(decided, problems, func(problem *ledger.Problem) (refused R) {
		*errorOf(&refused) = problem
		return refused
	})
	c.acknowledge(ledger.AckDatabase, false)
	return c.reply(http.StatusOK, map[string]any{"results": results})
}

func (s *Server) account(c *call) error {
	at, problem := c.timeParameter("at")
	if problem != nil {
		return problem
	}
	metadata, problem := c.metadataParameters()
	switch {
	case problem != nil:
		return problem
	case metadata != nil && !at.IsZero():
		return ledger.Invalid("metadata decides what is spendable now, so it does not go with at")
	case metadata != nil:
		return c.found(s.ledger.AccountFor(c.ctx, c.account, metadata))
	case at.IsZero():
		return c.found(s.ledger.Account(c.ctx, c.account))
	default:
		return c.found(s.ledger.AccountAt(c.ctx, c.account, at))
	}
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
	attention, attentionProblem := c.booleanParameter("attention")
	amount, amountProblem := c.amountParameter()
	query := ledger.AccountQuery{
		Prefix:    c.query.Get("prefix"),
		Parent:    c.query.Get("parent"),
		Contains:  c.query.Get("contains"),
		Attention: attention,
		Amount:    amount,
	}
	if problem := cmp.Or(attentionProblem, amountProblem); problem != nil {
		return query, problem
	}
	if amount > 0 && !attention {
		return query, ledger.Invalid("amount goes only with attention=true")
	}
	if query.Parent == "" {
		return query, nil
	}
	return query, cmp.Or(ledger.CheckID("parent", query.Parent), c.within(query.Parent))
}
