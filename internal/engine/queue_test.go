package engine

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func debits(n int, metadata ledger.Metadata, durable bool) *request {
	commands := make([]journal.Command, n)
	for i := range commands {
		commands[i] = journal.NewCommand(
			&ledger.Operation{Type: ledger.Debit, Account: "a", Key: "k", Amount: 1, Metadata: metadata},
			"",
		)
	}
	return newRequest(commands, n, durable, time.Time{})
}

// testQueue is a queue in a bubble of fake time.
type testQueue struct {
	queue
	t *testing.T
}

func withQueue(t *testing.T, story func(*testQueue)) {
	synctest.Test(t, func(t *testing.T) { story(&testQueue{queue{ready: make(chan struct{}, 1)}, t}) })
}

func (q *testQueue) arrive(callers int) {
	for range callers {
		q.add(debits(1, nil, true))
	}
}

func (q *testQueue) expect(what string, shared bool, want int) []*request {
	q.t.Helper()
	taken := q.take(shared)
	if len(taken) != want {
		q.t.Fatalf("%s: %d requests left, want %d", what, len(taken), want)
	}
	return taken
}

// answer ends a round of 4 ms.
func (q *testQueue) answer(group []*request) {
	time.Sleep(4 * time.Millisecond)
	for _, r := range group {
		q.done(r)
	}
}

func TestASmallGroupGathersWhileAnotherIsUnderWay(t *testing.T) {
	withQueue(t, func(q *testQueue) {
		q.arrive(1)
		first := q.expect("on an idle partition", false, 1)
		q.arrive(2)
		q.expect("behind a commit", false, 0)
		q.answer(first)
		q.expect("after that commit", false, 2)
		q.add(debits(1, nil, false))
		q.expect("under the journal ack", false, 1)
		q.arrive(overlapWeight)
		q.expect("large enough to overlap", false, overlapWeight)
	})
}

func TestALoneCallerNeverWaits(t *testing.T) {
	withQueue(t, func(q *testQueue) {
		for _, shared := range []bool{false, false, true, true} {
			q.arrive(1)
			q.answer(q.expect("a lone caller", shared, 1))
		}
	})
}

func TestAGroupWaitsBrieflyForTheCallersJustAnswered(t *testing.T) {
	withQueue(t, func(q *testQueue) {
		q.arrive(20)
		q.answer(q.expect("the first callers", false, 20))
		q.arrive(9)
		q.expect("under half of them", false, 0)
		q.arrive(1)
		q.expect("half of them, beside other instances", true, 0)
		q.answer(q.expect("half of them", false, 10))
	})
}

func TestTheWaitIsLongOnlyWhenFewCameDuringTheRound(t *testing.T) {
	for _, c := range []struct {
		answered, came int
		shared         bool
		want           time.Duration
	}{
		{64, 0, true, 8 * time.Millisecond},
		{60, 4, true, 6 * time.Millisecond},
		{4, 0, true, 2 * time.Millisecond},
		{4, 0, false, 2 * time.Millisecond},
		{10, 9, true, 500 * time.Microsecond},
	} {
		withQueue(t, func(q *testQueue) {
			q.arrive(c.answered)
			group := q.expect("the first callers", c.shared, c.answered)
			q.arrive(c.came)
			q.answer(group)
			q.arrive(1)
			q.expect("with one caller back", c.shared, 0)
			<-q.ready
			started := time.Now()
			<-q.ready
			if q.expect("after the wait", c.shared, c.came+1); time.Since(started) != c.want {
				t.Errorf(
					"with %d answered and %d waiting, the wait was %v, want %v",
					c.answered,
					c.came,
					time.Since(started),
					c.want,
				)
			}
		})
	}
}

func TestARequestIsBoundedInBytesAsWellAsInOperations(t *testing.T) {
	for _, metadata := range []ledger.Metadata{nil, {"note": strings.Repeat("\x01", 500)}} {
		count := 0
		for r := debits(ledger.MaxBatch, metadata, true); ; r = r.rest(r.offered) {
			if size := r.offered * r.commands[0].Size(); r.offered > maxGroupWeight || size > 600<<10 {
				t.Errorf("a request offers %d commands of %d bytes", r.offered, size)
			}
			count += r.offered
			if r.offered == len(r.commands) {
				break
			}
		}
		if count != ledger.MaxBatch {
			t.Errorf("%d of %d commands are in a request", count, ledger.MaxBatch)
		}
	}
}
