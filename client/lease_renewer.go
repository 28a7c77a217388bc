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
		leases, wait := r.nextRound()
		if len(leases) == 0 {
			return
		}
		gapEnds := time.Now().Add(roundGap)
		if wait <= 0 {
			r.sendRound(leases)
		} else {
			select {
			case <-r.woken:
			case <-time.After(wait):
			}
		}
		// A timer's channel would do too. But under synctest, Go's race detector can crash when several
		// goroutines read timers that have already run out.
		time.Sleep(time.Until(gapEnds))
	}
}

// nextRound drops the leases that have ended, and returns the others. It adds how long it is until
// one of them must send a request.
func (r *renewer) nextRound() (leases []*Lease, wait time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	wait = forever
	r.leases = slices.DeleteFunc(r.leases, func(l *Lease) bool {
		untilDue, ended := l.untilDue()
		wait = min(wait, untilDue)
		if ended {
			close(l.closed)
		}
		return ended
	})
	r.running = len(r.leases) > 0
	return slices.Clone(r.leases), wait
}

// leaseRequest is one item of a round.
type leaseRequest struct {
	lease *Lease
	hold  *leaseHold
	op    ledger.Operation
}

// sendRound makes one attempt for each hold that may send a request now, so that they share it. What
// follows a failure depends on the lease, so nothing is resent here.
func (r *renewer) sendRound(leases []*Lease) {
	var requests []leaseRequest
	for _, l := range leases {
		requests = l.appendRequests(requests)
	}
	items := make([]*item[ledger.Result], len(requests))
	timeout := forever
	for i := range requests {
		items[i] = operationItem(&requests[i].op)
		timeout = min(timeout, requests[i].lease.config.Lifetime/3)
	}

	for len(items) > 0 {
		count := fitting(items)
		ctx, cancel := context.WithTimeout(context.Background(), max(minRoundTimeout, timeout))
		operationBatch.send(ctx, r.client, items[:count])
		cancel()

		for i, it := range items[:count] {
			requests[i].lease.handleOutcome(requests[i].hold, it.result, it.failed)
		}
		requests, items = requests[count:], items[count:]
	}
}
