package api

import (
	"context"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/ledger"
)

// reportTime is how long a report may take, unless the request timeout is longer.
const reportTime = 30 * time.Second

func (s *Server) usage(c *call) error {
	query, problem := c.usageQuery()
	if problem != nil {
		return problem
	}
	limit := max(s.config.RequestTimeout, reportTime)
	c.exchange.AllowWriting(limit + httpserver.ReplyGrace)
	// Nothing is written, so the work ends when its caller hangs up.
	ctx, cancel := context.WithTimeout(access.With(c.r.Context(), c.caller), limit)
	defer cancel()
	if problem := s.reports.Take(ctx, c.shareholder(), 1); problem != nil {
		return problem
	}
	// The report keeps its place until it is sent, since a caller that reads slowly keeps it in memory.
	defer s.reports.Release(c.shareholder(), 1)
	page, err := s.ledger.Usage(ctx, query)
	if err != nil && ctx.Err() != nil {
		return ledger.Refuse(ledger.Unavailable,
			"the report did not finish in %v; ask for a shorter range or fewer accounts", limit)
	}
	return replyPage(c, page, err)
}

func (c *call) usageQuery() (ledger.UsageQuery, *ledger.Problem) {
	from, to, problem := c.timeRange()
	query := ledger.UsageQuery{
		Account:  c.query.Get("account"),
		Prefix:   c.query.Get("prefix"),
		From:     from,
		To:       to,
		Period:   ledger.Period(c.query.Get("period")),
		Timezone: c.query.Get("timezone"),
		GroupBy:  c.query.Get("group_by"),
		Paging:   ledger.Paging{After: c.query.Get("after")},
	}
	if problem != nil {
		return query, problem
	}
	limit, problem := c.integerParameter("limit", 1, ledger.MaxUsageRows)
	if problem != nil {
		return query, problem
	}
	if limit != nil {
		query.Limit = *limit
	}
	if c.caller.Token() && strings.Contains(query.GroupBy, "metadata.") {
		return query, ledger.Refuse(ledger.Forbidden, "a token sees no metadata, and cannot group by it")
	}
	if problem := query.Check(); problem != nil {
		return query, problem
	}
	if query.Account != "" {
		return query, c.within(query.Account)
	}
	return query, nil
}
