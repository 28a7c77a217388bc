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

// fate is what is known about one operation.
type fate uint8

const (
	notApplied fate = iota
	inDoubt
	applied
)

type item struct {
	account *account
	fate    fate
}

// worker sends one request at a time on its own connection, reusing its buffers.
type worker struct {
	*Generator
	tally              *tally
	conn               conn
	request, body, key []byte
	items              []item
}

// run follows the schedule, or without one goes as fast as it can until end.
func (w *worker) run(ctx context.Context, schedule <-chan time.Time, end time.Time) error {
	if schedule != nil {
		for due := range schedule {
			w.tally.sendDelay.add(time.Since(due))
			if err := w.send(due); err != nil {
				return err
			}
		}
		return nil
	}
	for now := time.Now(); now.Before(end) && ctx.Err() == nil; now = time.Now() {
		if err := w.send(now); err != nil {
			return err
		}
	}
	return nil
}

// deliver makes the request, and repeats it under the same keys for as long as any
// of its operations is in doubt, as a caller must.
func (w *worker) deliver() error {
	for began := time.Now(); ; time.Sleep(resendDelay) {
		status, lost := 0, w.conn.connect()
		if lost == nil {
			if status, lost = w.conn.exchange(w.request); lost != nil {
				status = http.StatusGatewayTimeout
			}
			if err := w.judge(status); err != nil {
				return err
			}
			if !slices.ContainsFunc(w.items, func(i item) bool { return i.fate == inDoubt }) {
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

// judge applies a reply to the fate of each operation.
func (w *worker) judge(status int) error {
	if status != http.StatusOK || !bytes.Contains(w.conn.body, []byte(`"error"`)) {
		for i := range w.items {
			if !w.items[i].learn(status) {
				return w.conn.refusal(status)
			}
		}
		return nil
	}
	var reply struct {
		Results []struct{ Error *ledger.Problem }
	}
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

// learn reports false for a refusal that makes the run pointless, such as 401.
// A 503 speaks only for its own attempt, so it ends no doubt.
func (i *item) learn(status int) bool {
	switch status {
	case http.StatusOK, http.StatusCreated:
		i.fate = applied
	case http.StatusGatewayTimeout, http.StatusBadGateway:
		i.fate = max(i.fate, inDoubt)
	case http.StatusServiceUnavailable:
	default:
		return false
	}
	return true
}

func (w *worker) count(due, sent time.Time) {
	var acknowledged int64
	for _, item := range w.items {
		if item.fate == applied {
			item.account.acknowledged.Add(1)
			acknowledged++
		}
	}
	w.tally.acknowledged.Add(acknowledged)
	w.tally.unavailable.Add(int64(len(w.items)) - acknowledged)
	if acknowledged > 0 {
		w.tally.latency.add(time.Since(due))
	} else {
		w.tally.refusalLatency.add(time.Since(sent))
	}
}
