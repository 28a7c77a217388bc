package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxGroupWeight bounds the commands of one script call, and their text to about half a megabyte.
const maxGroupWeight = 2000

// weight is 1 for a usual command, and more for one that has much text. One that makes or reads a claim
// is about twice the work, and a group that a script call cannot finish is partly sent in vain.
func weight(c *journal.Command) int {
	extra := c.Size()/256 + len(c.Legs)/2
	if c.Type == ledger.Hold || c.Ref != "" {
		return 2 + extra
	}
	return 1 + extra
}

// request is the commands of one caller that wait for one partition. A script call may decide only the first
// of them. The rest then become the next request, which waits its turn behind other callers.
type request struct {
	commands []journal.Command
	// offered is how many of them go into a script call, and weight is the weight of those.
	offered, weight int
	durable         bool
	deadline        time.Time
	// turn orders the requests of a group, the lowest first.
	turn turn
	// state tells a caller who gives up whether the script may have run.
	state atomic.Int32

	// The partition sets the rest, and then closes done.
	verdicts []journal.Verdict
	next     *request
	// failure is that of all the commands.
	failure *ledger.Problem
	// unconfirmed says that the verdicts rest on a record which may have been rolled back.
	unconfirmed bool
	done        chan struct{}
}

// These are the states of a request.
const (
	queued int32 = iota
	sent
	abandoned
)

type turn int

const (
	// passedOver is the turn of a request whose last script call ended before it came to it.
	passedOver turn = iota - 1
	firstTurn
	// laterTurn is that of a caller who has had a turn already.
	laterTurn
)

// newRequest offers at most so many commands to one script call, but an atomic batch always whole.
func newRequest(commands []journal.Command, most int, durable bool, deadline time.Time) *request {
	r := &request{commands: commands, durable: durable, deadline: deadline, done: make(chan struct{})}
	isAtomic := commands[0].Unit > 0
	for r.offered < len(commands) && (isAtomic || r.offered < most && r.weight < maxGroupWeight) {
		r.weight += weight(&commands[r.offered])
		r.offered++
	}
	return r
}

// rest is the request for the commands that a script call has left undecided.
func (r *request) rest(decided int) *request {
	// A call that ran out of work would do so again, so it is not sent many more than it could take.
	rest := newRequest(r.commands[decided:], 2*decided, r.durable, r.deadline)
	rest.turn = laterTurn
	return rest
}

// Pending is commands that have been sent to a partition.
type Pending struct {
	partition *Partition
	first     *request
}

// Send queues commands, which are decided in their order and must not change afterwards.
// An atomic batch comes alone. With durable, a success is committed in SQL.
func (p *Partition) Send(ctx context.Context, commands []journal.Command, durable bool) Pending {
	if len(commands) == 0 {
		return Pending{}
	}
	deadline, hasDeadline := ctx.Deadline()
	if !hasDeadline {
		deadline = time.Now().Add(time.Minute)
	}
	r := newRequest(commands, len(commands), durable, deadline)
	if p.inFlight.Load()+int64(len(commands)) > maxInFlight {
		r.failure = overloaded
		close(r.done)
	} else {
		p.enqueue(r)
	}
	return Pending{p, r}
}

// Wait returns a verdict for each command.
func (pending Pending) Wait(ctx context.Context) (verdicts []journal.Verdict) {
	for r := pending.first; r != nil; r = r.next {
		if failure := r.wait(ctx); failure != nil {
			for range r.commands {
				verdicts = append(verdicts, journal.Verdict{Problem: failure})
			}
			return verdicts
		}
		if r.unconfirmed {
			pending.partition.confirm(ctx, r.commands, r.verdicts)
		}
		if verdicts == nil {
			verdicts = r.verdicts
		} else {
			verdicts = append(verdicts, r.verdicts...)
		}
	}
	return verdicts
}

func (r *request) wait(ctx context.Context) *ledger.Problem {
	select {
	case <-r.done:
		return r.failure
	case <-ctx.Done():
	}
	// An answer that is there counts, although the time is up.
	select {
	case <-r.done:
		return r.failure
	default:
	}
	if r.state.CompareAndSwap(queued, abandoned) {
		return tooLate
	}
	return InDoubt("a store did not answer in time")
}

// tellsOfKey reports whether a verdict says that some key has been used, which must then be durable.
func tellsOfKey(v *journal.Verdict) bool {
	if v.Entry != nil {
		return true
	}
	return v.Problem != nil && (v.Problem.Code == ledger.KeyVoided || v.Problem.Code == ledger.KeyReused)
}

// confirm sends commands again whose record the cursor passed without naming it. The look-up then finds
// their keys in SQL or, if they were rolled back, they are decided afresh.
func (p *Partition) confirm(ctx context.Context, commands []journal.Command, verdicts []journal.Verdict) {
	var places []int
	var again []journal.Command
	for i := range verdicts {
		// A lone command may have had no look-up, so its refusal needs confirming too.
		if len(commands) == 1 || commands[0].Unit > 0 || tellsOfKey(&verdicts[i]) {
			places = append(places, i)
			again = append(again, commands[i])
		}
	}
	for i, verdict := range p.Send(ctx, again, true).Wait(ctx) {
		first := &verdicts[places[i]]
		if verdict.Problem != nil && verdict.Problem.Code == ledger.Unavailable {
			verdict.Problem = InDoubt("the commit could not be confirmed")
		}
		if verdict.Replayed && first.Entry != nil && !first.Replayed {
			// To find our own entry is no replay.
			verdict.Replayed = verdict.Entry.Version != first.Entry.Version || verdict.Entry.At != first.Entry.At
		}
		*first = verdict
	}
}
