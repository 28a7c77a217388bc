package api

import (
	"context"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/ledger"
)

// TestClock is the time of a ledger that stands still until it is moved.
type TestClock interface {
	Now() time.Time
	// Move has no deadline. It returns the new time once all that fell due is written.
	Move(ctx context.Context, move ledger.ClockMove) (time.Time, error)
}

var errNoTestClock = ledger.Refuse(ledger.RouteNotFound,
	"this ledger goes by the real time; only one that began with serve --test-clock has a clock to move")

var clockRequest = strictly[ledger.ClockMove]()

func (s *Server) clockRoutes() []*route {
	return tagged("Service", []*route{
		{
			Method: get, Path: "/v1/clock", Role: read, Scope: byHandler, Handle: s.clock,
			ID:          "getClock",
			Summary:     "Read the test clock",
			Description: "Only a server with `--test-clock` has one.",
			Replies:     ok("The ledger's time.", ledger.Clock{}),
			Refusals:    []int{404},
		},
		{
			Method: post, Path: "/v1/clock", Role: admin, Handle: s.moveClock, Endless: true,
			ID:      "moveClock",
			Summary: "Move the test clock forward",
			Description: "Only a server with `--test-clock` has one. The reply comes when all the expiries, " +
				"lapses, allowances and postings that fell due are written, each at its own time.",
			Body:     ledger.ClockMove{},
			Replies:  ok("The ledger's new time.", ledger.Clock{}),
			Refusals: []int{404},
		},
	})
}

func (s *Server) clock(c *call) error {
	if s.config.TestClock == nil {
		return errNoTestClock
	}
	return c.reply(http.StatusOK, ledger.Clock{Now: s.now()})
}

func (s *Server) moveClock(c *call) error {
	var move ledger.ClockMove
	if problem := c.readObject(&move, clockRequest); problem != nil {
		return problem
	}
	if s.config.TestClock == nil {
		return errNoTestClock
	}
	c.exchange.AllowWriting(0)
	now, err := s.config.TestClock.Move(c.r.Context(), move)
	c.exchange.AllowWriting(httpserver.ReplyGrace)
	return c.found(ledger.Clock{Now: now}, err)
}

// now is the ledger's time.
func (s *Server) now() time.Time {
	if s.config.TestClock != nil {
		return s.config.TestClock.Now()
	}
	return time.Now()
}
