package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// postingsAtOnce lets the postings of many accounts share script calls and commits.
const postingsAtOnce = 16

// Posting moves what accounts have taken to their targets, when it falls due.
type Posting struct {
	router *routing.Router
	// idle holds the accounts that had nothing to post at the last step, with
	// what was true of them then. While that holds, their entries are not read.
	idle map[string]idleness
	// cursors are those before the last step that succeeded, and dues the last due time of
	// each timetable in it. Until one of them moves, a step would find nothing new.
	cursors []journal.Cursor
	dues    map[timetable]time.Time
}

// timetable is when an account posts.
type timetable struct {
	every ledger.Duration
	zone  *time.Location
}

func (t timetable) lastDue(now time.Time) time.Time {
	return (&ledger.Posting{Every: t.every}).LastDue(now, t.zone)
}

func (p *Posting) unchanged(cursors []journal.Cursor) bool {
	for t, due := range p.dues {
		if !t.lastDue(p.router.Engine.Now()).Equal(due) {
			return false
		}
	}
	return slices.Equal(cursors, p.cursors)
}

type idleness struct{ due, postedVersion int64 }

// NewPosting returns the job.
func NewPosting(r *routing.Router) *Posting { return &Posting{router: r} }

// Step posts the committed entries from before each account's last due time.
func (p *Posting) Step(ctx context.Context) error {
	reading, cancel := context.WithTimeout(ctx, callTimeout)
	cursors, err := p.router.Engine.DB.Cursors(reading)
	cancel()
	if err != nil || p.unchanged(cursors) {
		return err
	}
	p.cursors, p.dues = nil, map[timetable]time.Time{}
	if err = p.postAll(ctx); err == nil {
		p.cursors = cursors
	}
	return err
}

func (p *Posting) postAll(ctx context.Context) error {
	var mu sync.Mutex
	var posts errgroup.Group
	posts.SetLimit(postingsAtOnce)
	wasIdle, idle := p.idle, map[string]idleness{}
	err := p.eachSource(ctx, func(s *source) {
		now := idleness{s.due, s.PostedVersion}
		posts.Go(func() (err error) {
			done := wasIdle[s.id] == now
			if !done {
				done, err = p.post(ctx, s)
			}
			if done {
				mu.Lock()
				defer mu.Unlock()
				idle[s.id] = now
			}
			return err
		})
	})
	err = errors.Join(err, posts.Wait())
	p.idle = idle
	return err
}

// source is a committed account that has something to post, now or later.
type source struct {
	id, to string
	mode   ledger.PostingMode
	journal.Counters
	due int64
	// settled says that the account has a committed entry from after the due
	// time, so that none from before it can still come.
	settled bool
}

func (p *Posting) eachSource(ctx context.Context, visit func(*source)) error {
	for target, id := "", ""; ; {
		began := time.Now()
		reading, cancel := context.WithTimeout(ctx, callTimeout)
		states, err := unposted(reading, p.router.Engine.DB, target, id)
		cancel()
		for i := range states {
			terms, err := states[i].Terms()
			if err != nil {
				return err
			}
			target, id = terms.Posting.To, states[i].ID
			t := timetable{terms.Posting.Every, terms.Location()}
			if _, known := p.dues[t]; !known {
				p.dues[t] = t.lastDue(p.router.Engine.Now())
			}
			due := p.dues[t].UnixMilli()
			visit(&source{id: id, to: target, mode: terms.Posting.Mode, Counters: states[i].Count(), due: due, settled: states[i].At >= due})
		}
		if GiveWay(ctx, p.router, began); len(states) < page {
			return err
		}
	}
}

// post reports whether the source has nothing to post until its next due time.
func (p *Posting) post(ctx context.Context, s *source) (idle bool, err error) {
	after := persist.Place{At: s.PostedAt, Version: s.PostedVersion}
	for watermark, first := after.Version, true; ; first = false {
		began := time.Now()
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		commands, next, err := p.commands(ctx, s, after, watermark)
		if err == nil {
			err = p.run(ctx, commands)
		}
		cancel()
		if len(commands) > 0 {
			watermark = commands[len(commands)-1].Extra.ToVersion
		}
		if errors.Is(err, journal.Outdated) {
			// Another instance got there first.
			return false, nil
		}
		if err != nil || next == nil {
			return err == nil && first && len(commands) == 0 && s.settled, err
		}
		after = *next
		GiveWay(context.WithoutCancel(ctx), p.router, began)
	}
}

// commands returns the postings of the entries after a place, and where to go on if there are more.
func (p *Posting) commands(ctx context.Context, s *source, after persist.Place, watermark int64) ([]journal.Command, *persist.Place, error) {
	if s.mode == ledger.PostSummary {
		last, err := p.router.Engine.DB.LastFigures(ctx, s.id, s.due)
		// The balance gives the net only once posting's own last entry is in it.
		if last == nil || last.Version <= watermark || last.Version < s.PostingEntry {
			return nil, nil, err
		}
		// A net of zero waits for the money that has moved since.
		if last.Balance == s.PostingBase && s.MovedVersion > last.Version {
			return nil, nil, nil
		}
		return []journal.Command{s.command(watermark, watermark+1, last, last.Balance-s.PostingBase)}, nil, nil
	}

	entries, err := p.router.Engine.DB.Entries(ctx, s.id, after, persist.Place{At: s.due}, false, page)
	var commands []journal.Command
	for i := range entries {
		if entry := &entries[i]; s.moves(entry) {
			command := s.command(watermark, entry.Version, entry, entry.Delta).Like(entry)
			command.Ref, command.Actor = entry.Shown(), ""
			commands, watermark = append(commands, command), entry.Version
		}
	}
	if len(entries) < page {
		return commands, nil, err
	}
	return commands, new(persist.PlaceOf(&entries[page-1])), err
}

func (s *source) moves(entry *journal.Entry) bool {
	return entry.Delta != 0 && !journal.IsPostingOf(s.id, entry.Shown())
}

func (s *source) command(watermark, fromVersion int64, last *journal.Entry, amount int64) journal.Command {
	c := journal.OwnCommand(ledger.Operation{Type: ledger.Posted, Account: s.id, Key: journal.PostingKey(s.id, watermark), To: s.to, Amount: amount},
		&journal.Extra{After: watermark, FromVersion: fromVersion, ToVersion: last.Version, ToAt: last.At, OccurredAt: s.due - 1})
	c.Fingerprint = journal.Base36(uint64(last.Version))
	return c
}

func (p *Posting) run(ctx context.Context, commands []journal.Command) error {
	for i, verdict := range p.router.Run(ctx, commands) {
		if verdict.Problem == nil {
			continue
		}
		if verdict.Problem.Code == ledger.KeyReused {
			return journal.Outdated
		}
		return fmt.Errorf("posting of %q: %w", commands[i].Account, verdict.Problem)
	}
	return nil
}
