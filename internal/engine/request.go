package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxGroupWeight keeps a script call within a few milliseconds, and a record within about half a megabyte.
const maxGroupWeight = 2000

// weight is what a command costs the script, a plain debit being 1.
func weight(c *journal.Command) int {
	if c.Mergeable() {
		return 1 + c.Size()/256
	}
	return 4 + c.Size()/128
}

// request is commands of one caller that go to one partition in one script call.
type request struct {
	commands []journal.Command
	weight   int
	durable  bool
	deadline time.Time
	// state tells a caller who gives up whether the script may have run.
	state atomic.Int32

	// The partition sets the rest, and then closes done.
	verdicts []journal.Verdict
	failure  *ledger.Problem
	// unproven says that the verdicts rest on a record which may have been rolled back.
	unproven bool
	done     chan struct{}
}

const (
	queued int32 = iota
	sent
	abandoned
)

// Pending is commands that have been sent to a partition.
type Pending struct {
	partition *Partition
	requests  []*request
}

// Send queues commands, which are decided in their order and must not change
// afterwards. With durable, a success is committed in SQL.
func (p *Partition) Send(ctx context.Context, commands []journal.Command, durable bool) Pending {
	requests := cut(ctx, commands, durable)
	if p.inFlight.Add(int64(len(commands))) > maxInFlight {
		p.inFlight.Add(-int64(len(commands)))
		for _, r := range requests {
			r.failure = overloaded
			close(r.done)
		}
		return Pending{p, requests}
	}
	if !durable {
		p.journalAcks.Add(int64(len(requests)))
	}
	p.queue.add(requests)
	return Pending{p, requests}
}

// cut splits commands into requests. An atomic batch comes alone, and stays whole.
func cut(ctx context.Context, commands []journal.Command, durable bool) (requests []*request) {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(time.Minute)
	}
	for len(commands) > 0 {
		r := &request{durable: durable, deadline: deadline, done: make(chan struct{})}
		n := 0
		for ; n < len(commands) && (commands[0].Unit > 0 || r.weight < maxGroupWeight); n++ {
			r.weight += weight(&commands[n])
		}
		r.commands, commands, requests = commands[:n], commands[n:], append(requests, r)
	}
	return requests
}

// Wait returns a verdict for each command.
func (pending Pending) Wait(ctx context.Context) (verdicts []journal.Verdict) {
	for _, r := range pending.requests {
		var own []journal.Verdict
		if failure := r.wait(ctx); failure != nil {
			own = make([]journal.Verdict, len(r.commands))
			for i := range own {
				own[i].Problem = failure
			}
		} else if own = r.verdicts; r.unproven {
			pending.partition.confirm(ctx, r.commands, own)
		}
		if len(pending.requests) == 1 {
			return own
		}
		verdicts = append(verdicts, own...)
	}
	return verdicts
}

func (r *request) wait(ctx context.Context) *ledger.Problem {
	select {
	case <-r.done:
		return r.failure
	case <-ctx.Done():
	}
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

// needsProof reports whether a verdict says that some key has applied.
func needsProof(v *journal.Verdict) bool {
	return v.Entry != nil || v.Problem != nil && (v.Problem.Code == ledger.KeyVoided || v.Problem.Code == ledger.KeyReused)
}

// confirm sends commands again whose record the cursor passed without naming it.
// The look-up then finds their keys in SQL or, if they were rolled back, they
// are decided afresh.
func (p *Partition) confirm(ctx context.Context, commands []journal.Command, verdicts []journal.Verdict) {
	var places []int
	var again []journal.Command
	for i := range verdicts {
		if commands[0].Unit > 0 || needsProof(&verdicts[i]) {
			places, again = append(places, i), append(again, commands[i])
		}
	}
	for i, verdict := range p.Send(ctx, again, true).Wait(ctx) {
		first := &verdicts[places[i]]
		if verdict.Problem != nil && verdict.Problem.Code == ledger.Unavailable {
			verdict.Problem = InDoubt("the commit could not be confirmed")
		}
		if verdict.Replayed && first.Entry != nil && !first.Replayed {
			// Finding our own entry is no replay.
			verdict.Replayed = verdict.Entry.Version != first.Entry.Version || verdict.Entry.At != first.Entry.At
		}
		*first = verdict
	}
}
