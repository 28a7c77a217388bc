package usage

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A report on a prefix adds up the reports on its roots, which are the accounts that have no ancestor
// under the prefix. A root's history has a copy of all that its budgets spent, and what those were
// given is only a limit on the root's money.

// sourcesPerQuery bounds the accounts that a report has in memory.
const sourcesPerQuery = 5000

// source is an account, or a shard, whose history a report may read.
type source struct {
	id, parent string
	history.Money
	hasRollups bool
}

func selectSources(ctx context.Context, db *persist.DB) *gorm.DB {
	const columns = "t.id, COALESCE(t.parent, ''), t.currency, t.scale, " +
		"EXISTS (SELECT 1 FROM rollups r WHERE r.account = t.id)"
	return db.From(ctx, "accounts", columns).Order("t.id")
}

func scanSource(row persist.Row, s *source) error {
	return row.Scan(&s.id, &s.parent, &s.Currency, &s.Scale, &s.hasRollups)
}

// rootsCounter adds the roots of a scope to a tally.
type rootsCounter struct {
	db       *persist.DB
	tally    *tally
	reported access.Scope
}

func (c rootsCounter) count(ctx context.Context) error {
	firstID := c.firstID()
	if err := c.countStartsOf(ctx, firstID); err != nil {
		return err
	}
	for _, span := range c.reported {
		ids := history.IDsOf(span)
		ids.First = max(ids.First, firstID)
		if err := c.countRange(ctx, ids); err != nil {
			return err
		}
	}
	return nil
}

// A report whose first grouping is by account has its rows, within a period, in nearly the order of
// the roots. So a page of it need not read all accounts, and costs the same however many there are.

func (c rootsCounter) isInAccountOrder() bool {
	return len(c.tally.groupings) > 0 && c.tally.groupings[0].by == byAccount
}

// firstID is the least id whose tree can add to the page, but for the ids that it starts with.
func (c rootsCounter) firstID() string {
	hasLaterPeriods := len(c.tally.bounds) > 2
	if !c.isInAccountOrder() || hasLaterPeriods {
		return ""
	}
	return ledger.Root(c.tally.page.first.groups[0])
}

// countStartsOf counts the accounts whose ids are the start of an id. Their budgets may come after that
// id, as "c1~seat" comes after "c10".
func (c rootsCounter) countStartsOf(ctx context.Context, id string) error {
	var starts []string
	for length := 1; length < min(len(id), ledger.MaxIDLength); length++ {
		if c.reported.Has(id[:length]) {
			starts = append(starts, id[:length])
		}
	}
	if len(starts) == 0 {
		return nil
	}
	sources, err := persist.Collect(selectSources(ctx, c.db).Where("t.id IN ?", starts), scanSource)
	if err != nil {
		return err
	}
	for _, s := range sources {
		// An id with no "~" has no parent.
		if err := countSource(ctx, c.db, s, c.tally); err != nil {
			return err
		}
	}
	return nil
}

// isPageFull reports whether no account from an id on can add to the page.
func (c rootsCounter) isPageFull(id string) bool {
	if !c.isInAccountOrder() {
		return false
	}
	page := &c.tally.page
	if len(page.rows) > page.limit {
		page.trim()
	}
	if page.next == nil || page.next.period > 0 {
		return false
	}
	account, _, _ := ledger.SplitShardID(id)
	nextAccount := page.next.groups[0]
	return account > nextAccount && ledger.Root(account) != ledger.Root(nextAccount)
}

func (c rootsCounter) countRange(ctx context.Context, ids history.IDs) error {
	// A small page is full after few accounts.
	limit := min(sourcesPerQuery, max(c.tally.page.limit, ledger.DefaultPage))
	for {
		query := selectSources(ctx, c.db).Where("t.id >= ? AND t.id < ?", ids.First, ids.Below).Limit(limit)
		sources, err := persist.Collect(query, scanSource)
		if err != nil || len(sources) == 0 || c.isPageFull(sources[0].id) {
			return err
		}
		if err := c.countConsecutive(ctx, sources); err != nil || len(sources) < limit {
			return err
		}
		ids = ids.After(sources[len(sources)-1].id)
		limit = min(sourcesPerQuery, 2*limit)
	}
}

// countConsecutive counts the roots among some accounts that follow each other. Those that have
// rollups are counted one by one, and all that lie between two of them in one sweep.
func (c rootsCounter) countConsecutive(ctx context.Context, sources []source) error {
	roots, err := c.findRoots(ctx, sources)
	for len(sources) > 0 && err == nil {
		length := slices.IndexFunc(sources, func(s source) bool { return s.hasRollups })
		if length < 0 {
			length = len(sources)
		}
		_, isRoot := roots[sources[0].id]
		if length > 0 {
			// No character of an id is as low as "!".
			ids := history.IDs{First: sources[0].id, Below: sources[length-1].id + "!"}
			err = countRuns(ctx, c.db, history.Sweep{IDs: ids}, roots, c.tally)
		} else if isRoot {
			err = countSource(ctx, c.db, sources[0], c.tally)
		}
		sources = sources[max(1, length):]
	}
	return err
}

// findRoots returns the money of each root among some accounts.
func (c rootsCounter) findRoots(ctx context.Context, sources []source) (map[string]history.Money, error) {
	roots := make(map[string]history.Money, len(sources))
	// reachesReport has, for each parent, whether it or one of its ancestors is in the report.
	reachesReport := map[string]bool{}
	for _, s := range sources {
		isUnder, isKnown := reachesReport[s.parent]
		if !isKnown {
			var err error
			if isUnder, err = c.isOrIsUnderReported(ctx, s.parent); err != nil {
				return nil, err
			}
			reachesReport[s.parent] = isUnder
		}
		if !isUnder {
			roots[s.id] = s.Money
		}
	}
	return roots, nil
}

// isOrIsUnderReported reports whether an account, which may be none, or one of its ancestors is in the report.
func (c rootsCounter) isOrIsUnderReported(ctx context.Context, id string) (bool, error) {
	for id != "" && !c.reported.Has(id) {
		found, err := persist.Collect(selectSources(ctx, c.db).Where("t.id = ?", id), scanSource)
		if len(found) == 0 {
			return false, err
		}
		id = found[0].parent
	}
	return id != "", nil
}
