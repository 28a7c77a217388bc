package reads

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// maxWatched bounds the accounts of all eligibility streams of an instance, with their ancestors.
	maxWatched = 50_000
	// greetedAtOnce bounds the verdicts that a round gets for new streams, while the others wait for it.
	greetedAtOnce = 2000
	// stepTimeout bounds each read of a round.
	stepTimeout = 5 * time.Second
)

var (
	errTooMany = engine.Unavailable("this instance is at its limit of %d accounts over all eligibility streams; use a longer prefix", maxWatched)
	errMoved   = engine.Unavailable("the ledger was repartitioned or restored")
)

// board has the last verdict of every watched account. Whatever a failed round leaves undone is still marked in it.
type board struct {
	*Reader
	round    int64
	accounts map[string]*watched
	// served are the followers whose accounts are all on the board.
	served []*follower
	// cursors say how far the commits have been read.
	cursors []journal.Cursor
	glancer *glancer
	// changed are the accounts whose events the followers have not had.
	changed []*watched
}

func newBoard(r *Reader) *board { return &board{Reader: r, accounts: map[string]*watched{}} }

// update is one round.
func (b *board) update(ctx context.Context, followers []*follower) error {
	b.round++
	b.keepOnly(followers)
	// An account that is made during a listing is then in a later commit.
	if err := b.readCommits(ctx); err != nil {
		return err
	}
	for _, f := range followers {
		if err := b.serve(ctx, f); err != nil {
			return err
		}
	}
	b.greet()
	if err := b.judge(ctx); err != nil {
		return err
	}
	for _, f := range b.served {
		if f.ready {
			f.tell(slices.Values(b.changed), nil)
		} else if f.ready = len(b.awaited(f, 1)) == 0; f.ready {
			f.tell(maps.Values(b.accounts), nil)
		}
	}
	b.changed = nil
	return nil
}

func (b *board) wanted(id string) bool {
	return slices.ContainsFunc(b.served, func(f *follower) bool { return f.scope.Has(id) })
}

func (b *board) covers(scope access.Scope) bool {
	return slices.ContainsFunc(b.served, func(f *follower) bool { return f.scope.Covers(scope) })
}

// keepOnly forgets the followers that have left, and the accounts that only they watched.
func (b *board) keepOnly(followers []*follower) {
	before := b.served
	b.served = slices.DeleteFunc(slices.Clone(before), func(f *follower) bool { return !slices.Contains(followers, f) })
	if !slices.ContainsFunc(before, func(f *follower) bool { return !b.covers(f.scope) }) {
		return
	}
	kept := map[string]*watched{}
	for id, a := range b.accounts {
		if b.wanted(id) {
			for ; a != nil; a = a.parent {
				kept[a.id] = a
			}
		}
	}
	b.accounts = kept
}

func (b *board) add(id string) *watched {
	if b.accounts[id] == nil {
		b.accounts[id] = &watched{id: id}
	}
	return b.accounts[id]
}

// serve puts a new follower's accounts on the board, if there is room.
func (b *board) serve(ctx context.Context, f *follower) error {
	if f.since != 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var fresh []string
	for _, span := range f.scope {
		if b.covers(access.Scope{span}) {
			continue
		}
		limit := maxWatched + 1
		if span.Exact {
			limit = 1
		}
		ids, err := b.Engine.DB.AccountIDs(ctx, ledger.AccountQuery{Prefix: span.Prefix}, "", limit)
		if err != nil {
			return err
		}
		fresh = append(fresh, slices.DeleteFunc(ids, func(id string) bool { return b.accounts[id] != nil || !f.scope.Has(id) })...)
		if len(b.accounts)+len(fresh) > maxWatched {
			b.watcher.dismiss(f, errTooMany)
			return nil
		}
	}
	for _, id := range fresh {
		b.add(id)
	}
	f.since, b.served = b.round, append(b.served, f)
	return nil
}

// awaited returns up to so many of a new follower's accounts that have had no verdict since it came.
func (b *board) awaited(f *follower, limit int) (some []*watched) {
	for _, a := range b.accounts {
		if len(some) == limit {
			break
		}
		if a.asked < f.since && !a.doubted && f.scope.Has(a.id) {
			some = append(some, a)
		}
	}
	return some
}

// greet has verdicts got for new followers, first for those that have waited longest.
func (b *board) greet() {
	room := greetedAtOnce
	for _, f := range b.served {
		if !f.ready {
			for _, a := range b.awaited(f, room) {
				a.doubted, room = true, room-1
			}
		}
	}
}

// readCommits marks the accounts that have new entries, whichever instance wrote them.
func (b *board) readCommits(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	cursors, err := b.Engine.DB.Cursors(ctx)
	if err != nil {
		return err
	}
	if len(b.served) == 0 {
		b.cursors = cursors
	}
	if !slices.EqualFunc(b.cursors, cursors, func(was, is journal.Cursor) bool { return was.Epoch == is.Epoch && was.Sequence <= is.Sequence }) {
		return errMoved
	}
	for i := range cursors {
		if cursors[i].Generation != b.cursors[i].Generation {
			// Verdicts may rest on entries that Redis has lost.
			for _, a := range b.accounts {
				a.doubted = true
			}
			b.cursors[i].Generation = cursors[i].Generation
		}
	}
	for {
		behind := map[int]int64{}
		for i := range cursors {
			if b.cursors[i].Sequence < cursors[i].Sequence {
				behind[i] = b.cursors[i].Sequence
			}
		}
		if len(behind) == 0 {
			return nil
		}
		commits, err := b.Engine.DB.CommitsAfter(ctx, cursors[0].Epoch, behind, 0, ledger.MaxPage)
		if err != nil {
			return err
		}
		if len(commits) == 0 {
			return errMoved
		}
		for _, commit := range commits {
			stretches, err := commit.Stretches()
			if err != nil {
				return err
			}
			for _, s := range stretches {
				b.touch(s.Account, s.First == 1)
			}
			b.cursors[commit.Partition].Sequence = commit.Sequence
		}
	}
}

func (b *board) touch(id string, opened bool) {
	id, _, _ = ledger.SplitShardID(id)
	switch a := b.accounts[id]; {
	case a != nil:
		a.wakes = 0
	case !opened || !b.wanted(id):
	case len(b.accounts) < maxWatched:
		b.add(id).doubted = true
	default:
		for _, f := range b.served {
			if f.scope.Has(id) {
				b.watcher.dismiss(f, errTooMany)
			}
		}
	}
}
