package api

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/httpserver"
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

// snapshot has the events of each watched account at one poll. Streams share it,
// so it never changes.
type snapshot map[string]balanceEvents

// balanceEvents gives an account's event as each kind of caller may see it. Each is
// encoded at most once, when the first stream needs it.
type balanceEvents struct {
	forKey, forToken func() []byte
}

// watcher is one stream's place in the polls.
type watcher struct {
	caller httpserver.Caller
	ids    []string
	// latest holds only the newest snapshot, so a reader that falls behind
	// skips states and costs neither memory nor anyone's time.
	latest chan snapshot
}

// watchedAccount is an account that at least one stream watches.
type watchedAccount struct {
	watchers int
	// chargedTo is the caller that first watched it, and against whose share it counts.
	chargedTo httpserver.Caller
}

// streams polls the ledger on behalf of all open streams. Polling sees the
// writes of every instance, and adds nothing to the write path.
type streams struct {
	ledger  Ledger
	timeout time.Duration
	// ctx ends when the server drains.
	ctx   context.Context
	close context.CancelFunc

	streamPool, accountPool *httpserver.Pool

	mutex    sync.Mutex
	watchers map[*watcher]struct{}
	watched  map[string]*watchedAccount
	polling  bool
}

func newStreams(l Ledger, timeout time.Duration) *streams {
	s := &streams{
		ledger:      l,
		timeout:     timeout,
		streamPool:  httpserver.NewPool(maxStreams, fmt.Sprintf("%d streams", maxStreams)),
		accountPool: httpserver.NewPool(maxWatched, fmt.Sprintf("%d accounts over all streams", maxWatched)),
		watchers:    map[*watcher]struct{}{},
		watched:     map[string]*watchedAccount{},
	}
	s.ctx, s.close = context.WithCancel(context.Background())
	return s
}

func (s *streams) count() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.watchers)
}

// watch joins the polls that start from now on. The ids are distinct.
func (s *streams) watch(caller httpserver.Caller, ids []string) (*watcher, *ledger.Problem) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if problem := s.makeRoom(caller, ids); problem != nil {
		return nil, problem
	}
	w := &watcher{caller: caller, ids: ids, latest: make(chan snapshot, 1)}
	s.watchers[w] = struct{}{}
	for _, id := range ids {
		if s.watched[id] == nil {
			s.watched[id] = &watchedAccount{chargedTo: caller}
		}
		s.watched[id].watchers++
	}
	if !s.polling {
		s.polling = true
		go s.poll()
	}
	return w, nil
}

// makeRoom charges the caller for one stream, and for those of its accounts that nobody watches yet.
func (s *streams) makeRoom(caller httpserver.Caller, ids []string) *ledger.Problem {
	if s.ctx.Err() != nil {
		return errDraining
	}
	if problem := s.streamPool.TryTake(caller, 1); problem != nil {
		return problem
	}
	var unwatched int64
	for _, id := range ids {
		if s.watched[id] == nil {
			unwatched++
		}
	}
	if unwatched == 0 {
		return nil
	}
	problem := s.accountPool.TryTake(caller, unwatched)
	if problem != nil {
		s.streamPool.Release(caller, 1)
	}
	return problem
}

func (s *streams) leave(w *watcher) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.watchers, w)
	s.streamPool.Release(w.caller, 1)
	for _, id := range w.ids {
		account := s.watched[id]
		account.watchers--
		if account.watchers == 0 {
			delete(s.watched, id)
			s.accountPool.Release(account.chargedTo, 1)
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
			// A snapshot that the reader has not taken yet gives way to this one.
			select {
			case <-w.latest:
			default:
			}
			w.latest <- state
		}
	}
}

// audience returns the streams and the accounts of the next poll. With no stream, polling ends.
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
		s[account.ID] = balanceEvents{
			forKey:   sync.OnceValue(func() []byte { return balanceEvent(*account) }),
			forToken: sync.OnceValue(func() []byte { return balanceEvent(view{token: true}.account(*account)) }),
		}
	}
}

// balanceEvent is empty for an account that cannot be encoded.
func balanceEvent(account ledger.Account) []byte {
	event, err := appendJSON([]byte("event: balance\ndata: "), &account)
	if err != nil {
		return nil
	}
	return append(event, '\n')
}
