package api

import (
	"cmp"
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

var summaryPeriods = []ledger.Period{ledger.Minute, ledger.Hour, ledger.Day, ledger.Month}

// history reads the parameters that entries and summaries share.
func (c *call) history() (ledger.HistoryQuery, *ledger.Problem) {
	query := ledger.HistoryQuery{Account: c.account}
	var problem *ledger.Problem
	query.From, query.To, problem = c.timeRange()
	if problem != nil {
		return query, problem
	}
	query.Shard, problem = c.integerParameter("shard", 0, ledger.MaxShards-1)
	if problem != nil {
		return query, problem
	}
	query.Paging, problem = c.paging()
	return query, problem
}

func (s *Server) entries(c *call) error {
	order := cmp.Or(c.query.Get("order"), "asc")
	if order != "asc" && order != "desc" {
		return ledger.Invalid("order %.40q is not asc or desc", order)
	}
	query, problem := c.history()
	if problem != nil {
		return problem
	}
	query.Descending = order == "desc"
	query.Ref = c.query.Get("ref")
	if query.Ref != "" {
		if problem := ledger.CheckRef(query.Ref); problem != nil {
			return problem
		}
	}
	page, err := s.ledger.Entries(c.ctx, query)
	return replyPage(c, page, err)
}

func (s *Server) summary(c *call) error {
	period := cmp.Or(ledger.Period(c.query.Get("period")), ledger.Day)
	if !slices.Contains(summaryPeriods, period) {
		return ledger.Invalid("period %.40q is not one of %v", period, summaryPeriods)
	}
	query, problem := c.history()
	if problem != nil {
		return problem
	}
	query.Period = period
	page, err := s.ledger.Summaries(c.ctx, query)
	return replyPage(c, page, err)
}

func (s *Server) grants(c *call) error {
	at, problem := c.timeParameter("at")
	if problem != nil {
		return problem
	}
	return c.found(s.ledger.Grants(c.ctx, c.account, at))
}

func (s *Server) holds(c *call) error {
	budgets, budgetsProblem := c.booleanParameter("budgets")
	charged, chargedProblem := c.booleanParameter("charged")
	if problem := cmp.Or(budgetsProblem, chargedProblem); problem != nil {
		return problem
	}
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	query := ledger.HoldQuery{Account: c.account, Budgets: budgets, Charged: charged, Paging: paging}
	page, err := s.ledger.Holds(c.ctx, query)
	return replyPage(c, page, err)
}

func (s *Server) items(c *call) error {
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	page, err := s.ledger.Items(c.ctx, c.account, paging)
	return replyPage(c, page, err)
}
