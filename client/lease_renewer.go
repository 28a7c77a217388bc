package client

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// roundGap lets leases that run low at about the same time share a request.
	roundGap = 20 * time.Millisecond
	// minRoundTimeout is how long a round waits for its reply, however short the leases are.
	minRoundTimeout = 2 * time.Second
	// forever is longer than any other duration.
	forever = time.Duration(math.MaxInt64)
)

// renewer sends the requests of a client's leases in rounds, one batch at a time. Its goroutine
// runs only while there are leases.
type renewer struct {
	// client asks for the database ack: a hold that Redis lost would let its money be spent twice.
	client *Client
	woken  chan struct{}

	// mutex also guards the leaseState of each lease.
	mutex   sync.Mutex
	leases  []*Lease
	running bool
}

func newRenewer(c *Client) *renewer {
	durable := &Client{base: c.base, config: c.config, http: c.http}
	durable.config.Ack = ledger.AckDatabase
	return &renewer{client: durable, woken: make(chan struct{}, 1)}
}

func (r *renewer) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

func (r *renewer) add(l *Lease) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.leases = append(r.leases, l)
	if !r.running {
		r.running = true
		go r.run()
	}
	r.wake()
}

func (r *renewer) run() {
	for {
		due, wait, running := r.nextRound()
		if !running {
			return
		}
		gap := time.After(roundGap)
		if len(due) > 0 {
			r.sendRound(due)
		} else {
			select {
			case <-r.woken:
			case <-time.After(wait):
			}
		}
		<-gap
	}
}

// nextRound drops the leases that have ended. If any other must send a request now, it returns all
// that may send one, so that they share it. Otherwise it returns how long to wait.
func (r *renewer) nextRound() (due []*Lease, wait time.Duration, running bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, l := range r.leases {
		if l.ended() {
			close(l.closed)
		}
	}
	r.leases = slices.DeleteFunc(r.leases, (*Lease).ended)
	r.running = len(r.leases) > 0

	wait = forever
	for _, l := range r.leases {
		earliest, latest := l.sendWindow()
		now := l.now()
		wait = min(wait, latest-now)
		if earliest <= now {
			due = append(due, l)
		}
	}
	if wait > 0 {
		return nil, wait, r.running
	}
	return due, 0, r.running
}

// sendRound makes one attempt for each lease. What follows a failure depends on the lease, so
// nothing is resent here.
func (r *renewer) sendRound(due []*Lease) {
	items := make([]*item[ledger.Result], len(due))
	timeout := forever
	r.mutex.Lock()
	for i, l := range due {
		items[i] = operationItem(l.nextOperation())
		timeout = min(timeout, l.config.Lifetime/3)
	}
	r.mutex.Unlock()

	for len(items) > 0 {
		count := fitting(items)
		ctx, cancel := context.WithTimeout(context.Background(), max(minRoundTimeout, timeout))
		operationBatch.send(ctx, r.client, items[:count])
		cancel()

		r.mutex.Lock()
		for i, it := range items[:count] {
			due[i].handleOutcome(it.result, it.failed)
		}
		r.mutex.Unlock()
		due, items = due[count:], items[count:]
	}
}
