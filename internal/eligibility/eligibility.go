// Package eligibility streams which accounts can spend. One loop serves all the streams of an
// instance: each round it finds the accounts whose verdict may have changed, and asks the rules.
package eligibility

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

const (
	// After a round the loop rests for restFactor times as long as that took, within these bounds.
	restFactor = 10
	leastRest  = 100 * time.Millisecond
	mostRest   = 400 * time.Millisecond
	// failuresFor is how long rounds may fail before the streams end. They must not go on, because
	// their silence would say that nothing has changed.
	failuresFor = 2 * time.Second
)

// Accounts is what the streams need to know of accounts.
type Accounts interface {
	// IDs lists up to so many of the committed accounts whose ids start with a prefix.
	IDs(ctx context.Context, prefix string, limit int) ([]string, error)
	// Standings says of each account whether it can spend an amount now. It fails if the rules cannot be asked.
	Standings(ctx context.Context, ids []string, amount int64) ([]*journal.Standing, error)
}

// Watcher works out eligibility once for all streams. Its loop runs while there are any.
type Watcher struct {
	db       *persist.DB
	accounts Accounts

	// lifecycle is held by whoever starts or stops the loop. stopLoop is nil while none runs.
	lifecycle sync.Mutex
	stopLoop  func()

	mutex sync.Mutex
	// subscribers are in the order of their coming.
	subscribers []*subscriber
}

// New returns a watcher, which does nothing until it has a stream.
func New(db *persist.DB, accounts Accounts) *Watcher {
	return &Watcher{db: db, accounts: accounts}
}

// Stream follows the caller's accounts under a prefix, and gives batches of ledger.Eligibility as
// JSON. The first batch has every account. Later ones have those that are new or whose BlockedBy
// has changed, and an empty one says that there are none. It ends with an error once it cannot tell.
//
// An account is blocked if it cannot spend the amount. With an amount of 0 it is blocked if it can
// spend nothing, and also has an event when its Spendable has fallen below half of the last one sent.
func (w *Watcher) Stream(ctx context.Context, prefix string, amount int64) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		caller := access.From(ctx)
		s := newSubscriber(caller.Name+" "+caller.TokenAccounts, caller.Scope.Under(prefix), amount)
		w.subscribe(s)
		defer w.unsubscribe(s)
		for {
			select {
			case <-ctx.Done():
				return
			case <-s.signal:
			}
			events, err := s.take()
			if !yield(events, err) || err != nil {
				return
			}
		}
	}
}

func (w *Watcher) subscribe(s *subscriber) {
	w.lifecycle.Lock()
	defer w.lifecycle.Unlock()
	w.mutex.Lock()
	w.subscribers = append(w.subscribers, s)
	w.mutex.Unlock()
	if w.stopLoop != nil {
		return
	}

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.loop(ctx) })
	w.stopLoop = func() {
		cancel()
		running.Wait()
	}
}

// unsubscribe stops the loop after the last stream, and waits for it, so the stores may then be closed.
func (w *Watcher) unsubscribe(s *subscriber) {
	w.lifecycle.Lock()
	defer w.lifecycle.Unlock()
	w.remove(s)
	if w.stopLoop != nil && len(w.currentSubscribers()) == 0 {
		w.stopLoop()
		w.stopLoop = nil
	}
}

func (w *Watcher) remove(s *subscriber) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.subscribers = slices.DeleteFunc(w.subscribers, func(other *subscriber) bool { return other == s })
}

// dismiss ends a stream with an error.
func (w *Watcher) dismiss(s *subscriber, err error) {
	w.remove(s)
	s.fail(err)
}

func (w *Watcher) currentSubscribers() []*subscriber {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.subscribers)
}

func (w *Watcher) loop(ctx context.Context) {
	list := newWatchlist(w)
	lastSuccess := time.Now()
	for ctx.Err() == nil {
		began := time.Now()
		subscribers := w.currentSubscribers()
		err := list.runRound(ctx, subscribers)
		if err == nil {
			lastSuccess = time.Now()
		} else if time.Since(lastSuccess) > failuresFor {
			for _, s := range subscribers {
				w.dismiss(s, err)
			}
			list = newWatchlist(w)
		}

		rest := min(mostRest, max(leastRest, restFactor*time.Since(began)))
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	}
}
