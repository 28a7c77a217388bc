package api

import (
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

// batch serves many operations, each checked against the caller's role and scope.
func (s *Server) batch(c *call) error {
	ack, problem := s.askedAck(c)
	if problem != nil {
		return problem
	}
	if problem := c.readBody(batchBody); problem != nil {
		return problem
	}
	b, err := c.decoder.batch(c.body)
	if err != nil {
		return err
	}
	if problem := c.reserveItems(len(b.operations)); problem != nil {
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

	if !b.atomic {
		s.replyToBatch(c, b, s.applyEach(c, b, ack))
		return nil
	}
	outcomes, err := s.applyAll(c, b, ack)
	if err != nil {
		problem := s.problemOf(c, err)
		for i := range b.operations {
			s.metrics.refused(b.operations[i].Type, problem)
		}
		return problem
	}
	s.replyToBatch(c, b, outcomes)
	return nil
}

// applyEach applies the valid operations, and returns an outcome for every item.
func (s *Server) applyEach(c *call, b batch, ack ledger.Ack) []ledger.Outcome {
	var applied []ledger.Outcome
	if valid := withoutRefused(b.operations, b.problems); len(valid) > 0 {
		applied = s.ledger.Apply(c.ctx, valid, ack)
	}
	return withRefused(applied, b.problems, func(p *ledger.Problem) ledger.Outcome {
		return ledger.Outcome{Problem: p}
	})
}

// applyAll applies an atomic batch, or returns its first refusal.
func (s *Server) applyAll(c *call, b batch, ack ledger.Ack) ([]ledger.Outcome, error) {
	if len(b.operations) > ledger.MaxAtomicBatch {
		return nil, ledger.Refuse(ledger.TooLarge,
			"an atomic batch takes at most %d operations, not %d", ledger.MaxAtomicBatch, len(b.operations))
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

// replyToBatch sends the outcomes, under the weakest ack that any operation was given.
func (s *Server) replyToBatch(c *call, b batch, outcomes []ledger.Outcome) {
	s.logBatch(c, b.operations, outcomes)
	view := c.view()
	body := c.exchange.ReplyBuffer((len(outcomes) + 1) * resultSize)
	body = append(body, `{"results":[`...)
	var weakest ledger.Ack
	for i := range outcomes {
		outcome := &outcomes[i]
		s.metrics.count(b.operations[i].Type, outcome)
		if i > 0 {
			body = append(body, ',')
		}
		if outcome.Problem != nil {
			body = append(body, `{"error":`...)
			body = appendProblem(body, view.problem(outcome.Problem))
			body = append(body, '}')
			continue
		}
		if !view.seesAll() {
			outcome.Result = view.result(outcome.Result)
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

// withoutRefused returns the items of a batch that have no problem.
func withoutRefused[T any](items []T, problems map[int]*ledger.Problem) []T {
	if len(problems) == 0 {
		return items
	}
	valid := make([]T, 0, len(items)-len(problems))
	for i := range items {
		if problems[i] == nil {
			valid = append(valid, items[i])
		}
	}
	return valid
}

// withRefused undoes withoutRefused: it puts each problem in its place among the results.
func withRefused[T any](results []T, problems map[int]*ledger.Problem, refusal func(*ledger.Problem) T) []T {
	if len(problems) == 0 {
		return results
	}
	all := make([]T, len(results)+len(problems))
	for i := range all {
		if problem := problems[i]; problem != nil {
			all[i] = refusal(problem)
			continue
		}
		all[i] = results[0]
		results = results[1:]
	}
	return all
}
