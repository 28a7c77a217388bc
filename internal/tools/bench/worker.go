package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// patience is how long a request is resent before the run gives up.
	patience = 30 * time.Second
	// resendDelay keeps a service that is restarting from being hammered.
	resendDelay = 50 * time.Millisecond
)

// outcome is what is known about one operation. It only ever rises.
type outcome uint8

const (
	notApplied outcome = iota
	// pending is an operation that must be sent until it has applied.
	pending
	applied
)

// item is one operation of the request in flight.
type item struct {
	account *account
	outcome outcome
	// previousKey is that of the hold, when the operation is a capture.
	key, previousKey [keyLength]byte
}

// worker sends one request at a time on its own connection, reusing its buffers.
type worker struct {
	*Generator
	tally         *tally
	conn          conn
	request, body []byte
	items         []item
}

// follow sends a request for each time that the schedule gives.
func (w *worker) follow(schedule <-chan time.Time) error {
	for due := range schedule {
		w.tally.sendDelay.add(time.Since(due))
		if err := w.send(due); err != nil {
			return err
		}
	}
	return nil
}

// sendUntil sends each request as soon as it has the reply to the last.
func (w *worker) sendUntil(ctx context.Context, end time.Time) error {
	for now := time.Now(); now.Before(end) && ctx.Err() == nil; now = time.Now() {
		if err := w.send(now); err != nil {
			return err
		}
	}
	return nil
}

// send makes one request of the load, whose latency counts from due. If that is of holds, it goes
// on to capture them.
func (w *worker) send(due time.Time) error {
	w.items = w.items[:w.options.Batch]
	for i := range w.items {
		it := &w.items[i]
		it.account = w.accounts[w.zipf.pick()]
		it.account.used.Store(true)
		it.outcome = notApplied
	}
	if err := w.apply(w.workload.operation, due); err != nil {
		return err
	}
	if w.workload.operation != ledger.Hold {
		return nil
	}

	// A capture is resent even after a 503, so that no hold stays open.
	w.items = slices.DeleteFunc(w.items, func(it item) bool { return it.outcome != applied })
	if len(w.items) == 0 {
		return nil
	}
	for i := range w.items {
		w.items[i].outcome = pending
	}
	return w.apply(ledger.Capture, time.Now())
}

// apply sends an operation of one type for each item, and counts the outcomes.
func (w *worker) apply(operation ledger.Type, due time.Time) error {
	sent := time.Now()
	w.compose(operation)
	if err := w.deliver(); err != nil {
		return err
	}

	var acknowledged int64
	for _, it := range w.items {
		if it.outcome != applied {
			continue
		}
		acknowledged++
		if operation != ledger.Hold {
			it.account.acknowledged.Add(1)
		}
	}
	if w.conn.journalAck {
		w.tally.sawJournalAck.Store(true)
	}
	w.tally.acknowledged.Add(acknowledged)
	w.tally.unavailable.Add(int64(len(w.items)) - acknowledged)
	if acknowledged > 0 {
		w.tally.latency.add(time.Since(due))
	} else {
		w.tally.refusalLatency.add(time.Since(sent))
	}
	return nil
}

// deliver makes the request. As a caller must, it repeats it under the same keys for as long as
// any of its operations is in doubt.
func (w *worker) deliver() error {
	for began := time.Now(); ; time.Sleep(resendDelay) {
		var status int
		lost := w.conn.connect()
		if lost == nil {
			status, lost = w.conn.exchange(w.request)
			if lost != nil {
				// A lost reply leaves the same doubt as a 504.
				status = http.StatusGatewayTimeout
			}
			if err := w.readOutcomes(status); err != nil {
				return err
			}
			if !slices.ContainsFunc(w.items, func(it item) bool { return it.outcome == pending }) {
				return nil
			}
		}
		if time.Since(began) > patience {
			if lost == nil {
				lost = w.conn.refusal(status)
			}
			return fmt.Errorf("a request had no definite answer after %v: %w", patience, lost)
		}
		w.tally.resent.Add(1)
	}
}

// readOutcomes learns from the last reply what became of each operation.
func (w *worker) readOutcomes(status int) error {
	// Decoding a batch's reply is costly, and is needed only if an operation in it was refused.
	someRefused := status == http.StatusOK && bytes.Contains(w.conn.body, []byte(`"error"`))
	if !someRefused {
		for i := range w.items {
			if !w.items[i].learn(status) {
				return w.conn.refusal(status)
			}
		}
		return nil
	}

	var reply batchReply
	if err := json.Unmarshal(w.conn.body, &reply); err != nil || len(reply.Results) != len(w.items) {
		return fmt.Errorf("the reply to a batch of %d does not hold as many results", len(w.items))
	}
	for i, result := range reply.Results {
		if result.Error == nil {
			w.items[i].learn(status)
		} else if !w.items[i].learn(result.Error.Status) {
			return result.Error
		}
	}
	return nil
}

// learn updates the outcome from a status. It reports false for a refusal that makes the run
// pointless, such as 401.
func (it *item) learn(status int) bool {
	switch status {
	case http.StatusOK, http.StatusCreated:
		it.outcome = applied
	case http.StatusGatewayTimeout, http.StatusBadGateway:
		it.outcome = max(it.outcome, pending)
	case http.StatusServiceUnavailable:
		// A 503 speaks only for its own attempt, so it ends no doubt.
	default:
		return false
	}
	return true
}
