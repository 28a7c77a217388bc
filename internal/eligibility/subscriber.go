package eligibility

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/internal/access"
)

// subscriber is one stream, as the loop knows it.
type subscriber struct {
	// caller is the same for all the streams of one API key, or of its tokens for the same accounts.
	caller string
	scope  access.Scope
	// amount is what an account must be able to spend, or 0.
	amount int64
	// listedIn is the round in which its accounts were listed, or 0. Only the loop uses it.
	listedIn int64
	// caughtUp says that it has had an event of each of them. Only the loop uses it.
	caughtUp bool

	// signal says that a round has ended, or that the stream has failed.
	signal chan struct{}
	mutex  sync.Mutex
	// unsent has only the last event of each account, so a slow reader costs bounded memory and
	// nobody's time.
	unsent  map[string][]byte
	failure error
}

func newSubscriber(caller string, scope access.Scope, amount int64) *subscriber {
	return &subscriber{caller: caller, scope: scope, amount: amount, signal: make(chan struct{}, 1)}
}

func (s *subscriber) follows(q question) bool { return q.amount == s.amount && s.scope.Has(q.id) }

// offer hands over the events of those among some accounts that the subscriber follows.
func (s *subscriber) offer(accounts iter.Seq[*watched]) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for account := range accounts {
		if account.event == nil || !s.follows(account.question) {
			continue
		}
		if s.unsent == nil {
			s.unsent = map[string][]byte{}
		}
		s.unsent[account.id] = account.event
		account.mostSent = max(account.mostSent, account.spendable)
	}
	s.wake()
}

func (s *subscriber) fail(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failure = cmp.Or(s.failure, err)
	s.wake()
}

func (s *subscriber) wake() {
	select {
	case s.signal <- struct{}{}:
	default:
	}
}

// take returns the unsent events in the order of their accounts, and the stream's failure if it has one.
func (s *subscriber) take() (events [][]byte, err error) {
	s.mutex.Lock()
	unsent, err := s.unsent, s.failure
	s.unsent = nil
	s.mutex.Unlock()

	for _, id := range slices.Sorted(maps.Keys(unsent)) {
		events = append(events, unsent[id])
	}
	return events, err
}
