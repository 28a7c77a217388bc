package engine

import (
	"slices"
	"sync"
)

// overlapWeight is the least that is worth a group of its own while another is
// under way. A round of the stores costs about as much as that many debits.
const overlapWeight = 32

// queue merges the requests that wait for a partition into groups. It has no
// timer: on an idle partition a lone request leaves at once.
type queue struct {
	// ripe holds a signal whenever take may have something.
	ripe chan struct{}

	mu       sync.Mutex
	requests []*request
	// weight is that of the requests, and journalAcks counts those that need no commit.
	weight, journalAcks int
	// underWay is the weight of the requests that were taken and are not done.
	underWay int
}

// canLeave reports whether a group should leave now. While earlier groups wait for
// their commit, a small one would only wait behind them, so it stays to grow: until
// they are done, or it is as large as they are.
func (q *queue) canLeave() bool {
	enough := min(max(overlapWeight, q.underWay), maxGroupWeight)
	return len(q.requests) > 0 && (q.underWay == 0 || q.journalAcks > 0 || q.weight >= enough)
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
}

// take returns up to a group's worth of requests. The caller must call done for each.
func (q *queue) take() []*request {
	q.mu.Lock()
	defer q.unlock()
	if !q.canLeave() {
		return nil
	}
	n, total := 0, 0
	for ; n < len(q.requests) && (n == 0 || total+q.requests[n].weight <= maxGroupWeight); n++ {
		total += q.requests[n].weight
		q.count(q.requests[n], -1)
	}
	taken := slices.Clone(q.requests[:n])
	q.requests, q.underWay = slices.Delete(q.requests, 0, n), q.underWay+total
	return taken
}

func (q *queue) done(r *request) {
	q.mu.Lock()
	defer q.unlock()
	q.underWay -= r.weight
}
