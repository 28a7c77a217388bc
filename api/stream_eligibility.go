package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

// eventsAtOnce is how many events a reader must take within one request timeout.
const eventsAtOnce = 500

// eligibility sends which accounts under a prefix can spend, and each change of that.
func (s *Server) eligibility(c *call) error {
	prefix := c.query.Get("prefix")
	if c.query.Has("account") {
		return ledger.Invalid("a stream takes either account or prefix, not both")
	}
	if prefix != "" {
		if problem := ledger.CheckID("prefix", prefix); problem != nil {
			return problem
		}
	}
	amount, problem := c.amountParameter()
	if problem != nil {
		return problem
	}
	// It names no account to poll, but counts as a stream.
	w, problem := s.streams.watch(c.shareholder(), nil)
	if problem != nil {
		return problem
	}
	defer s.streams.leave(w)
	if c.r.Method == http.MethodHead {
		c.beginStream()
		return nil
	}
	ctx, cancel := context.WithCancel(access.With(c.r.Context(), c.caller))
	defer cancel()
	stopWatchingDrain := context.AfterFunc(s.streams.ctx, cancel)
	defer stopWatchingDrain()
	defer c.endStream()

	var pushed time.Time
	for events, err := range s.ledger.Eligibility(ctx, prefix, amount) {
		var last string // This follows the events.
		switch {
		case err != nil && pushed.IsZero():
			return err
		case err != nil:
			// The reader learns the cause when it comes back.
			return nil
		case pushed.IsZero():
			c.beginStream()
			last = "event: ready\ndata: {}\n\n"
		case len(events) == 0 && time.Since(pushed) < heartbeatInterval:
			continue
		case len(events) == 0:
			last = heartbeatComment
		}
		pushed = time.Now()
		if !s.pushEligibility(c, events) {
			return nil
		}
		if last != "" && !s.push(c, []byte(last)) {
			return nil
		}
	}
	if pushed.IsZero() {
		return ledger.Refuse(ledger.Unavailable, "the stream was ended before it began")
	}
	return nil
}

func (s *Server) pushEligibility(c *call, events [][]byte) bool {
	var text []byte
	for some := range slices.Chunk(events, eventsAtOnce) {
		text = text[:0]
		for _, data := range some {
			text = append(text, "event: eligibility\ndata: "...)
			text = append(text, data...)
			text = append(text, "\n\n"...)
		}
		if c.r.Context().Err() != nil || !s.push(c, text) {
			return false
		}
	}
	return true
}
