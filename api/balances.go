package api

import "github.com/hotledger/hotledger/ledger"

func (s *Server) balances(c *call) error {
	query, problem := c.history()
	if problem != nil {
		return problem
	}
	page, err := s.ledger.Balances(c.ctx, ledger.BalancesQuery{
		Prefix: c.query.Get("prefix"),
		From:   query.From,
		To:     query.To,
		Paging: query.Paging,
	})
	page.Next = c.nextOf(page.Next)
	return c.found(page, err)
}
