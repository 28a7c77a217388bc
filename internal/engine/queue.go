package engine

import (
	"slices"
	"sync"
	"time"
)

const (
	// overlapWeight is the least that is worth a group of its own while another is
	// under way. A trip to the stores costs about as much as that many debits.
	overlapWeight = 32
	// maxLinger bounds the wait for callers who have just been answered.
	maxLinger = 10 * time.Millisecond
)

// queue gathers the requests that wait for a partition into groups, which is known as group commit.
//
// A trip to the stores costs about as much for one debit as for fifty. So a busy partition waits briefly
// for more requests before it sends a group: until half as many have come as it has lately had at once.
// On an idle partition a lone request leaves at once.
type queue struct {
	// ready holds a signal whenever take may have something.
	ready chan struct{}

	mu       sync.Mutex
	requests []*request
	// weight is that of the requests, and journalAcks counts those that need no commit.
	weight, journalAcks int
	// taken counts the requests that have left and are not done, and takenWeight weighs them.
	taken, takenWeight int
	// recentPeak is how many requests the partition has lately had at one time.
	recentPeak int
	// shared says that other instances write to the partition too.
	shared bool
	// leftAt is when the last group left. linger runs for a while after all are done.
	leftAt    time.Time
	linger    *time.Timer
	lingering bool
}

// canLeave reports whether a group should leave now.
func (q *queue) canLeave() bool {
	// Two groups of half the callers keep the stores busy in turn, unless other instances do that.
	enough := q.recentPeak
	if !q.shared {
		enough /= 2
	}
	gathered := len(q.requests) >= enough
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

// unlock also signals if a group should now leave.
func (q *queue) unlock() {
	canLeave := q.canLeave()
	q.mu.Unlock()
	if canLeave {
		select {
		case q.ready <- struct{}{}:
		default:
		}
	}
}

// count adds a request to the sums of those that wait, or with a sign of -1 takes it out.
func (q *queue) count(r *request, sign int) {
	q.weight += sign * r.weight
	if !r.durable {
		q.journalAcks += sign
	}
}

func (q *queue) add(r *request) {
	q.mu.Lock()
	defer q.unlock()
	q.requests = append(q.requests, r)
	q.count(r, 1)
	q.recentPeak = max(q.recentPeak, len(q.requests)+q.taken)
}

// putBack returns a request that was taken to the front, since it has waited longer than any other.
func (q *queue) putBack(r *request) {
	q.mu.Lock()
	defer q.unlock()
	q.taken--
	q.takenWeight -= r.weight
	q.requests = slices.Insert(q.requests, 0, r)
	q.count(r, 1)
}

// take returns up to a group's worth of requests. The caller must call done for each.
func (q *queue) take(shared bool) []*request {
	q.mu.Lock()
	defer q.unlock()
	q.shared = shared
	if !q.canLeave() {
		return nil
	}
	q.recentPeak = max(q.recentPeak*7/8, len(q.requests)+q.taken)
	q.leftAt = time.Now()

	count, total := 0, 0
	for _, r := range q.requests {
		if count > 0 && total+r.weight > maxGroupWeight {
			break
		}
		count++
		total += r.weight
		q.count(r, -1)
	}
	group := slices.Clone(q.requests[:count])
	q.requests = slices.Delete(q.requests, 0, count)
	q.taken += count
	q.takenWeight += total
	return group
}

// done notes that a request is answered. After the last one, the next group may wait for their callers.
func (q *queue) done(r *request) {
	q.mu.Lock()
	defer q.unlock()
	q.taken--
	q.takenWeight -= r.weight
	if q.taken > 0 || q.recentPeak == 1 {
		return
	}
	wait := q.worthWaiting(time.Since(q.leftAt))
	q.lingering = true
	if q.linger == nil {
		q.linger = time.AfterFunc(wait, q.stopLingering)
	} else {
		q.linger.Reset(wait)
	}
}

// worthWaiting weighs the callers who may soon be back against those who would be kept waiting. Callers
// who send on each reply are nearly all away after a trip, and are given up to twice its time. Under a
// steady stream as many came during the trip as it answered, and the wait is a small part of one.
func (q *queue) worthWaiting(trip time.Duration) time.Duration {
	away := time.Duration(q.recentPeak - len(q.requests))
	here := time.Duration(len(q.requests) + 1)
	return min(trip*away/(8*here), 2*trip, maxLinger)
}

func (q *queue) stopLingering() {
	q.mu.Lock()
	defer q.unlock()
	q.lingering = false
}
