package usage

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Any entry may add to any row, so each page of a report counts the entries again. It keeps only the
// rows from its own first one on, and of those only as many as fit. So a row is whole and comes once,
// and a report takes the memory of one page however long it is.

// maxGroupBytes bounds a page whose groups have long names.
const maxGroupBytes = 8 << 20

// page has the rows that are being counted.
type page struct {
	limit int
	// first is the least row that belongs on the page. next, unless it is nil, is the least that did not fit.
	first rowID
	next  *rowID

	rows map[rowID]*row
	// groupBytes is the size of the rows' groups.
	groupBytes int
	// Most items go to the row of the one before.
	latestID rowID
	latest   *row
}

func newPage(limit int) page {
	return page{limit: cmp.Or(limit, ledger.MaxUsageRows), rows: map[rowID]*row{}}
}

func compareRows(a, b rowID) int {
	return cmp.Or(
		cmp.Compare(a.period, b.period),
		slices.Compare(a.groups[:], b.groups[:]),
		cmp.Compare(a.Currency, b.Currency),
		cmp.Compare(a.Scale, b.Scale),
	)
}

func (id *rowID) groupBytes() int { return len(id.groups[0]) + len(id.groups[1]) }

// detached returns a copy that does not keep the text of a run in memory.
func (id *rowID) detached() rowID {
	own := *id
	for i, group := range own.groups {
		own.groups[i] = strings.Clone(group)
	}
	return own
}

// row returns a row, which it makes if there is none yet. It is nil if the row belongs on another page.
func (p *page) row(id *rowID) *row {
	if p.latest == nil || *id != p.latestID {
		p.latestID = *id
		p.latest = p.rows[*id]
	}
	if p.latest != nil {
		return p.latest
	}

	// Trimming sorts the rows, so it waits until the page is well over its size.
	if len(p.rows) > p.limit+p.limit/4 || p.groupBytes > maxGroupBytes+maxGroupBytes/4 {
		p.trim()
	}
	if compareRows(*id, p.first) < 0 || p.next != nil && compareRows(*id, *p.next) >= 0 {
		return nil
	}
	p.groupBytes += id.groupBytes()
	p.latest = new(row)
	p.rows[id.detached()] = p.latest
	return p.latest
}

// trim drops the last rows until the page has its size, and returns the ids of the others in order.
func (p *page) trim() []rowID {
	ids := slices.SortedFunc(maps.Keys(p.rows), compareRows)
	for len(ids) > p.limit || p.groupBytes > maxGroupBytes {
		dropped := ids[len(ids)-1]
		ids = ids[:len(ids)-1]
		delete(p.rows, dropped)
		p.groupBytes -= dropped.groupBytes()
		p.next = &dropped
	}
	p.latest = nil
	return ids
}

// cursor says where a later page starts. It has the rest of the range, so that the pages of a report
// that gave no range agree on one.
type cursor struct {
	From     int64                       `json:"from"`
	To       int64                       `json:"to"`
	Period   ledger.Period               `json:"period"`
	Groups   [ledger.MaxGroupings]string `json:"groups"`
	Currency string                      `json:"currency"`
	Scale    int                         `json:"scale"`
}

// nextCursor returns the cursor of the page after a tally's, or nil if that is the last.
func (t *tally) nextCursor() (*string, error) {
	next := t.page.next
	if next == nil {
		return nil, nil
	}
	text, err := json.Marshal(cursor{
		From:     t.bounds[next.period],
		To:       t.bounds[len(t.bounds)-1],
		Period:   t.Period,
		Groups:   next.groups,
		Currency: next.Currency,
		Scale:    next.Scale,
	})
	return new(base64.RawURLEncoding.EncodeToString(text)), err
}

// resume has a tally start at the cursor in its query.
func (t *tally) resume() error {
	var c cursor
	text, err := base64.RawURLEncoding.DecodeString(t.After)
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil || c.Period != t.Period || c.From <= 0 || c.From >= c.To || c.To > persist.End.At {
		return ledger.Invalid(`after must be the "next" of an earlier page of this report`)
	}
	t.From = journal.Time(c.From)
	t.To = journal.Time(c.To)
	t.page.first = rowID{groups: c.Groups, Money: history.Money{Currency: c.Currency, Scale: c.Scale}}
	return nil
}
