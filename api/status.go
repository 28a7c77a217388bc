package api

import (
	"cmp"
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

// Probe is the reply of a probe that passes.
type Probe struct {
	Status string `json:"status" open:"ok"`
}

func (s *Server) alive(c *call) error { return c.reply(http.StatusOK, Probe{Status: "ok"}) }

// ready ignores the stores. Their outage is the same for every instance, and an
// instance that stays behind the load balancer can tell callers what is wrong.
func (s *Server) ready(c *call) error {
	if s.draining.Load() {
		return errDraining
	}
	if s.config.Ready != nil {
		if err := s.config.Ready(); err != nil {
			return ledger.Refuse(ledger.Unavailable, "this instance is not ready: %v", err)
		}
	}
	return s.alive(c)
}

func (s *Server) status(c *call) error {
	status := s.ledger.Status(c.ctx)
	// The ledger has set Ack itself if it gives the database ack whatever is asked.
	status.Ack = cmp.Or(status.Ack, s.config.Ack)
	status.Role = c.caller.Role.String()
	// A token must not learn the name of the key that made it.
	if !c.caller.Token() {
		status.Caller = c.caller.Name
	}
	for _, operation := range ledger.OperationTypes {
		if c.caller.Sends(operation.Declaration()) {
			status.Operations = append(status.Operations, string(operation))
		}
	}
	if s.config.TestClock != nil {
		status.TestClock = s.now()
	}
	return c.reply(http.StatusOK, status)
}
