package api

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/httpserver"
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
		return nil, ledger.Invalid(
			"the query parameter account is required, once for each account to watch, or else prefix")
	}
	return ids, nil
}

// firstSnapshot reads the state that a stream starts with. For that time the
// stream is an ordinary read, and counts as one.
func (s *Server) firstSnapshot(c *call, ids []string) (snapshot, error) {
	if problem := c.exchange.Admit(c.ctx); problem != nil {
		return nil, problem
	}
	defer c.exchange.Leave()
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
	if c.query.Has("amount") {
		return ledger.Invalid("amount goes only with prefix")
	}
	ids, problem := c.streamed()
	if problem != nil {
		return problem
	}
	first, err := s.firstSnapshot(c, ids)
	if err != nil {
		return err
	}
	w, problem := s.streams.watch(c.shareholder(), ids)
	if problem != nil {
		return problem
	}
	defer s.streams.leave(w)

	c.beginStream()
	if c.r.Method == http.MethodHead {
		return nil
	}
	heartbeat := time.NewTicker(heartbeatInterval)
	defer heartbeat.Stop()
	reader := balanceReader{ids: ids, token: c.caller.Token(), sent: map[string][]byte{}}
	open := s.push(c, reader.changes(first)...)
	for open {
		select {
		case state := <-w.latest:
			open = s.push(c, reader.changes(state)...)
		case <-heartbeat.C:
			open = s.push(c, []byte(heartbeatComment))
		case <-c.r.Context().Done():
			open = false
		case <-s.streams.ctx.Done():
			open = false
		}
	}
	c.endStream()
	return nil
}

// balanceReader remembers what one stream has sent.
type balanceReader struct {
	ids   []string
	token bool
	sent  map[string][]byte
}

// changes returns the events that differ from the last ones sent, and notes them as sent.
func (r *balanceReader) changes(state snapshot) (changed [][]byte) {
	for _, id := range r.ids {
		events, wasRead := state[id]
		if !wasRead {
			continue
		}
		event := events.forKey
		if r.token {
			event = events.forToken
		}
		if text := event(); !bytes.Equal(text, r.sent[id]) {
			r.sent[id] = text
			changed = append(changed, text)
		}
	}
	return changed
}

func (c *call) beginStream() {
	header := c.w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("X-Accel-Buffering", "no") // Otherwise nginx would hold events back.
	header["Cache-Control"] = noStore
}

// endStream leaves time to send the end of the reply, since the last deadline may have passed.
func (c *call) endStream() { c.exchange.AllowWriting(httpserver.ReplyGrace) }

// push sends events, and reports whether the reader took them in time.
func (s *Server) push(c *call, events ...[]byte) bool {
	if len(events) == 0 {
		return true
	}
	c.exchange.AllowWriting(s.config.RequestTimeout)
	for _, event := range events {
		if _, err := c.w.Write(event); err != nil {
			return false
		}
	}
	return http.NewResponseController(c.w).Flush() == nil
}
