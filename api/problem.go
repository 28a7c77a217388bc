package api

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/hotledger/hotledger/ledger"
)

var errDraining = ledger.Refuse(ledger.Unavailable, "this instance is shutting down")

// problemOf gives what the caller is told of an error. The text of one that is
// not a problem may describe the stores, so it goes only to the log.
func (s *Server) problemOf(c *call, err error) *ledger.Problem {
	if problem, ok := errors.AsType[*ledger.Problem](err); ok {
		return problem
	}
	s.config.Log.Error("request failed", c.requestID(), "method", c.r.Method, "path", c.r.URL.Path, "error", err)
	if c.exchange.IsWrite() {
		return ledger.Refuse(ledger.OutcomeUnknown,
			"the request failed and may have been applied; send it again unchanged")
	}
	return ledger.Refuse(ledger.Unavailable, "the request failed; the service's log has the cause")
}

// sendProblem is the one place where an error becomes a reply.
func (s *Server) sendProblem(c *call, problem *ledger.Problem) {
	c.problem = problem
	problem = c.view().problem(problem)
	switch problem.Status {
	case http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", `Bearer realm="hotledger"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		seconds := max(1, math.Ceil(problem.RetryAt.Sub(s.now()).Seconds()))
		c.w.Header().Set("Retry-After", strconv.Itoa(int(seconds)))
	}
	// A caller that is refused one more stream or wait should not keep the connection for it either.
	if problem.Status == http.StatusServiceUnavailable && c.route != nil && c.route.Endless {
		c.w.Header().Set("Connection", "close")
	}
	body := appendProblem(c.exchange.ReplyBuffer(0), problem)
	c.send(problem.Status, problemType, append(body, '\n'))
}
