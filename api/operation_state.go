package api

import "github.com/hotledger/hotledger/ledger"

// operationState serves what became of an operation.
func (s *Server) operationState(c *call) error {
	key := c.query.Get("key")
	if problem := ledger.CheckKey("the query parameter key", key); problem != nil {
		return problem
	}
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	state, err := s.ledger.OperationState(c.ctx, ledger.OperationQuery{Account: c.account, Key: key, Paging: paging})
	if err != nil {
		return err
	}
	state.Next = c.nextOf(state.Next)
	return c.found(state, nil)
}
