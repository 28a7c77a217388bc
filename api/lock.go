package api

import (
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

var lockRequest = strictly[ledger.NewLock]()

func (s *Server) lockRoutes() []*route {
	return tagged("History", []*route{
		{
			Method: get, Path: "/v1/lock", Role: read, Scope: byHandler, Handle: s.lock,
			ID:      "getLock",
			Summary: "Read how far the past is locked",
			Replies: ok("The lock.", ledger.Lock{}),
		},
		{
			Method: http.MethodPut, Path: "/v1/lock", Role: admin, Handle: s.setLock,
			ID:      "setLock",
			Summary: "Lock the past",
			Description: "An operation that is dated before the lock gets 409 `period_locked`. " +
				"The reply comes when all that fell due before that time is written, and every partition " +
				"enforces the lock. It only moves forward, and is safe to send again.",
			Body:     ledger.NewLock{},
			Replies:  ok("The lock.", ledger.Lock{}),
			Refusals: []int{409},
		},
	})
}

func (s *Server) lock(c *call) error { return c.found(s.ledger.Lock(c.ctx)) }

func (s *Server) setLock(c *call) error {
	var asked ledger.NewLock
	if problem := c.readObject(&asked, lockRequest); problem != nil {
		return problem
	}
	return c.found(s.ledger.SetLock(c.ctx, asked.Before))
}
