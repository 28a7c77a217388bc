package api

import (
	"cmp"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// A caller may name its request in the first of these headers. Every reply names it in the second.
	callersIDHeader = "X-Request-Id"
	requestIDHeader = "Request-Id"

	maxRequestIDBytes = 128
	// maxLoggedBytes bounds what the log repeats of a text that a caller chose.
	maxLoggedBytes = 300
)

// nameRequest is the middleware that gives every reply a Request-Id.
func nameRequest(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		values := r.Header[callersIDHeader]
		if len(values) != 1 || !isSaneID(values[0]) {
			values = []string{newRequestID()}
		}
		w.Header()[requestIDHeader] = values
		next.ServeHTTP(w, r)
	})
}

// isSaneID reports whether an id is one short word of printable ASCII.
func isSaneID(id string) bool {
	isUnfit := func(r rune) bool { return r <= ' ' || r > '~' }
	return id != "" && len(id) <= maxRequestIDBytes && !strings.ContainsFunc(id, isUnfit)
}

func newRequestID() string {
	var room [24]byte
	return string(strconv.AppendUint(append(room[:0], "req_"...), rand.Uint64(), 36))
}

func (c *call) requestID() slog.Attr {
	return slog.String("request_id", c.w.Header().Get(requestIDHeader))
}

// levelOf is the level at which an outcome is logged. Only the service's own failures are worth a warning.
func levelOf(problem *ledger.Problem) slog.Level {
	if problem != nil && problem.Status >= http.StatusInternalServerError {
		return slog.LevelWarn
	}
	return slog.LevelDebug
}

// logRequest follows the reply. It leaves the query out, since that may hold a token.
func (s *Server) logRequest(c *call) {
	level := levelOf(c.problem)
	if !s.config.Log.Enabled(c.ctx, level) {
		return
	}
	attributes := []slog.Attr{
		c.requestID(),
		slog.String("method", shortened(c.r.Method)),
		slog.String("path", shortened(c.r.URL.Path)),
		slog.Int("status", cmp.Or(c.status, http.StatusOK)),
		slog.Int64("ms", c.exchange.Elapsed().Milliseconds()),
	}
	key := cmp.Or(ledger.Unquote(c.r.Header.Get(keyHeader)), c.query.Get("key"))
	attributes = appendGiven(attributes, "actor", c.caller.Name)
	attributes = appendGiven(attributes, "account", c.account)
	attributes = appendGiven(attributes, "key", key)
	attributes = appendOutcome(attributes, c.problem, c.w.Header().Get(replayedHeader) != "")
	s.config.Log.LogAttrs(c.ctx, level, "request", attributes...)
}

// logBatch logs each operation of a batch at the level debug. At other levels it logs the first that
// the service failed, since the batch's own status does not show that.
func (s *Server) logBatch(c *call, operations []ledger.Operation, outcomes []ledger.Outcome) {
	logsAll := s.config.Log.Enabled(c.ctx, slog.LevelDebug)
	for i := range outcomes {
		level := levelOf(outcomes[i].Problem)
		if !logsAll && level == slog.LevelDebug {
			continue
		}
		attributes := []slog.Attr{c.requestID(), slog.Int("index", i)}
		attributes = appendGiven(attributes, "account", operations[i].Account)
		attributes = appendGiven(attributes, "key", operations[i].Key)
		attributes = appendOutcome(attributes, outcomes[i].Problem, outcomes[i].Result.Replayed)
		s.config.Log.LogAttrs(c.ctx, level, "operation of a batch", attributes...)
		if !logsAll {
			return
		}
	}
}

func appendOutcome(attributes []slog.Attr, problem *ledger.Problem, isReplay bool) []slog.Attr {
	switch {
	case problem != nil:
		return append(attributes, slog.String("outcome", string(problem.Code)), slog.String("detail", problem.Detail))
	case isReplay:
		return append(attributes, slog.String("outcome", "replayed"))
	default:
		return append(attributes, slog.String("outcome", "ok"))
	}
}

func appendGiven(attributes []slog.Attr, name, text string) []slog.Attr {
	if text == "" {
		return attributes
	}
	return append(attributes, slog.String(name, shortened(text)))
}

func shortened(text string) string { return text[:min(len(text), maxLoggedBytes)] }
