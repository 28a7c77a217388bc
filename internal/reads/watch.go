package reads

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/access"
)

const (
	// After a round the watcher rests for restFactor times as long as that took, within these bounds.
	leastRest, mostRest, restFactor = 100 * time.Millisecond, 400 * time.Millisecond, 10
	// blindFor is how long rounds may fail before the streams end. Their silence would say that nothing has changed.
	blindFor = 2 * time.Second
)

// watcher works out eligibility once for all streams. It runs while there are any.
type watcher struct {
	// turn is held by whoever starts or stops it.
	turn sync.Mutex
	stop func()

	mutex sync.Mutex
	// followers are in the order of their coming.
	followers []*follower
}

// follower is one stream's place in the rounds.
type follower struct {
	scope access.Scope
	// since is the round in which its accounts were listed, and ready that it has had them all. Only rounds use them.
	since int64
	ready bool

	signal chan struct{}
	mutex  sync.Mutex
	// news has only the last event of each account, so a slow reader costs bounded memory and nobody's time.
	news    map[string][]byte
	failure error
}

// Eligibility follows the caller's accounts under a prefix, and gives each ledger.Eligibility as JSON.
// The first batch has them all. Later ones have those that are new or whose BlockedBy has changed;
// an empty one says that there are none. It ends with an error once it cannot tell.
func (r *Reader) Eligibility(ctx context.Context, prefix string) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		f := &follower{scope: access.From(ctx).Scope.Under(prefix), signal: make(chan struct{}, 1)}
		r.join(f)
		defer r.watcher.leave(f)
		for {
			select {
			case <-ctx.Done():
				return
			case <-f.signal:
			}
			if events, err := f.take(); !yield(events, err) || err != nil {
				return
			}
		}
	}
}

func (f *follower) take() (events [][]byte, err error) {
	f.mutex.Lock()
	news, err := f.news, f.failure
	f.news = nil
	f.mutex.Unlock()
	for _, id := range slices.Sorted(maps.Keys(news)) {
		events = append(events, news[id])
	}
	return events, err
}

// tell hands over the events of those accounts that the follower watches, and a failure if there is one.
func (f *follower) tell(accounts iter.Seq[*watched], failure error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for a := range accounts {
		if a.event != nil && f.scope.Has(a.id) {
			if f.news == nil {
				f.news = map[string][]byte{}
			}
			f.news[a.id] = a.event
		}
	}
	f.failure = cmp.Or(f.failure, failure)
	select {
	case f.signal <- struct{}{}:
	default:
	}
}

func (r *Reader) join(f *follower) {
	w := &r.watcher
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mutex.Lock()
	w.followers = append(w.followers, f)
	w.mutex.Unlock()
	if w.stop == nil {
		ctx, cancel := context.WithCancel(context.Background())
		var running sync.WaitGroup
		running.Go(func() { r.watch(ctx) })
		w.stop = func() {
			cancel()
			running.Wait()
		}
	}
}

// leave returns for the last follower only when the watcher has stopped, so the stores may then be closed.
func (w *watcher) leave(f *follower) {
	w.turn.Lock()
	defer w.turn.Unlock()
	if w.remove(f); w.stop != nil && len(w.audience()) == 0 {
		w.stop()
		w.stop = nil
	}
}

func (w *watcher) remove(f *follower) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.followers = slices.DeleteFunc(w.followers, func(other *follower) bool { return other == f })
}

func (w *watcher) dismiss(f *follower, failure error) {
	w.remove(f)
	f.tell(slices.Values([]*watched{}), failure)
}

func (w *watcher) audience() []*follower {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.followers)
}

func (r *Reader) watch(ctx context.Context) {
	b, sighted := newBoard(r), time.Now()
	for ctx.Err() == nil {
		began, followers := time.Now(), r.watcher.audience()
		if err := b.update(ctx, followers); err == nil {
			sighted = time.Now()
		} else if time.Since(sighted) > blindFor {
			for _, f := range followers {
				r.watcher.dismiss(f, r.Engine.ProblemOf(err))
			}
			b = newBoard(r)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(mostRest, max(leastRest, restFactor*time.Since(began)))):
		}
	}
}
