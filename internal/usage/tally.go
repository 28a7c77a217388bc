package usage

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// The groupings. Those that end in a dot are followed by a name.
const (
	byAccount       = "account"
	byType          = "type"
	byGrant         = "grant"
	byMetadata      = "metadata."
	byGrantMetadata = "grant.metadata."
)

// grouping is one part of a query's group_by.
type grouping struct{ by, name string }

func parseGrouping(text string) grouping {
	for _, by := range []string{byMetadata, byGrantMetadata} {
		if name, ok := strings.CutPrefix(text, by); ok {
			return grouping{by: by, name: name}
		}
	}
	return grouping{by: text}
}

// tally is a page of a usage report, or a rollup, while it is counted.
type tally struct {
	ledger.UsageQuery
	groupings []grouping
	// splitsByGrant says that an operation is divided among its grants, and byOwnMetadata that its metadata matters.
	splitsByGrant, byOwnMetadata bool
	// visible is the caller's whole scope. The grants of an ancestor outside it count as plain money.
	visible access.Scope
	zone    *time.Location
	// bounds has the start of each period, and the end of the last.
	bounds []int64

	page    page
	columns runColumns

	originals *originals
	// heirs are the items that wait for the metadata of an earlier operation.
	heirs []heir
	// inheritedFromRetired says that one of those operations has been retired.
	inheritedFromRetired bool

	// A rollup is abandoned once it outgrows its page.
	isRollup, abandoned bool
	// namesSeen, unless it is nil, gathers the names in all the metadata, up to one past maxNames.
	namesSeen map[string]bool
}

// figure names one of a row's sums.
type figure int

const (
	spent figure = iota
	refunded
	credited
	lapsed
	repaid
	carried
	figureCount
)

// row has the sums of one row.
type row struct {
	count    int64
	sums     [figureCount]int64
	overflow bool
}

// item is what one entry adds to a row.
type item struct {
	rowID
	figure        figure
	amount, count int64
}

// heir is an item some of whose groups come from the metadata of earlier operations.
type heir struct {
	item
	// from names that operation for each such group.
	from [ledger.MaxGroupings]journal.KeyID
}

func newTally(query ledger.UsageQuery, groupings []string, visible access.Scope, known *originals) *tally {
	t := &tally{UsageQuery: query, visible: visible, zone: time.UTC, page: newPage(query.Limit), originals: known}
	for _, text := range groupings {
		g := parseGrouping(text)
		t.groupings = append(t.groupings, g)
		t.splitsByGrant = t.splitsByGrant || g.by == byGrant || g.by == byGrantMetadata
		t.byOwnMetadata = t.byOwnMetadata || g.by == byMetadata
	}
	return t
}

func (t *tally) groupsBy(by string) bool {
	return slices.ContainsFunc(t.groupings, func(g grouping) bool { return g.by == by })
}

// runTimes gives the times of the runs that may count, as history.Sweep takes them.
func (t *tally) runTimes() (from, to, late int64) {
	from = max(0, t.bounds[0]-maxPostdating.Milliseconds())
	to = t.bounds[len(t.bounds)-1]
	return from, to, to + maxBackdating.Milliseconds()
}

// setPeriod gives an item the period of a time, and reports whether the time is in the range.
func (t *tally) setPeriod(it *item, at int64) bool {
	// An entry is nearly always in the period of the one before.
	if at >= t.bounds[it.period] && at < t.bounds[it.period+1] {
		return true
	}
	if at < t.bounds[0] || at >= t.bounds[len(t.bounds)-1] {
		return false
	}
	next, _ := slices.BinarySearch(t.bounds, at+1)
	it.period = next - 1
	return true
}

// add counts an item whose groups are known.
func (t *tally) add(it *item) {
	r := t.page.row(&it.rowID)
	if r == nil {
		return
	}
	r.count += it.count
	switch sum := &r.sums[it.figure]; {
	case it.amount > 0 && *sum > math.MaxInt64-it.amount:
		*sum = math.MaxInt64
		r.overflow = true
	case it.amount < 0 && *sum < math.MinInt64-it.amount:
		*sum = math.MinInt64
		r.overflow = true
	default:
		*sum += it.amount
	}
}

// rows returns the page's rows in order.
func (t *tally) rows() []ledger.Usage {
	ids := t.page.trim()
	rows := make([]ledger.Usage, 0, len(ids))
	for _, id := range ids {
		// A rollover within one group leaves a row with nothing in it.
		if r := t.page.rows[id]; *r != (row{}) {
			rows = append(rows, t.show(id, r))
		}
	}
	return rows
}

func (t *tally) show(id rowID, r *row) ledger.Usage {
	shown := ledger.Usage{
		Start:    time.UnixMilli(t.bounds[id.period]).UTC(),
		Group:    id.groups[0],
		Currency: id.Currency,
		Scale:    id.Scale,
		Count:    r.count,
		Spent:    r.sums[spent],
		Refunded: r.sums[refunded],
		Credited: r.sums[credited],
		Lapsed:   r.sums[lapsed],
		Repaid:   r.sums[repaid],
		Carried:  r.sums[carried],
		Overflow: r.overflow,
	}
	if t.Period != "" {
		shown.Start, _ = t.Period.Window(shown.Start, t.zone)
	}
	if len(t.groupings) > 1 {
		shown.Groups = slices.Clone(id.groups[:])
	}
	return shown
}

// rowID names a row. Its period is a place in the tally's bounds.
type rowID struct {
	period int
	groups [ledger.MaxGroupings]string
	history.Money
}
