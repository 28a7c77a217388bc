package stories

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

func renew(key, ref string, used int64) op {
	o := newOp(ledger.Renewal, key, ref, 0)
	o.Used = &used
	return o
}

func adjust(key string, amount int64) op { return newOp(ledger.Adjustment, key, "", amount) }
func revoke(key, ref string) op          { return newOp(ledger.Revocation, key, ref, 0) }

func adjustTo(key string, balance int64) op {
	o := adjust(key, 0)
	o.Balance = &balance
	return o
}

// grant expires that long after the story starts.
func grant(key string, amount int64, lasts time.Duration) op {
	o := credit(key, amount)
	o.ExpiresAt = curtain.Add(lasts)
	return o
}

func (o op) priority(priority int) op  { o.Priority = &priority; return o }
func (o op) occurred(when string) op   { o.OccurredAt = moment(when); return o }
func (o op) chargedOnExpiry() op       { o.OnExpiry = ledger.Capture; return o }
func (o op) reserving(amount int64) op { o.Amount, o.ZeroAmount = amount, amount == 0; return o }

func grants(id string) deed { return grantsAt(id, "") }

func grantsAt(id, when string) deed {
	return deed{
		"grants of " + id + " " + when,
		func(s *stage) (any, error) { return s.Reader.Grants(s.ctx, id, moment(when)) },
	}
}

// latest is an account's last entries, the oldest first.
func latest(id string, count int) deed {
	return deed{"latest entries of " + id, func(s *stage) (any, error) {
		page, err := s.Reader.Entries(
			s.ctx,
			ledger.HistoryQuery{Account: id, Descending: true, Paging: ledger.Paging{Limit: count}},
		)
		slices.Reverse(page.Data)
		return page, err
	}}
}

// parts describes the grants of a reply or an entry, each as "NAME:AMOUNT" or "ACCOUNT/NAME:AMOUNT".
func parts(all ...string) string {
	facts := " grants="
	if len(all) > 0 {
		facts = fmt.Sprint(" grants.#=", len(all))
	}
	for i, part := range all {
		name, amount, _ := strings.Cut(part, ":")
		account, own, shared := strings.Cut(name, "/")
		if !shared {
			account, own = "", name
		}
		facts += fmt.Sprintf(
			" grants.%[1]d.account=%[2]s grants.%[1]d.grant=%[3]s grants.%[1]d.amount=%[4]s",
			i,
			account,
			own,
			amount,
		)
	}
	return facts
}

var scheduledJob = deed{"the job of scheduled entries", func(s *stage) (any, error) {
	return nil, jobs.NewScheduledEntries(s.Jobs).Step(s.ctx)
}}

// events takes what is in the outbox, by version.
var events = deed{"the events", func(s *stage) (any, error) {
	bodies, err := persist.Collect(s.db.From(s.ctx, "outbox", "body"), persist.ScanText)
	s.must(err)
	_, err = s.db.Exec(s.ctx, "DELETE FROM outbox")
	page := ledger.Page[ledger.Event]{Data: []ledger.Event{}}
	for _, body := range bodies {
		var event ledger.Event
		s.must(json.Unmarshal([]byte(body), &event))
		if event.Type != ledger.EventIncident {
			page.Data = append(page.Data, event)
		}
	}
	slices.SortFunc(page.Data, func(a, b ledger.Event) int { return int(a.Version - b.Version) })
	return page, err
}}
