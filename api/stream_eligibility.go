package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

// eventsAtOnce is how many events a reader gets one request timeout for.
const eventsAtOnce = 500

// eligibility sends which accounts under a prefix can spend, and each change of that.
func (s *Server) eligibility(c *call) error {
	prefix := c.query.Get("prefix")
	if c.query.Has("account") {
		return ledger.Invalid("a stream takes either account or prefix, not both")
	}
	if problem := ledger.CheckID("prefix", prefix); prefix != "" && problem != nil {
		return problem
	}
	// It names no account to poll, but counts as a stream.
	w, problem := s.streams.watch(nil)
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
	defer context.AfterFunc(s.streams.ctx, cancel)()
	defer c.allowWriting(replyGrace) // The last deadline may have passed, and the end of the reply is still to send.

	var pushed time.Time
	for events, err := range s.ledger.Eligibility(ctx, prefix) {
		var last string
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
		if pushed = time.Now(); !c.pushEligibility(events) || last != "" && !c.push([]byte(last)) {
			return nil
		}
	}
	if pushed.IsZero() {
		return ledger.Refuse(ledger.Unavailable, "the stream was ended before it began")
	}
	return nil
}

func (c *call) pushEligibility(events [][]byte) bool {
	var text []byte
	for some := range slices.Chunk(events, eventsAtOnce) {
		text = text[:0]
		for _, data := range some {
			text = append(append(append(text, "event: eligibility\ndata: "...), data...), "\n\n"...)
		}
		if c.r.Context().Err() != nil || !c.push(text) {
			return false
		}
	}
	return true
}
