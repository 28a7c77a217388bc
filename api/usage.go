package api

import (
	"context"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// reportTime is how long a report may take, unless the request timeout is longer.
	reportTime = 30 * time.Second
	// maxReports run at once, and the others wait. Each keeps a core and a connection busy.
	maxReports = 2
)

func (s *Server) usage(c *call) error {
	query, problem := c.usageQuery()
	if problem != nil {
		return problem
	}
	limit := max(c.timeout, reportTime)
	c.allowWriting(limit + replyGrace)
	// Nothing is written, so the work ends when its caller hangs up.
	ctx, cancel := context.WithTimeout(access.With(c.r.Context(), c.caller), limit)
	defer cancel()
	if s.reports.Acquire(ctx, 1) != nil {
		return ledger.Refuse(ledger.Unavailable, "this instance is busy with other reports")
	}
	page, err := s.ledger.Usage(ctx, query)
	s.reports.Release(1)
	if err != nil && ctx.Err() != nil {
		return ledger.Refuse(ledger.Unavailable, "the report did not finish in %v; ask for a shorter range or fewer accounts", limit)
	}
	return c.found(page, err)
}

func (c *call) usageQuery() (query ledger.UsageQuery, problem *ledger.Problem) {
	query = ledger.UsageQuery{Account: c.query.Get("account"), Prefix: c.query.Get("prefix"),
		Period: ledger.Period(c.query.Get("period")), Timezone: c.query.Get("timezone"), GroupBy: c.query.Get("group_by")}
	if query.From, problem = c.timeParameter("from"); problem != nil {
		return query, problem
	}
	if query.To, problem = c.timeParameter("to"); problem != nil {
		return query, problem
	}
	if c.caller.Token() && strings.HasPrefix(query.GroupBy, "metadata.") {
		return query, ledger.Refuse(ledger.Forbidden, "a token sees no metadata, and cannot group by it")
	}
	if problem = query.Check(); problem != nil || query.Account == "" {
		return query, problem
	}
	return query, c.within(query.Account)
}
