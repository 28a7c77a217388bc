package api

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const aTime = "an RFC 3339 time such as 2026-01-05T09:30:00Z"

// A time in a query is clamped to these bounds. No entry lies outside them, and
// the times within them fit every form that the stores use.
var (
	earliest = time.Unix(1, 0).UTC()
	latest   = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// readQuery parses the query of an API route. A misspelt parameter is refused:
// ignored, it would give a plausible answer to another question.
func (c *call) readQuery() *ledger.Problem {
	if c.r.URL.RawQuery == "" || !strings.HasPrefix(c.route.Path, "/v1/") {
		return nil
	}
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return ledger.Invalid("the query cannot be read: %.200v", err)
	}
	c.query = query
	if problem := c.checkQuery(); problem != nil || c.query.Get("after") == "" {
		return problem
	}
	// The filters that come with after are the caller's input too, so they get the same checks.
	return cmp.Or(c.unpackAfter(), c.checkQuery())
}

func (c *call) checkQuery() *ledger.Problem {
	taken := slices.DeleteFunc(slices.Clone(c.route.Parameters), func(p declared.Parameter) bool { return p.Header })
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		i := slices.IndexFunc(taken, func(p declared.Parameter) bool { return p.Matches(name) })
		values := c.query[name]
		switch {
		case i < 0:
			return ledger.Invalid("unknown query parameter %.60q; this route takes %s", name, namesOf(taken))
		case len(values) > 1 && !taken[i].Repeats():
			return ledger.Invalid("the query parameter %s is given %d times", name, len(values))
		case values[0] == "" && !taken[i].MayBeEmpty:
			return ledger.Invalid("the query parameter %s is empty", name)
		case !ledger.Storable(values[0]):
			return ledger.Invalid("the query parameter %s contains NUL or invalid UTF-8", name)
		}
	}
	return nil
}

func namesOf(taken parameters) string {
	var names []string
	for _, p := range taken {
		names = append(names, p.Spelling())
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// timeParameter gives the zero time if the parameter is absent.
func (c *call) timeParameter(name string) (time.Time, *ledger.Problem) {
	text := c.query.Get(name)
	if text == "" {
		return time.Time{}, nil
	}
	t, err := parseTime(text)
	switch {
	case err != nil:
		return time.Time{}, ledger.Invalid("%s must be %s, not %.60q", name, aTime, text)
	case t.Before(earliest):
		return earliest, nil
	case t.After(latest):
		return latest, nil
	default:
		return t.UTC(), nil
	}
}

// metadataParameters reads those that are written metadata.NAME. It gives nil if there are none.
func (c *call) metadataParameters() (ledger.Metadata, *ledger.Problem) {
	var metadata ledger.Metadata
	for parameter := range c.query {
		name, isMetadata := strings.CutPrefix(parameter, "metadata.")
		if !isMetadata {
			continue
		}
		if metadata == nil {
			metadata = ledger.Metadata{}
		}
		metadata[name] = c.query.Get(parameter)
	}
	return metadata, metadata.Check()
}

func parseTime(text string) (time.Time, error) {
	// The plus of an offset that was not escaped arrives as a space.
	return time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+"))
}

// timeRange reads the parameters from and to.
func (c *call) timeRange() (from, to time.Time, problem *ledger.Problem) {
	from, problem = c.timeParameter("from")
	if problem != nil {
		return from, to, problem
	}
	to, problem = c.timeParameter("to")
	if problem == nil && !to.IsZero() && from.After(to) {
		problem = ledger.Invalid("from must not be after to")
	}
	return from, to, problem
}

// integerParameter gives nil if the parameter is absent.
func (c *call) integerParameter(name string, least, most int) (*int, *ledger.Problem) {
	text := c.query.Get(name)
	if text == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return nil, ledger.Invalid("%s must be an integer from %d to %d, not %.40q", name, least, most, text)
	}
	return &n, nil
}

// booleanParameter gives false if the parameter is absent.
func (c *call) booleanParameter(name string) (bool, *ledger.Problem) {
	text := cmp.Or(c.query.Get(name), "false")
	if text != "true" && text != "false" {
		return false, ledger.Invalid("%s must be true or false, not %.40q", name, text)
	}
	return text == "true", nil
}

// amountParameter reads what an account must be able to spend. It gives 0 if the parameter is absent.
func (c *call) amountParameter() (int64, *ledger.Problem) {
	text := c.query.Get("amount")
	if text == "" {
		return 0, nil
	}
	amount, err := strconv.ParseInt(text, 10, 64)
	if err != nil || amount < 1 || amount > ledger.MaxAmount {
		return 0, ledger.Invalid("amount must be minor units, from 1 to %d, not %.40q", ledger.MaxAmount, text)
	}
	return amount, nil
}

// paging reads limit and after, and sets memory aside for the page.
func (c *call) paging() (ledger.Paging, *ledger.Problem) {
	paging := ledger.Paging{After: c.query.Get("after"), Limit: ledger.DefaultPage}
	limit, problem := c.integerParameter("limit", 1, ledger.MaxPage)
	if problem != nil {
		return paging, problem
	}
	if limit != nil {
		paging.Limit = *limit
	}
	return paging, c.exchange.Reserve(c.ctx, int64(paging.Limit)*rowCost)
}
