package usage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxGroupBytes bounds a report whose groups have long names.
const maxGroupBytes = 8 << 20

var errTooManyRows = ledger.Invalid("the report would have more than the limit of %d rows; "+
	"ask for a shorter range, a longer period or fewer groups", ledger.MaxUsageRows)

// byMetadata starts a grouping by a name of the metadata.
const byMetadata = "metadata."

// tally is a usage report while it is counted.
type tally struct {
	ledger.UsageQuery
	// metadataName is the name to group by, if the grouping is by metadata.
	metadataName string
	// visible is the caller's whole scope. The grants of an ancestor outside it count as plain money.
	visible access.Scope
	// reported is the part of that scope under the query's prefix.
	reported access.Scope
	// money is that of the query's account.
	money history.Money
	zone  *time.Location
	// bounds has the start of each period, and the end of the last.
	bounds []int64

	rows map[rowID]*ledger.Usage
	// groupBytes is the size of the rows' groups.
	groupBytes int
	columns    runColumns

	// holdGroups has the groups of the latest holds, so that few captures need a look-up.
	holdGroups map[journal.KeyID]string
	// heirs are the items that wait for the metadata of an earlier operation.
	heirs map[journal.KeyID][]item
	// inheritedFromRetired says that one of those operations has been retired.
	inheritedFromRetired bool

	// isRollup says that the tally is abandoned if it grows too large, where a report would fail.
	isRollup, abandoned bool
	// namesSeen, unless it is nil, gathers the names in all the metadata, up to one past maxNames.
	namesSeen map[string]bool
}

type rowID struct {
	period int
	group  string
	history.Money
}

// figure names one of a row's sums.
type figure int

const (
	notUsage figure = iota
	spent
	refunded
	credited
	lapsed
)

// item is what one entry adds to a row.
type item struct {
	rowID
	figure        figure
	amount, count int64
}

func newTally(query ledger.UsageQuery, visible access.Scope) *tally {
	t := &tally{
		UsageQuery: query,
		visible:    visible,
		zone:       time.UTC,
		rows:       map[rowID]*ledger.Usage{},
		holdGroups: map[journal.KeyID]string{},
		heirs:      map[journal.KeyID][]item{},
	}
	if name, ok := strings.CutPrefix(query.GroupBy, byMetadata); ok {
		t.metadataName = name
	}
	return t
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

// add counts an item whose group is known.
func (t *tally) add(it item) error {
	row, err := t.row(it.rowID)
	if err != nil {
		return err
	}
	row.Count += it.count

	sum := sumOf(row, it.figure)
	switch {
	case it.amount > 0 && *sum > math.MaxInt64-it.amount:
		*sum = math.MaxInt64
	case it.amount < 0 && *sum < math.MinInt64-it.amount:
		*sum = math.MinInt64
	default:
		*sum += it.amount
		return nil
	}

	// A report on many accounts marks the row, so that one account cannot fail it for all.
	row.Overflow = true
	if t.Account != "" {
		return ledger.TooMuchMoved(t.Account, row.Start)
	}
	return nil
}

func sumOf(row *ledger.Usage, f figure) *int64 {
	switch f {
	case spent:
		return &row.Spent
	case refunded:
		return &row.Refunded
	case credited:
		return &row.Credited
	default:
		return &row.Lapsed
	}
}

// row returns a row of the report, which it makes if there is none yet.
func (t *tally) row(id rowID) (*ledger.Usage, error) {
	if row, ok := t.rows[id]; ok {
		return row, nil
	}
	t.groupBytes += len(id.group)
	if len(t.rows) == ledger.MaxUsageRows || t.groupBytes > maxGroupBytes {
		return nil, errTooManyRows
	}

	// The group is a part of its run's text, which a copy does not keep in memory.
	id.group = strings.Clone(id.group)
	start := time.UnixMilli(t.bounds[id.period]).UTC()
	if t.Period != "" {
		start, _ = t.Period.Window(start, t.zone)
	}
	t.rows[id] = &ledger.Usage{Start: start, Group: id.group, Currency: id.Currency, Scale: id.Scale}
	return t.rows[id], nil
}

func (t *tally) sortedRows() []ledger.Usage {
	rows := make([]ledger.Usage, 0, len(t.rows))
	for _, row := range t.rows {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b ledger.Usage) int {
		return cmp.Or(
			a.Start.Compare(b.Start),
			cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.Currency, b.Currency),
			cmp.Compare(a.Scale, b.Scale),
		)
	})
	return rows
}
