package engine

import (
	"slices"
	"sync"
	"time"
)

const (
	// overlapWeight is the least that is worth a group of its own while another is
	// under way. A round of the stores costs about as much as that many debits.
	overlapWeight = 32
	// maxLinger bounds the wait for callers who have just been answered.
	maxLinger = 10 * time.Millisecond
)

// queue merges the requests that wait for a partition into groups. A round of the
// stores costs the same for one debit as for dozens, so on a busy partition a group
// stays to grow. On an idle one a lone request leaves at once.
type queue struct {
	// ripe holds a signal whenever take may have something.
	ripe chan struct{}

	mu       sync.Mutex
	requests []*request
	// weight is that of the requests, and journalAcks counts those that need no commit.
	weight, journalAcks int
	// taken counts the requests that have left and are not done, and takenWeight weighs them.
	taken, takenWeight int
	// crowd is how many requests the partition has lately had at one time.
	crowd int
	// shared says that other instances write to the partition too.
	shared bool
	// leftAt is when the last group left. linger runs for a while after all are done.
	leftAt    time.Time
	linger    *time.Timer
	lingering bool
}

// canLeave reports whether a group should leave now.
func (q *queue) canLeave() bool {
	// Two groups of half the crowd keep the stores busy in turn, unless other instances do.
	gathered := len(q.requests) >= q.crowd || !q.shared && len(q.requests) >= q.crowd/2
	switch {
	case len(q.requests) == 0:
		return false
	case q.journalAcks > 0 || q.weight >= maxGroupWeight:
		return true
	case q.taken > 0:
		// A small group would only wait behind the commit of those before it.
		return gathered && q.weight >= max(overlapWeight, q.takenWeight)
	default:
		return gathered || !q.lingering
	}
}

func (q *queue) unlock() {
	ripe := q.canLeave()
	q.mu.Unlock()
	if ripe {
		select {
		case q.ripe <- struct{}{}:
		default:
		}
	}
}

func (q *queue) count(r *request, sign int) {
	q.weight += sign * r.weight
	if !r.durable {
		q.journalAcks += sign
	}
}

func (q *queue) add(requests []*request) {
	q.mu.Lock()
	defer q.unlock()
	q.requests = append(q.requests, requests...)
	for _, r := range requests {
		q.count(r, 1)
	}
	q.crowd = max(q.crowd, len(q.requests)+q.taken)
}

// take returns up to a group's worth of requests. The caller must call done for each.
func (q *queue) take(shared bool) []*request {
	q.mu.Lock()
	defer q.unlock()
	if q.shared = shared; !q.canLeave() {
		return nil
	}
	q.crowd, q.leftAt = max(q.crowd*7/8, len(q.requests)+q.taken), time.Now()
	n, total := 0, 0
	for ; n < len(q.requests) && (n == 0 || total+q.requests[n].weight <= maxGroupWeight); n++ {
		total += q.requests[n].weight
		q.count(q.requests[n], -1)
	}
	group := slices.Clone(q.requests[:n])
	q.requests, q.taken, q.takenWeight = slices.Delete(q.requests, 0, n), q.taken+n, q.takenWeight+total
	return group
}

// done notes that a request is answered. After the last one, the next group may wait for their callers.
func (q *queue) done(r *request) {
	q.mu.Lock()
	defer q.unlock()
	if q.taken, q.takenWeight = q.taken-1, q.takenWeight-r.weight; q.taken > 0 || q.crowd == 1 {
		return
	}
	wait := q.worthWaiting(time.Since(q.leftAt))
	if q.lingering = true; q.linger == nil {
		q.linger = time.AfterFunc(wait, q.stopLingering)
	} else {
		q.linger.Reset(wait)
	}
}

// worthWaiting weighs the callers who may be back against those who would be kept waiting. Callers that
// send on each reply are nearly all away after a round, and get up to two more. Under a steady stream
// as many came during the round as it answered, and the wait is a small part of one.
func (q *queue) worthWaiting(round time.Duration) time.Duration {
	away, here := time.Duration(q.crowd-len(q.requests)), time.Duration(len(q.requests)+1)
	return min(round*away/(8*here), 2*round, maxLinger)
}

func (q *queue) stopLingering() {
	q.mu.Lock()
	defer q.unlock()
	q.lingering = false
}
