package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// postingsAtOnce lets the postings of many accounts share script calls and commits.
const postingsAtOnce = 16

// Posting moves what accounts have taken to their targets, when it falls due.
type Posting struct {
	engine *engine.Engine
	db     *persist.DB
	// idle holds the accounts that had nothing to post at the last step, with
	// what was true of them then. While that holds, their entries are not read.
	idle map[string]idleness
}

type idleness struct{ due, postedVersion int64 }

// NewPosting returns the job.
func NewPosting(e *engine.Engine, db *persist.DB) *Posting { return &Posting{engine: e, db: db} }

// Step posts the committed entries from before each account's last due time.
func (p *Posting) Step(ctx context.Context) error {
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
		reading, cancel := context.WithTimeout(ctx, callTimeout)
		states, err := p.db.Unposted(reading, target, id, page)
		cancel()
		for i := range states {
			terms, err := states[i].Terms()
			if err != nil {
				return err
			}
			target, id = terms.Posting.To, states[i].ID
			due := terms.Posting.LastDue(p.engine.Now(), terms.Location()).UnixMilli()
			visit(&source{id: id, to: target, mode: terms.Posting.Mode, Counters: states[i].Count(), due: due, settled: states[i].At >= due})
		}
		if len(states) < page {
			return err
		}
	}
}

// post reports whether the source has nothing to post until its next due time.
func (p *Posting) post(ctx context.Context, s *source) (idle bool, err error) {
	after := persist.Place{At: s.PostedAt, Version: s.PostedVersion}
	for watermark, first := after.Version, true; ; first = false {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		commands, next, err := p.commands(ctx, s, after, watermark)
		if err == nil {
			err = p.run(ctx, commands)
		}
		cancel()
		if len(commands) > 0 {
			watermark = commands[len(commands)-1].Args.ToVersion
		}
		if errors.Is(err, journal.Outdated) {
			// Another instance got there first.
			return false, nil
		}
		if err != nil || next == nil {
			return err == nil && first && len(commands) == 0 && s.settled, err
		}
		after = *next
	}
}

// commands returns the postings of the entries after a place, and where to go on if there are more.
func (p *Posting) commands(ctx context.Context, s *source, after persist.Place, watermark int64) ([]journal.Command, *persist.Place, error) {
	if s.mode == ledger.PostSummary {
		last, err := p.db.LastLine(ctx, s.id, s.due)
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

	lines, err := p.db.Lines(ctx, s.id, after, persist.Place{At: s.due}, false, page)
	var commands []journal.Command
	for i := range lines {
		if line := &lines[i]; s.moves(line) {
			command := s.command(watermark, line.Version, line, line.Delta)
			command.Args.Ref = line.Key
			commands, watermark = append(commands, command), line.Version
		}
	}
	if len(lines) < page {
		return commands, nil, err
	}
	return commands, new(persist.PlaceOf(&lines[page-1])), err
}

func (s *source) moves(line *journal.Line) bool {
	return line.Delta != 0 && !journal.IsPostingOf(s.id, line.Key)
}

func (s *source) command(watermark, fromVersion int64, last *journal.Line, amount int64) journal.Command {
	return journal.Command{
		Type: ledger.Posted, Account: s.id, Key: journal.PostingKey(s.id, watermark), Fingerprint: uint64(last.Version), Amount: amount,
		Args: &journal.Args{To: s.to, After: watermark, FromVersion: fromVersion, ToVersion: last.Version, ToAt: last.At},
	}
}

func (p *Posting) run(ctx context.Context, commands []journal.Command) error {
	for i, verdict := range p.engine.Run(ctx, commands) {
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
