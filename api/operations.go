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
	header, problem := c.header(ackHeader)
	if problem != nil {
		return "", problem
	}
	asked := ledger.Ack(header)
	switch {
	case asked == ledger.AckDatabase, asked == ledger.AckJournal && s.config.AllowJournalAck:
		return asked, nil
	case asked == "", asked == ledger.AckJournal:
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
func (s *Server) readOperation(c *call, op *ledger.Operation) error {
	if problem := c.readBody(singleBody); problem != nil {
		return problem
	}
	key, err := s.key(c)
	if err != nil {
		return err
	}
	op.Key = key
	if err := c.decoder.single(c.body, op); err != nil {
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
	result := c.view().result(outcome.Result)
	c.acknowledge(outcome.Ack, result.Replayed)
	result.Replayed = false // A replay has the same body as the first reply.
	body := appendResult(c.exchange.ReplyBuffer(resultSize), &result)
	c.send(http.StatusCreated, jsonType, append(body, '\n'))
	return nil
}

// lookUp serves an operation by its key.
func (s *Server) lookUp(c *call) error {
	key := c.query.Get("key")
	if problem := ledger.CheckKey("the query parameter key", key); problem != nil {
		return problem
	}
	return c.found(s.ledger.Operation(c.ctx, c.account, key))
}
