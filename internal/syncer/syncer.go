// Package syncer moves a partition's journal into SQL, and brings Redis back in
// step when it has lost data. Any number of instances may run one.
package syncer

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

const (
	// readTimeout bounds a read of either store, and commitTimeout a commit.
	readTimeout   = 2 * time.Second
	commitTimeout = 15 * time.Second
	// retryDelay is the pause between passes while a caller still waits.
	retryDelay = 20 * time.Millisecond
	// trimEvery is the least time between two trims that follow commits which callers waited for.
	trimEvery = 100 * time.Millisecond
	// busyFor is how long after a commit for them callers count as still about. It is longer than a script call.
	busyFor = 250 * time.Millisecond
)

// Config is what a syncer needs beside the stores.
type Config struct {
	Partitions    int
	FlushInterval time.Duration
	Retention     cache.Retention
	// Now is this instance's clock. RedisClock, unless it is nil, stands in for Redis's.
	Now, RedisClock func() time.Time
	Log             *slog.Logger
}

// Syncer serves one partition.
type Syncer struct {
	Config
	// Redis is the partition's keys.
	Redis     *cache.Partition
	partition int
	db        *persist.DB
	wake      chan struct{}

	mu sync.Mutex
	// seen is the last cursor read or written, and proven the last that is known to be durable.
	seen, proven journal.Cursor
	// committedAt is when this process last made a commit.
	committedAt time.Time
	// offered are this process's own records, which need not be read back.
	offered     []*journal.Record
	offeredSize int
	// lastOffered is the sequence of the latest record that was offered, and skipped counts those just
	// before it that were not.
	lastOffered, skipped int64
	// sharedUntil is the sequence from which this process counts as the only writer again.
	sharedUntil int64
	// waiters wait for their records to be committed.
	waiters []waiter
	// askers wait for the result of the next pass.
	askers []chan error
	// halted is why writes must stop, and trouble why the last pass failed.
	halted, trouble error

	// committingSince is when the commit that is under way began, in Unix nanoseconds, or zero.
	committingSince atomic.Int64

	// Only the goroutine that syncs uses the fields from here on.

	// commitSize bounds the journal bytes of the next commit.
	commitSize int
	// commitTime is what a commit that callers wait for usually takes.
	commitTime time.Duration
	trimmedAt  time.Time
	trimming   sync.WaitGroup
	// movedAt is when a commit was last made for a caller who waited.
	movedAt time.Time
}

// New returns a syncer that does nothing until Run or Pass is called.
func New(db *persist.DB, redis *cache.Cache, partition int, config Config) *Syncer {
	config.Log = config.Log.With("partition", partition)
	s := &Syncer{
		Config:     config,
		Redis:      redis.Partition(partition, config.Partitions),
		partition:  partition,
		db:         db,
		wake:       make(chan struct{}, 1),
		commitSize: maxCommitSize,
	}
	s.Redis.Clock = config.RedisClock
	return s
}

// Run syncs every flush interval, and at once when a caller waits.
func (s *Syncer) Run(ctx context.Context) {
	flush := time.NewTicker(s.FlushInterval)
	defer flush.Stop()
	retry := time.NewTimer(time.Hour)
	defer retry.Stop()
	defer s.trimming.Wait()
	for {
		whole := true
		select {
		case <-ctx.Done():
			return
		case <-flush.C:
			// While callers keep the cursor moving, a pass would only hold them up.
			whole = time.Since(s.movedAt) >= max(s.FlushInterval, busyFor)
		case <-retry.C:
		case <-s.wake:
			whole = false
		}
		if s.step(ctx, whole) {
			retry.Reset(retryDelay)
		} else {
			retry.Stop()
		}
	}
}

// step commits what callers wait for, and makes a whole pass if that is asked
// for or was not enough. It reports whether a caller still waits.
func (s *Syncer) step(ctx context.Context, whole bool) (waiting bool) {
	s.mu.Lock()
	awaited := len(s.waiters) > 0
	askers := s.askers
	s.askers = nil
	s.mu.Unlock()

	moved, err := s.catchUp(ctx)
	if whole || len(askers) > 0 || err != nil || !moved && s.expireWaiters() {
		err = s.Pass(ctx)
		if ctx.Err() == nil {
			s.report(err)
		}
	} else if moved {
		if awaited {
			s.movedAt = time.Now()
		}
		s.report(nil)
		s.trimAside(ctx)
	}
	for _, asker := range askers {
		asker <- err
	}
	return s.expireWaiters()
}

// trimAside trims now and then, without holding up the next commit.
func (s *Syncer) trimAside(ctx context.Context) {
	if time.Since(s.trimmedAt) < trimEvery {
		return
	}
	s.trimmedAt = time.Now()
	// A Redis that stays away stops the commits, and the next pass reports it.
	s.trimming.Go(func() { _ = s.trim(ctx) })
}

// report logs the start and the end of trouble, but not each retry.
func (s *Syncer) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case isHalt(err):
		// setHalted has logged it.
	case err != nil && s.trouble == nil:
		s.Log.Warn("cannot sync; retrying", "error", err.Error())
	case err == nil && s.trouble != nil:
		s.Log.Info("syncing again")
	}
	s.trouble = err
}

func (s *Syncer) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Recover has Run make a pass that starts after this call, and returns its result.
func (s *Syncer) Recover(ctx context.Context) error {
	result := make(chan error, 1)
	s.mu.Lock()
	s.askers = append(s.askers, result)
	s.mu.Unlock()
	s.signal()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Cursor returns the last cursor that this process has seen.
func (s *Syncer) Cursor() journal.Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// LastCommit returns the last cursor that this process has seen, and how long ago it last made a commit.
func (s *Syncer) LastCommit() (journal.Cursor, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen, time.Since(s.committedAt)
}

// Proven returns the last cursor that is known to be durable.
func (s *Syncer) Proven() journal.Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.proven
}

// Trouble returns why the journal cannot be synced at present, or nil.
func (s *Syncer) Trouble() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble
}

// Busy returns how long the commit that is under way has taken.
func (s *Syncer) Busy() time.Duration {
	if since := s.committingSince.Load(); since != 0 {
		return time.Since(time.Unix(0, since))
	}
	return 0
}

// committing gives a write to the database its time limit, and notes that it is under way.
func (s *Syncer) committing(ctx context.Context) (_ context.Context, done func()) {
	s.committingSince.Store(time.Now().UnixNano())
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	return ctx, func() {
		cancel()
		s.committingSince.Store(0)
	}
}
