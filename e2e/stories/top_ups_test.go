package stories

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const lowAt50 = `"low_available":{"amount":50}`

// lowEvent is an event available.low, with its episode numbered from 1.
type lowEvent struct {
	ID      string              `json:"id"`
	Version int64               `json:"version"`
	Data    ledger.AvailableLow `json:"data"`
	Episode int                 `json:"episode"`
}

// lowEvents returns all of a story's, in order, and the ids of their episodes.
func (s *stage) lowEvents() (all []lowEvent, ids []string) {
	query := s.db.From(s.ctx, "outbox", "body").Where("body LIKE '%available.low%'")
	bodies, err := persist.Collect(query, persist.ScanText)
	s.must(err)
	all = make([]lowEvent, len(bodies))
	for i, body := range bodies {
		s.must(json.Unmarshal([]byte(body), &all[i]))
	}
	slices.SortFunc(all, func(a, b lowEvent) int { return int(a.Version - b.Version) })
	for i := range all {
		if !slices.Contains(ids, all[i].ID) {
			ids = append(ids, all[i].ID)
		}
		all[i].Episode = 1 + slices.Index(ids, all[i].ID)
	}
	return all, ids
}

// lowsAfter lists the events available.low that have followed the first few.
func lowsAfter(count int) deed {
	return deed{fmt.Sprint("available.low after the first ", count), func(s *stage) (any, error) {
		all, _ := s.lowEvents()
		return ledger.Page[lowEvent]{Data: all[count:]}, nil
	}}
}

// topUp credits an amount under the id of an episode.
func topUp(episode int, amount int64) deed {
	return deed{fmt.Sprint("the top-up of episode ", episode), func(s *stage) (any, error) {
		_, ids := s.lowEvents()
		return credit(ids[episode-1], amount).do(s)
	}}
}

func TestTheEventsOfOneEpisodeHaveOneIDAndComeOnceInACooldown(t *testing.T) {
	play(t, []step{
		{open("a", 100, lowAt50), shows("low_available.cooldown=10m")},
		{batch(debit("d1", 50), hold("h1", 40).lasting(day)), ok},
		{lowsAfter(0), lists("episode=1 version=3 data.available=10 data.low_available=50 data.cause=hold")},
		{debit("d2", 1), ok},
		{wait(9 * time.Minute), ok},
		{scheduledJob, ok},
		{lowsAfter(1), lists()},
		{wait(time.Minute), ok},
		{scheduledJob, ok},
		{lowsAfter(1), lists("episode=1 version=5 data.available=9 data.cause=reminder")},
		// Money that only comes back ends no episode, nor does new money that is too little.
		{batch(credit("too small", 5), release("r1", "h1"), refund("f1", "d1", 50)), ok},
		{wait(time.Hour), ok},
		{scheduledJob, ok},
		{lowsAfter(2), lists()},
		{debit("d3", 60), balance(44)},
		{lowsAfter(2), lists("episode=1 data.cause=debit")},
	})
}

func TestOnceAnAccountIsLiftedItsNextEpisodeComesAtOnce(t *testing.T) {
	play(t, []step{
		{open("a", 100, lowAt50), ok},
		{open("friend", 1000), ok},
		{debit("d1", 60), ok},
		{topUp(1, 10), balance(50)},
		{debit("d2", 1), ok},
		{transfer("gift", "a", 1).on("friend"), ok},
		{transfer("t1", "friend", 2), ok},
		{adjust("mended", 2), ok},
		{debit("d3", 3), ok},
		{lowsAfter(0), lists(
			"episode=1 data.available=40",
			"episode=2 data.available=49",
			"episode=3 data.available=48 data.cause=transfer_out",
			"episode=4 data.available=47",
		)},
	})
}

func TestAfterATopUpThatIsTooSmallTheNextEpisodeWaitsForTheCooldown(t *testing.T) {
	play(t, []step{
		{open("a", 100, lowAt50), ok},
		{debit("d1", 90), ok},
		// The receiver was down for an hour, and the cooldown counts from its top-up.
		{wait(time.Hour), ok},
		{topUp(1, 20), balance(30)},
		{debit("d2", 1), ok},
		{wait(9 * time.Minute), ok},
		{scheduledJob, ok},
		{lowsAfter(1), lists()},
		{wait(time.Minute), ok},
		{scheduledJob, ok},
		{lowsAfter(1), lists("episode=2 data.available=29 data.cause=reminder")},
		{topUp(1, 20), replayed},
		{topUp(2, 20), balance(49)},
		{credit("by hand", 1), ok},
		{debit("d3", 1), ok},
		{lowsAfter(2), lists("episode=3 data.cause=debit")},
	})
}

func TestOnlySpendingAndALapseOnAnActiveAccountCauseAnEvent(t *testing.T) {
	play(t, []step{
		{open("a", 10, lowAt50), ok},
		{change("a", `"low_available":{"amount":60}`), ok},
		{batch(credit("disputed", 100), revoke("dispute", "disputed"), adjust("down", -1)), ok},
		{batch(grant("first", 100, day), grant("second", 5, 2*day)), ok},
		{change("a", `"status":"frozen"`), ok},
		{debit("late", 1).force(), ok},
		{wait(day), ok},
		{scheduledJob, ok},
		{change("a", `"status":"active"`), shows("available=14")},
		{lowsAfter(0), lists()},
		{wait(day), ok},
		{scheduledJob, ok},
		{lowsAfter(0), lists("data.available=9 data.cause=lapse")},
		// A freeze also drops an event that the cooldown was holding back.
		{debit("d1", 1), ok},
		{change("a", `"status":"frozen"`), ok},
		{wait(time.Hour), ok},
		{scheduledJob, ok},
		{lowsAfter(1), lists()},
		{open("a~seat", 0, `"parent":"a","kind":"unfunded"`, lowAt50), refused(ledger.InvalidRequest)},
	})
}

func TestTheTurnOfAPeriodEndsAnEpisode(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"allowance":{"amount":100,"every":"5m"}`, lowAt50), ok},
		{debit("d1", 60), ok},
		{wait(5 * time.Minute), ok},
		{debit("d2", 70), ok},
		{lowsAfter(0), lists("episode=1 data.available=40", "episode=2 data.available=30 data.cause=debit")},
	})
}

func TestGrantsThatAreRestrictedOrHaveNotStartedDoNotCountAsAvailable(t *testing.T) {
	play(t, []step{
		{open("a", 100, lowAt50), ok},
		{credit("promotion", 500).onlyFor("large"), ok},
		{credit("next month", 500).starting("2030-02-01T00:00:00Z"), ok},
		{debit("d1", 60), balance(540)},
		{credit("another promotion", 500).onlyFor("small"), ok},
		{at("2030-01-31T23:59:00Z"), ok},
		{debit("d2", 1), ok},
		{wait(time.Minute), ok},
		{debit("d3", 500), ok},
		{
			lowsAfter(0),
			lists("episode=1 data.available=40", "episode=1 data.available=39", "episode=2 data.available=39"),
		},
	})
}
