package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// postingsAtOnce lets the postings of many accounts share script calls and commits.
const postingsAtOnce = 16

// Posting moves what accounts have taken to their targets, when it falls due.
type Posting struct {
	ledger Ledger

	// cursors are those from before the last step that succeeded, and dueTimes has the last due
	// time of each timetable in that step. Until one of them moves, a step would find nothing new.
	cursors  []journal.Cursor
	dueTimes map[timetable]time.Time
	// synced has the due time of each timetable after which the journals were last committed.
	synced map[timetable]time.Time
	// idle has the accounts that had nothing to post at the last step, and their progress then.
	// While that stays the same, their entries are not read again.
	idle map[string]progress
}

// timetable says when an account posts.
type timetable struct {
	every ledger.Duration
	zone  *time.Location
}

func (t timetable) lastDue(now time.Time) time.Time {
	return (&ledger.Posting{Every: t.every}).LastDue(now, t.zone)
}

// progress is an account's last due time, and the last entry that it has posted.
type progress struct{ due, postedVersion int64 }

// NewPosting returns the job.
func NewPosting(l Ledger) *Posting { return &Posting{ledger: l, synced: map[timetable]time.Time{}} }

// Step posts the committed entries from before each account's last due time.
func (p *Posting) Step(ctx context.Context) error {
	readCtx, cancel := context.WithTimeout(ctx, pageTimeout)
	cursors, err := p.ledger.DB.Cursors(readCtx)
	cancel()
	if err != nil || p.nothingNew(cursors) {
		return err
	}
	p.cursors = nil
	p.dueTimes = map[timetable]time.Time{}
	if err := p.postAll(ctx); err != nil {
		return err
	}
	p.cursors = cursors
	return nil
}

// nothingNew reports whether nothing has been committed or has fallen due since the last step.
func (p *Posting) nothingNew(cursors []journal.Cursor) bool {
	for table, due := range p.dueTimes {
		if !table.lastDue(p.ledger.Now()).Equal(due) {
			return false
		}
	}
	return slices.Equal(cursors, p.cursors)
}

// postAll goes on after one account's failure, and returns the first.
func (p *Posting) postAll(ctx context.Context) error {
	wasIdle := p.idle
	p.idle = map[string]progress{}
	var idleLock sync.Mutex
	postOne := func(s *source) error {
		now := progress{due: s.due, postedVersion: s.counters.PostedVersion}
		if wasIdle[s.id] != now {
			found, err := s.post(ctx, p.ledger)
			if err != nil || found || !s.complete {
				return err
			}
		}
		idleLock.Lock()
		defer idleLock.Unlock()
		p.idle[s.id] = now
		return nil
	}

	var posts errgroup.Group
	posts.SetLimit(postingsAtOnce)
	var afterTarget, afterID string
	err := p.ledger.inPages(ctx, func(ctx context.Context) (bool, error) {
		states, err := unposted(ctx, p.ledger.DB, afterTarget, afterID)
		for i := range states {
			s, err := p.sourceOf(ctx, &states[i])
			if err != nil {
				return false, err
			}
			afterTarget, afterID = s.posting.To, s.id
			posts.Go(func() error { return postOne(s) })
		}
		return len(states) == pageSize, err
	})
	return errors.Join(err, posts.Wait())
}

func (p *Posting) sourceOf(ctx context.Context, state *journal.State) (*source, error) {
	terms, err := state.Terms()
	if err != nil {
		return nil, err
	}
	table := timetable{every: terms.Posting.Every, zone: terms.Location()}
	if _, known := p.dueTimes[table]; !known {
		p.dueTimes[table] = table.lastDue(p.ledger.Now())
	}
	if !p.synced[table].Equal(p.dueTimes[table]) {
		// The last entries of the period may still wait in a journal. Those of a partition that is down
		// go with the next posting.
		_ = p.ledger.Writer.Sync(ctx)
		p.synced[table] = p.dueTimes[table]
	}
	due := p.dueTimes[table].UnixMilli()
	return &source{
		id:       state.ID,
		posting:  terms.Posting,
		counters: state.Count(),
		due:      due,
		complete: state.At >= due,
	}, nil
}

// unposted returns a page of the accounts that have money to post, in the order of target and id.
func unposted(ctx context.Context, db *persist.DB, afterTarget, afterID string) ([]journal.State, error) {
	query := db.From(ctx, "accounts", persist.StateColumns).
		Where("t.posting_to IS NOT NULL AND (t.posting_to, t.id) > (?, ?) AND t.unposted", afterTarget, afterID).
		Where("NOT " + persist.PostsWithBudget).
		Order("t.posting_to, t.id").
		Limit(pageSize)
	return persist.Collect(query, persist.ScanState)
}
