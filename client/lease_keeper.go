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
	// leastPatience is how long a round waits for its reply, however short the leases are.
	leastPatience = 2 * time.Second
)

// keeper sends the requests of a client's leases, one batch at a time. It runs while there are any.
type keeper struct {
	// service asks for the database ack: a hold that Redis lost would let its money be spent twice.
	service *Client
	woken   chan struct{}

	// mutex also guards the tenure of each lease.
	mutex   sync.Mutex
	leases  []*Lease
	running bool
}

func newKeeper(c *Client) *keeper {
	service := &Client{base: c.base, config: c.config, http: c.http}
	service.config.Ack = ledger.AckDatabase
	return &keeper{service: service, woken: make(chan struct{}, 1)}
}

func (k *keeper) wake() {
	select {
	case k.woken <- struct{}{}:
	default:
	}
}

func (k *keeper) add(l *Lease) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.leases = append(k.leases, l); !k.running {
		k.running = true
		go k.run()
	}
	k.wake()
}

func (k *keeper) run() {
	for {
		due, wait, running := k.due()
		if !running {
			return
		}
		gap := time.After(roundGap)
		if len(due) > 0 {
			k.round(due)
		} else {
			select {
			case <-k.woken:
			case <-time.After(wait):
			}
		}
		<-gap
	}
}

// due lets go of the leases that have ended. If any other needs a request, it returns all that can do with one.
func (k *keeper) due() (due []*Lease, wait time.Duration, running bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.leases = slices.DeleteFunc(k.leases, func(l *Lease) bool {
		if l.ended() {
			close(l.closed)
		}
		return l.ended()
	})
	wait = math.MaxInt64
	for _, l := range k.leases {
		may, must := l.turn()
		now := l.now()
		if wait = min(wait, must-now); may <= now {
			due = append(due, l)
		}
	}
	if k.running = len(k.leases) > 0; wait > 0 {
		due = nil
	}
	return due, wait, k.running
}

// round makes one attempt for each lease. What follows a failure depends on the lease, so nothing is resent here.
func (k *keeper) round(due []*Lease) {
	items, patience := make([]*item[ledger.Result], len(due)), time.Duration(math.MaxInt64)
	k.mutex.Lock()
	for i, l := range due {
		items[i], patience = newItem[ledger.Result](l.ask(), nil), min(patience, l.config.Lifetime/3)
	}
	k.mutex.Unlock()
	for len(items) > 0 {
		count := fitting(items)
		ctx, cancel := context.WithTimeout(context.Background(), max(leastPatience, patience))
		operationBatch.send(ctx, k.service, items[:count])
		cancel()
		k.mutex.Lock()
		for i, it := range items[:count] {
			due[i].hear(it.result, it.failed)
		}
		k.mutex.Unlock()
		due, items = due[count:], items[count:]
	}
}
