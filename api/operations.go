package api

import (
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

// The names are in net/http's canonical form, as they index its maps directly.
const (
	keyHeader      = "Idempotency-Key"
	ackHeader      = "Hotledger-Ack"
	replayedHeader = "Idempotent-Replayed"
)

var (
	databaseAck = []string{string(ledger.AckDatabase)}
	journalAck  = []string{string(ledger.AckJournal)}
)

// askedAck is the ack that the request asks for and may have, or else the instance's default.
func (s *Server) askedAck(c *call) (ledger.Ack, *ledger.Problem) {
	asked, problem := c.header(ackHeader)
	switch ack := ledger.Ack(asked); ack {
	case "":
		return s.config.Ack, problem
	case ledger.AckDatabase:
		return ack, nil
	case ledger.AckJournal:
		if s.config.AllowJournalAck {
			return ack, nil
		}
		return s.config.Ack, nil
	default:
		return "", ledger.Invalid("the %s header must be database or journal, not %.40q", ackHeader, asked)
	}
}

// acknowledge says in the reply's headers how a write was settled.
func (c *call) acknowledge(given ledger.Ack, replayed bool) {
	header := c.w.Header()
	header[ackHeader] = databaseAck
	if given == ledger.AckJournal {
		header[ackHeader] = journalAck
	}
	if replayed {
		header[replayedHeader] = yes
	}
}

// readOperation fills in an operation from the headers and the body.
func (s *Server) readOperation(c *call, op *ledger.Operation) (err error) {
	if problem := c.readBody(singleBody); problem != nil {
		return problem
	}
	if op.Key, err = s.key(c); err != nil {
		return err
	}
	if err := c.decoder.single(c.buffer, op); err != nil {
		return err
	}
	if problem := c.maySend(op); problem != nil {
		return problem
	}
	return nil
}

// operate serves one operation.
func (s *Server) operate(c *call) error {
	t := ledger.Type(c.route.Operation.Type)
	ack, problem := s.askedAck(c)
	if problem != nil {
		return problem
	}
	operations := []ledger.Operation{{Type: t, Account: c.account}}
	if err := s.readOperation(c, &operations[0]); err != nil {
		s.metrics.refused(t, s.problemOf(c, err))
		return err
	}
	outcome := &s.ledger.Apply(c.ctx, operations, ack)[0]
	s.metrics.count(t, outcome)
	if outcome.Problem != nil {
		return outcome.Problem
	}
	result := outcome.Result
	c.acknowledge(outcome.Ack, result.Replayed)
	result.Replayed = false // A replay has the same body as the first reply.
	c.send(http.StatusCreated, jsonType, append(appendResult(c.room(resultSize).AvailableBuffer(), &result), '\n'))
	return nil
}

// batch serves many operations, each checked against the caller's role and scope.
func (s *Server) batch(c *call) error {
	ack, problem := s.askedAck(c)
	if problem != nil {
		return problem
	}
	if problem := c.readBody(batchBody); problem != nil {
		return problem
	}
	b, err := c.decoder.batch(c.buffer)
	if err != nil {
		return err
	}
	if problem := c.reserve(cost(c.bodySize, int64(len(b.operations)))); problem != nil {
		return problem
	}
	for i := range b.operations {
		if b.problems[i] != nil {
			continue
		}
		if problem := c.maySend(&b.operations[i]); problem != nil {
			b.problems[i] = problem
		}
	}

	var outcomes []ledger.Outcome
	if !b.atomic {
		outcomes = s.applyEach(c, b, ack)
	} else if outcomes, err = s.applyAll(c, b, ack); err != nil {
		problem := s.problemOf(c, err)
		for i := range b.operations {
			s.metrics.refused(b.operations[i].Type, problem)
		}
		return problem
	}
	s.replyToBatch(c, b, outcomes)
	return nil
}

// applyEach applies the sound operations, and returns an outcome for every item.
func (s *Server) applyEach(c *call, b batch, ack ledger.Ack) []ledger.Outcome {
	sound := without(b.operations, b.problems)
	var applied []ledger.Outcome
	if len(sound) > 0 {
		applied = s.ledger.Apply(c.ctx, sound, ack)
	}
	return with(applied, b.problems, func(p *ledger.Problem) ledger.Outcome { return ledger.Outcome{Problem: p} })
}

func (s *Server) applyAll(c *call, b batch, ack ledger.Ack) ([]ledger.Outcome, error) {
	if len(b.operations) > ledger.MaxAtomicBatch {
		return nil, ledger.Refuse(ledger.TooLarge, "an atomic batch takes at most %d operations, not %d", ledger.MaxAtomicBatch, len(b.operations))
	}
	for i := range b.operations {
		if problem := b.problems[i]; problem != nil {
			return nil, problem.At(i)
		}
	}
	if len(b.operations) == 0 {
		return nil, nil
	}
	return s.ledger.ApplyAtomic(c.ctx, b.operations, ack)
}

// replyToBatch names the weakest ack that any of the operations was given.
func (s *Server) replyToBatch(c *call, b batch, outcomes []ledger.Outcome) {
	body := append(c.room((len(outcomes)+1)*resultSize).AvailableBuffer(), `{"results":[`...)
	var weakest ledger.Ack
	for i := range outcomes {
		outcome := &outcomes[i]
		s.metrics.count(b.operations[i].Type, outcome)
		if i > 0 {
			body = append(body, ',')
		}
		if outcome.Problem != nil {
			body = append(appendProblem(append(body, `{"error":`...), c.screen(outcome.Problem)), '}')
			continue
		}
		body = appendResult(body, &outcome.Result)
		if weakest != ledger.AckJournal {
			weakest = outcome.Ack
		}
	}
	if weakest != "" {
		c.acknowledge(weakest, b.atomic && outcomes[0].Result.Replayed)
	}
	c.send(http.StatusOK, jsonType, append(body, "]}\n"...))
}

// without returns the items of a batch that have no problem.
func without[T any](items []T, problems map[int]*ledger.Problem) []T {
	if len(problems) == 0 {
		return items
	}
	sound := make([]T, 0, len(items)-len(problems))
	for i := range items {
		if problems[i] == nil {
			sound = append(sound, items[i])
		}
	}
	return sound
}

// with undoes without: it puts each problem in its place among the results.
func with[T any](results []T, problems map[int]*ledger.Problem, failed func(*ledger.Problem) T) []T {
	if len(problems) == 0 {
		return results
	}
	all := make([]T, len(results)+len(problems))
	for i := range all {
		if problem := problems[i]; problem != nil {
			all[i] = failed(problem)
		} else {
			all[i], results = results[0], results[1:]
		}
	}
	return all
}

// lookUp serves an operation by its key.
func (s *Server) lookUp(c *call) error {
	key := c.query.Get("key")
	if problem := ledger.CheckKey("the query parameter key", key); problem != nil {
		return problem
	}
	return c.found(s.ledger.Operation(c.ctx, c.account, key))
}
