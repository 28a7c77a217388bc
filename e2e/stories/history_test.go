package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// newYear leaves entries on both sides of the end of a month, and so in two tables of Postgres.
var newYear = []step{
	{at("2030-12-31T23:59:59.999Z"), ok},
	{open("a", 100), ok},
	{open("idle", 7), ok},
	{batch(debit("d1", 10), hold("h1", 20).lasting(90*24*time.Hour)), ok},
	{wait(time.Millisecond), ok},
	{batch(credit("c1", 5), debit("d2", 1)), ok},
	{at("2031-01-03T10:00:00Z"), ok},
	{debit("d3", 4), balance(90)},
}

func TestHistoryAcrossTheEndOfAMonth(t *testing.T) {
	backwards := between("", "2031-01-03T10:00:00Z")
	backwards.Descending = true
	play(t, append(newYear[:len(newYear):len(newYear)], []step{
		{
			entries("a"),
			lists("version=1", "version=2", "version=3 held=20", "version=4 balance=95", "version=5", "version=6"),
		},
		{history(backwards), lists("version=5", "version=4", "version=3", "version=2", "version=1")},
		{history(between("2031-01-01T00:00:00Z", "")), lists("key=c1", "key=d2", "key=d3")},
		{history(between("2030-12-31T23:59:59.9991Z", "2031-01-01T00:00:00.0001Z")), lists("key=c1", "key=d2")},
		{history(between("2031-01-02T00:00:00Z", "2031-01-03T00:00:00Z")), lists()},
		{entries("nobody"), refused("account_not_found")},
		{readAt("a", "2030-12-31T23:59:59.998Z"), refused("account_not_found")},
		{readAt("a", "2030-12-31T23:59:59.9999Z"), shows("balance=90 held=20 available=70 version=3")},
		{readAt("a", "2031-01-01T00:00:00Z"), shows("balance=94 version=5")},
		{readAt("a", "2031-01-03T10:00:00Z"), shows("balance=90 version=6")},
		{readAt("a", "2040-01-01T00:00:00Z"), refused("invalid_request")},
		{summary(ledger.Month, between("", "")), lists(
			"start=2030-12-01T00:00:00Z opening=0 in=100 out=10 count=3 closing=90",
			"start=2031-01-01T00:00:00Z opening=90 in=5 out=5 count=3 closing=90")},
		{
			summary(ledger.Day, between("2031-01-01T00:00:00Z", "")),
			lists(
				"opening=90 in=5 out=1 count=2 closing=94",
				"opening=94 in=0 out=0 count=0 closing=94",
				"out=4 closing=90",
			),
		},
		{summary(ledger.Minute, between("2030-12-31T23:58:30Z", "2031-01-01T00:01:00Z")), lists(
			"start=2030-12-31T23:58:00Z count=0 closing=0", "count=3", "count=2")},
	}...))
}

func TestSummariesFollowTheAccountsZone(t *testing.T) {
	play(t, []step{
		{at("2030-10-27T02:30:00+02:00"), ok},
		{open("a", 100, zone("Europe/Berlin")), ok},
		{at("2030-10-27T02:30:00+01:00"), ok},
		{debit("d1", 10), ok},
		{
			summary(ledger.Hour, between("", "")),
			lists("start=2030-10-27T00:00:00Z in=100", "start=2030-10-27T01:00:00Z out=10"),
		},
		{at("2030-10-27T23:59:59+01:00"), ok},
		{debit("d2", 2), ok},
		{wait(time.Second), ok},
		{debit("d3", 1), ok},
		{
			summary(ledger.Day, between("", "")),
			lists("start=2030-10-26T22:00:00Z out=12", "start=2030-10-27T23:00:00Z out=1"),
		},
	})
}

func sql(statement string) deed {
	return deed{statement, func(s *stage) (any, error) {
		return nil, testbed.TryExec(s.ctx, s.postgres, statement)
	}}
}

func TestAMonthOfEntriesCanBeRetired(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play(newYear)
		s.play([]step{
			{retireBefore("2031-01"), ok},
			{entries("a"), lists("version=4", "version=5", "version=6")},
			{entries("idle"), lists()},
			// Keys are kept for ever, though not their replies.
			{debit("d1", 10), refused("already_applied")},
			{debit("d1", 11), refused("key_reused")},
			{void("v1", "d1"), refused("already_applied")},
			{refund("r1", "d1", 1), refused("operation_not_found")},
			{debit("d2", 1), replayed},
			{open("a", 100), replayed},
			{open("a", 5), refused("account_exists")},
			{capture("k1", "h1", rest), shows("balance=70 held=0 version=7")},
			{readAt("idle", "2031-01-02T00:00:00Z"), balance(7)},
			{debit("d1", 7).on("idle"), balance(0)},
			{readAt("a", "2031-01-02T00:00:00Z"), balance(94)},
			{summary(ledger.Day, between("2031-01-02T00:00:00Z", "")), lists("opening=94", "closing=70")},
		})
		s.audit()
	}, servers, flushed)
}

func TestTheFirstMonthThatIsKeptStillHasItsFigures(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{at("2030-12-30T00:00:00Z"), ok},
			{open("holder", 9), ok},
			{open("payer", 9), ok},
			{hold("h", 5).on("holder").lasting(9 * 24 * time.Hour), ok},
			{hold("h", 5).on("payer").lasting(9 * 24 * time.Hour), ok},
		})
		s.play(newYear)
		s.play([]step{
			{debit("d1", 2).on("idle"), ok},
			{release("r", "h").on("holder"), ok},
			{capture("c", "h", 1).on("payer"), ok},
			{sql("DROP TABLE entries_2030_12"), ok},
			{
				summary(ledger.Month, between("2031-01-01T00:00:00Z", "")),
				lists("opening=90 in=5 out=5 count=3 closing=90"),
			},
			{summary(ledger.Month, between("", "")), lists("start=2031-01-01T00:00:00Z opening=90")},
			{summary(ledger.Month, between("2030-12-01T00:00:00Z", "")), lists("opening=0 closing=90", "opening=90")},
			{readAt("idle", "2031-01-02T00:00:00Z"), balance(7)},
			{readAt("holder", "2031-01-02T00:00:00Z"), shows("balance=9 held=5")},
			{readAt("payer", "2031-01-02T00:00:00Z"), refused("invalid_request")},
			{readAt("holder", "2030-12-31T12:00:00Z"), refused("invalid_request")},
		})
	}, servers)
}
