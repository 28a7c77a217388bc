package api

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// heartbeatInterval is well below the idle timeouts of common proxies.
const heartbeatInterval = 5 * time.Second

const heartbeatComment = ": heartbeat\n\n"

// streamed gives the distinct accounts that the request names, in its order.
func (c *call) streamed() ([]string, *ledger.Problem) {
	var ids []string
	for _, id := range c.query["account"] {
		if problem := cmp.Or(ledger.CheckID("account", id), c.within(id)); problem != nil {
			return nil, problem
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		if len(ids) > ledger.MaxStreamAccounts {
			return nil, ledger.Invalid("a stream watches at most %d accounts", ledger.MaxStreamAccounts)
		}
	}
	if len(ids) == 0 {
		return nil, ledger.Invalid("the query parameter account is required, once for each account to watch, or else prefix")
	}
	return ids, nil
}

// present reads the state that a stream starts with. Until then a stream is an
// ordinary read, and counts as one.
func (s *Server) present(c *call, ids []string) (snapshot, error) {
	if problem := c.admit(); problem != nil {
		return nil, problem
	}
	defer c.leave()
	accounts, err := s.ledger.Live(c.ctx, ids)
	if err != nil {
		return nil, err
	}
	if unknown := slices.Index(accounts, nil); unknown >= 0 {
		return nil, ledger.NoAccount(ids[unknown])
	}
	state := snapshot{}
	state.add(accounts)
	return state, nil
}

// stream sends the state of some accounts now, and again whenever it changes.
func (s *Server) stream(c *call) error {
	if c.query.Has("prefix") {
		return s.eligibility(c)
	}
	ids, problem := c.streamed()
	if problem != nil {
		return problem
	}
	state, err := s.present(c, ids)
	if err != nil {
		return err
	}
	w, problem := s.streams.watch(ids)
	if problem != nil {
		return problem
	}
	defer s.streams.leave(w)

	if c.beginStream(); c.r.Method == http.MethodHead {
		return nil
	}
	heartbeat := time.NewTicker(heartbeatInterval)
	defer heartbeat.Stop()
	sent := snapshot{}
	for open := c.push(sent.update(ids, state)...); open; {
		select {
		case state := <-w.latest:
			open = c.push(sent.update(ids, state)...)
		case <-heartbeat.C:
			open = c.push([]byte(heartbeatComment))
		case <-c.r.Context().Done():
			open = false
		case <-s.streams.ctx.Done():
			open = false
		}
	}
	c.allowWriting(replyGrace) // The last deadline may have passed, and the end of the reply is still to send.
	return nil
}

func (c *call) beginStream() {
	header := c.w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("X-Accel-Buffering", "no") // nginx would hold events back.
	header["Cache-Control"] = noStore
}

// update takes over the events of ids that differ in state, and returns them.
func (s snapshot) update(ids []string, state snapshot) (changed [][]byte) {
	for _, id := range ids {
		if event, read := state[id]; read && !bytes.Equal(event, s[id]) {
			s[id] = event
			changed = append(changed, event)
		}
	}
	return changed
}

// push sends events, and reports whether the reader took them in time.
func (c *call) push(events ...[]byte) bool {
	if len(events) == 0 {
		return true
	}
	c.allowWriting(c.timeout)
	for _, event := range events {
		if c.caller.Token() && bytes.HasPrefix(event, []byte(balanceEvent)) {
			event = eventWithoutMetadata(event)
		}
		if _, err := c.w.Write(event); err != nil {
			return false
		}
	}
	return http.NewResponseController(c.w).Flush() == nil
}
