package engine

import (
	"slices"
	"sync"
)

// overlapWeight is the least that is worth a group of its own while another is
// under way. A round of the stores costs about as much as that many debits.
const overlapWeight = 32

// queue merges the pieces that wait for a partition into groups. It has no
// timer: on an idle partition a lone request leaves at once.
type queue struct {
	// ripe holds a signal whenever take may have something.
	ripe chan struct{}

	mu     sync.Mutex
	pieces []*piece
	// weight is that of the pieces, and hurried counts those that need no commit.
	weight, hurried int
	// underWay is the weight of the pieces that were taken and are not done.
	underWay int
}

// canLeave holds pieces back until those before them are committed, or weigh no
// more than they do. They could be in no earlier commit, and gather company meanwhile.
func (q *queue) canLeave() bool {
	enough := min(max(overlapWeight, q.underWay), maxGroupWeight)
	return len(q.pieces) > 0 && (q.underWay == 0 || q.hurried > 0 || q.weight >= enough)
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

func (q *queue) count(p *piece, sign int) {
	q.weight += sign * p.weight
	if !p.durable {
		q.hurried += sign
	}
}

func (q *queue) add(pieces []*piece) {
	q.mu.Lock()
	defer q.unlock()
	q.pieces = append(q.pieces, pieces...)
	for _, p := range pieces {
		q.count(p, 1)
	}
}

// take returns up to a group's worth of pieces. The caller must call done for each.
func (q *queue) take() []*piece {
	q.mu.Lock()
	defer q.unlock()
	if !q.canLeave() {
		return nil
	}
	n, total := 0, 0
	for ; n < len(q.pieces) && (n == 0 || total+q.pieces[n].weight <= maxGroupWeight); n++ {
		total += q.pieces[n].weight
		q.count(q.pieces[n], -1)
	}
	taken := slices.Clone(q.pieces[:n])
	q.pieces, q.underWay = slices.Delete(q.pieces, 0, n), q.underWay+total
	return taken
}

func (q *queue) done(p *piece) {
	q.mu.Lock()
	defer q.unlock()
	q.underWay -= p.weight
}
