package outbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// selected starts a query of the events that wait for a receiver, as far as a filter chooses them.
func (o *Outbox) selected(ctx context.Context, filter ledger.EventFilter, columns string) *gorm.DB {
	query := o.DB.From(ctx, "outbox", columns).
		Where("t.receiver <> '' AND t.since >= ?", o.DB.Time(o.Now().Add(-keepFor))).
		Where(persist.EventStillHolds)
	for column, value := range map[string]string{
		"t.id":       filter.ID,
		"t.type":     filter.Type,
		"t.account":  filter.Account,
		"t.receiver": filter.Receiver,
	} {
		if value != "" {
			query = query.Where(column+" = ?", value)
		}
	}
	switch filter.State {
	case ledger.StateFailed:
		return query.Where("t.due_at IS NULL")
	case ledger.StatePending:
		return query.Where("t.due_at IS NOT NULL")
	default:
		return query
	}
}

// bookmark is a row's place in the order of the list.
type bookmark struct {
	at           int64
	id, receiver string
}

func (b bookmark) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %q %q", b.at, b.id, b.receiver))
}

// parseBookmark undoes String. No text gives the place before every row.
func parseBookmark(text string) (b bookmark, err error) {
	if text == "" {
		return b, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		_, err = fmt.Sscanf(string(decoded), "%d %q %q", &b.at, &b.id, &b.receiver)
	}
	if err != nil || b.at < 0 || b.at > persist.End.At || !ledger.Storable(b.id+b.receiver) {
		return b, ledger.Invalid(`after must be the "next" of an earlier page of this list`)
	}
	return b, nil
}

// List returns a page of the events that have not been delivered, oldest first.
func (o *Outbox) List(
	ctx context.Context, filter ledger.EventFilter, paging ledger.Paging,
) (ledger.Page[ledger.UndeliveredEvent], error) {
	page := ledger.Page[ledger.UndeliveredEvent]{Data: []ledger.UndeliveredEvent{}}
	last, err := parseBookmark(paging.After)
	if err != nil {
		return page, err
	}
	query := o.selected(ctx, filter, "t.at, t.id, t.receiver, t.due_at IS NULL, t.attempts, t.failure, t.body").
		Where("(t.at, t.id, t.receiver) > (?, ?, ?)", o.DB.At(last.at), last.id, last.receiver).
		Order("t.at, t.id, t.receiver").
		Limit(paging.Limit + 1)
	rows, err := persist.Collect(query, scanListed)
	if len(rows) > paging.Limit {
		rows = rows[:paging.Limit]
		page.Next = new(rows[len(rows)-1].place.String())
	}
	for _, row := range rows {
		page.Data = append(page.Data, row.shown)
	}
	return page, err
}

// listed is a row of the list.
type listed struct {
	place bookmark
	shown ledger.UndeliveredEvent
}

func scanListed(row persist.Row, l *listed) error {
	var hasFailed bool
	var body string
	err := row.Scan((*persist.Moment)(&l.place.at), &l.place.id, &l.place.receiver,
		&hasFailed, &l.shown.Attempts, &l.shown.Error, &body)
	if err != nil {
		return err
	}
	l.shown.Receiver = l.place.receiver
	l.shown.State = ledger.StatePending
	if hasFailed {
		l.shown.State = ledger.StateFailed
	}
	return json.Unmarshal([]byte(body), &l.shown)
}

// Resend makes the events that a filter chooses due at once, with all their retries ahead of them.
// It counts them. Those of a receiver that is no longer named count as abandoned straight away.
func (o *Outbox) Resend(ctx context.Context, filter ledger.EventFilter) (int64, error) {
	longAgo := time.Unix(1, 0)
	return o.DB.Exec(ctx, "UPDATE outbox SET due_at = ?, since = ?, attempts = 0 WHERE (id, receiver) IN (?)",
		o.DB.Time(longAgo), o.DB.At(o.Now().UnixMilli()), o.selected(ctx, filter, "t.id, t.receiver"))
}
