package api

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// pollInterval merges an account's changes to ten a second.
	pollInterval = 100 * time.Millisecond
	// pollSize keeps one read of the ledger from holding up its writes.
	pollSize = 250

	maxStreams = 1000
	// maxWatched bounds the different accounts of all streams, and so the work of a poll.
	maxWatched = 5000
)

const balanceEvent = "event: balance\ndata: "

// snapshot is the event for each watched account at one poll. Streams share
// it, so it never changes.
type snapshot map[string][]byte

// watcher is one stream's place in the polls.
type watcher struct {
	ids []string
	// latest holds only the newest snapshot, so a reader that falls behind
	// skips states and costs neither memory nor anyone's time.
	latest chan snapshot
}

// streams polls the ledger on behalf of all open streams. Polling sees the
// writes of every instance, and adds nothing to the write path.
type streams struct {
	ledger  Ledger
	timeout time.Duration
	// ctx ends when the server drains.
	ctx   context.Context
	close context.CancelFunc

	mutex    sync.Mutex
	watchers map[*watcher]struct{}
	// watched counts the watchers of each account.
	watched map[string]int
	polling bool
}

func newStreams(l Ledger, timeout time.Duration) *streams {
	s := &streams{ledger: l, timeout: timeout, watchers: map[*watcher]struct{}{}, watched: map[string]int{}}
	s.ctx, s.close = context.WithCancel(context.Background())
	return s
}

func (s *streams) count() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.watchers)
}

// watch joins the polls that start from now on. The ids are distinct.
func (s *streams) watch(ids []string) (*watcher, *ledger.Problem) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	total := len(s.watched)
	for _, id := range ids {
		if s.watched[id] == 0 {
			total++
		}
	}
	switch {
	case s.ctx.Err() != nil:
		return nil, errDraining
	case len(s.watchers) >= maxStreams:
		return nil, ledger.Refuse(ledger.Unavailable, "this instance is at its limit of %d streams", maxStreams)
	case total > maxWatched:
		return nil, ledger.Refuse(ledger.Unavailable, "this instance is at its limit of %d accounts over all streams", maxWatched)
	}
	w := &watcher{ids: ids, latest: make(chan snapshot, 1)}
	s.watchers[w] = struct{}{}
	for _, id := range ids {
		s.watched[id]++
	}
	if !s.polling {
		s.polling = true
		go s.poll()
	}
	return w, nil
}

func (s *streams) leave(w *watcher) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.watchers, w)
	for _, id := range w.ids {
		if s.watched[id]--; s.watched[id] == 0 {
			delete(s.watched, id)
		}
	}
}

// poll runs for as long as anyone watches.
func (s *streams) poll() {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for range ticker.C {
		// A stream that joins during the read has sent a newer state than the
		// read may find, so the audience is fixed first.
		watchers, ids := s.audience()
		if len(watchers) == 0 {
			return
		}
		state := s.read(ids)
		for _, w := range watchers {
			select {
			case <-w.latest:
			default:
			}
			w.latest <- state
		}
	}
}

func (s *streams) audience() ([]*watcher, []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.polling = len(s.watchers) > 0
	return slices.Collect(maps.Keys(s.watchers)), slices.Collect(maps.Keys(s.watched))
}

// read leaves out the accounts that it could not get. The next poll tries
// again, and /v1/status says what is wrong.
func (s *streams) read(ids []string) snapshot {
	ctx, cancel := context.WithTimeout(s.ctx, s.timeout)
	defer cancel()
	state := make(snapshot, len(ids))
	for part := range slices.Chunk(ids, pollSize) {
		if accounts, err := s.ledger.Live(ctx, part); err == nil {
			state.add(accounts)
		}
	}
	return state
}

func (s snapshot) add(accounts []*ledger.Account) {
	for _, account := range accounts {
		if account == nil {
			continue
		}
		if event, err := appendJSON([]byte(balanceEvent), account); err == nil {
			s[account.ID] = append(event, '\n')
		}
	}
}
