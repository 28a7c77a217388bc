package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxGroupWeight keeps a script call within a few milliseconds.
const maxGroupWeight = 1000

// weight is what a command costs the script, a plain debit being 1.
func weight(c *journal.Command) int {
	if c.Args == nil {
		return 1
	}
	return 2 + (len(c.Args.Metadata)+len(c.Args.Settings))/256
}

// piece is commands of one caller that go to one partition in one script call.
type piece struct {
	commands []journal.Command
	weight   int
	durable  bool
	deadline time.Time
	// state tells a caller who gives up whether the script may have run.
	state atomic.Int32

	// The lane sets the rest, and then closes done.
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

// submit returns a verdict for each command. Commands of one partition are
// decided in their order. With durable, a success is committed in SQL.
func (e *Engine) submit(ctx context.Context, commands []journal.Command, durable bool) []journal.Verdict {
	verdicts := make([]journal.Verdict, len(commands))
	if len(e.lanes) == 1 || len(commands) == 1 {
		if len(commands) > 0 {
			l := e.laneOf(commands[0].Account)
			l.collect(ctx, l.enqueue(ctx, commands, durable), verdicts)
		}
		return verdicts
	}

	type share struct {
		places   []int
		commands []journal.Command
		pieces   []*piece
	}
	shares := map[*lane]*share{}
	for i, command := range commands {
		l := e.laneOf(command.Account)
		if shares[l] == nil {
			shares[l] = &share{}
		}
		shares[l].places, shares[l].commands = append(shares[l].places, i), append(shares[l].commands, command)
	}
	for l, s := range shares {
		s.pieces = l.enqueue(ctx, s.commands, durable)
	}
	for l, s := range shares {
		own := make([]journal.Verdict, len(s.places))
		l.collect(ctx, s.pieces, own)
		for i, place := range s.places {
			verdicts[place] = own[i]
		}
	}
	return verdicts
}

// cut splits commands into pieces. An atomic unit comes alone, and stays whole.
func cut(ctx context.Context, commands []journal.Command, durable bool) (pieces []*piece) {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(time.Minute)
	}
	whole := isAtomic(commands)
	for len(commands) > 0 {
		p := &piece{durable: durable, deadline: deadline, done: make(chan struct{})}
		n := 0
		for ; n < len(commands) && (whole || p.weight < maxGroupWeight); n++ {
			p.weight += weight(&commands[n])
		}
		p.commands, commands, pieces = commands[:n], commands[n:], append(pieces, p)
	}
	return pieces
}

func isAtomic(commands []journal.Command) bool {
	return commands[0].Args != nil && commands[0].Args.Span > 0
}

// collect waits for the pieces, and lays their verdicts end to end.
func (l *lane) collect(ctx context.Context, pieces []*piece, verdicts []journal.Verdict) {
	for _, p := range pieces {
		own := verdicts[:len(p.commands)]
		verdicts = verdicts[len(own):]
		if failure := p.wait(ctx); failure != nil {
			for i := range own {
				own[i].Problem = failure
			}
			continue
		}
		copy(own, p.verdicts)
		if p.unproven {
			l.prove(ctx, p.commands, own)
		}
	}
}

func (p *piece) wait(ctx context.Context) *ledger.Problem {
	select {
	case <-p.done:
		return p.failure
	case <-ctx.Done():
	}
	select {
	case <-p.done:
		return p.failure
	default:
	}
	if p.state.CompareAndSwap(queued, abandoned) {
		return tooLate
	}
	return inDoubt("a store did not answer in time")
}

// needsProof reports whether a verdict says that some key has applied.
func needsProof(v *journal.Verdict) bool {
	return v.Line != nil || v.Problem != nil && (v.Problem.Code == ledger.KeyVoided || v.Problem.Code == ledger.KeyReused)
}

// prove sends commands again whose record the cursor passed without naming it.
// The look-up then finds their keys in SQL or, if they were rolled back, they
// are decided afresh.
func (l *lane) prove(ctx context.Context, commands []journal.Command, verdicts []journal.Verdict) {
	var places []int
	var again []journal.Command
	for i := range verdicts {
		if isAtomic(commands) || needsProof(&verdicts[i]) {
			places, again = append(places, i), append(again, commands[i])
		}
	}
	proven := make([]journal.Verdict, len(again))
	l.collect(ctx, l.enqueue(ctx, again, true), proven)
	for i, verdict := range proven {
		first := &verdicts[places[i]]
		if verdict.Problem != nil && verdict.Problem.Code == ledger.Unavailable {
			verdict.Problem = inDoubt("the commit could not be confirmed")
		}
		if verdict.Replayed && first.Line != nil && !first.Replayed {
			// Finding our own entry is no replay.
			verdict.Replayed = verdict.Line.Version != first.Line.Version || verdict.Line.At != first.Line.At
		}
		*first = verdict
	}
}
