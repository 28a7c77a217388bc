package eligibility

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

const (
	// firstVerdictsPerRound bounds a round's work for new streams, since the others wait for it.
	firstVerdictsPerRound = 2000
	// stepTimeout bounds each read of a round.
	stepTimeout = 5 * time.Second
)

// watchlist has the last verdict of every watched account. Whatever a failed round leaves undone
// stays marked in it for the next.
type watchlist struct {
	watcher  *Watcher
	round    int64
	accounts map[question]*watched
	// verdicts counts those that the rules have given.
	verdicts int64
	// listed are the subscribers whose accounts are all on the list.
	listed []*subscriber
	// cursors say how far the commits have been read.
	cursors []journal.Cursor
	// changed are the accounts whose latest events the subscribers have not had.
	changed []*watched
}

func newWatchlist(w *Watcher) *watchlist {
	return &watchlist{watcher: w, accounts: map[question]*watched{}}
}

// runRound brings the list up to date, and gives the subscribers their events.
func (l *watchlist) runRound(ctx context.Context, subscribers []*subscriber) error {
	l.round++
	l.keepOnly(subscribers)

	// The commits come first, so that an account which is made during a listing is in a later one.
	if err := l.readCommits(ctx); err != nil {
		return err
	}
	for _, s := range subscribers {
		if err := l.listAccountsOf(ctx, s); err != nil {
			return err
		}
	}
	l.markForNewSubscribers()
	if err := l.refreshVerdicts(ctx); err != nil {
		return err
	}

	// Every subscriber is about to have a new event of these, so what it had before no longer counts.
	for _, account := range l.changed {
		account.mostSent = 0
	}
	for _, s := range l.listed {
		switch {
		case s.caughtUp:
			s.offer(slices.Values(l.changed))
		case len(l.awaitedBy(s, 1)) == 0:
			s.caughtUp = true
			s.offer(maps.Values(l.accounts))
		}
	}
	l.changed = nil
	return nil
}

// isWanted reports whether any listed subscriber follows an account.
func (l *watchlist) isWanted(q question) bool {
	return slices.ContainsFunc(l.listed, func(s *subscriber) bool { return s.follows(q) })
}

// covers reports whether one listed subscriber follows all that another does.
func (l *watchlist) covers(other *subscriber) bool {
	return slices.ContainsFunc(l.listed, func(s *subscriber) bool {
		return s.amount == other.amount && s.scope.Covers(other.scope)
	})
}

// amounts lists those that the listed subscribers ask about.
func (l *watchlist) amounts() []int64 {
	amounts := make([]int64, len(l.listed))
	for i, s := range l.listed {
		amounts[i] = s.amount
	}
	slices.Sort(amounts)
	return slices.Compact(amounts)
}

// keepOnly forgets the subscribers that have left, and the accounts that only they followed.
func (l *watchlist) keepOnly(subscribers []*subscriber) {
	before := l.listed
	l.listed = slices.DeleteFunc(slices.Clone(before), func(s *subscriber) bool {
		return !slices.Contains(subscribers, s)
	})
	narrowed := slices.ContainsFunc(before, func(s *subscriber) bool { return !l.covers(s) })
	if !narrowed {
		return
	}

	kept := map[question]*watched{}
	for q, account := range l.accounts {
		if !l.isWanted(q) {
			continue
		}
		for level := account; level != nil; level = level.parent {
			kept[level.question] = level
		}
	}
	l.accounts = kept
}

// add returns an account of the list, which it puts there if it is new.
func (l *watchlist) add(q question) *watched {
	if l.accounts[q] == nil {
		l.accounts[q] = &watched{question: q}
	}
	return l.accounts[q]
}

// listAccountsOf puts a new subscriber's accounts on the list. It dismisses one for which there is no room.
func (l *watchlist) listAccountsOf(ctx context.Context, s *subscriber) error {
	if s.listedIn != 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()

	ids, err := l.idsFollowedBy(ctx, s)
	if err != nil {
		return err
	}
	if !l.makeRoom(s, ids) {
		l.watcher.dismiss(s, errTooMany)
		return nil
	}
	for _, id := range ids {
		l.add(question{id, s.amount})
	}
	s.listedIn = l.round
	l.listed = append(l.listed, s)
	return nil
}

// idsFollowedBy returns the committed accounts in a subscriber's scope. It stops once they are too
// many for any list.
func (l *watchlist) idsFollowedBy(ctx context.Context, s *subscriber) (ids []string, err error) {
	if l.covers(s) {
		// They are all on the list, and stay there, since no room has to be made.
		return nil, nil
	}
	for _, span := range s.scope {
		limit := maxWatched + 1
		if span.Exact {
			limit = 1
		}
		found, err := l.watcher.accounts.IDs(ctx, span.Prefix, limit)
		if err != nil {
			return nil, err
		}
		ids = append(ids, slices.DeleteFunc(found, func(id string) bool { return !s.scope.Has(id) })...)
		if len(ids) > maxWatched {
			break
		}
	}
	return ids, nil
}

// awaitedBy returns up to so many of a new subscriber's accounts that have had no verdict since it
// came, and are not marked for one.
func (l *watchlist) awaitedBy(s *subscriber, limit int) (awaited []*watched) {
	for _, account := range l.accounts {
		if len(awaited) == limit {
			break
		}
		if account.askedIn < s.listedIn && !account.stale && s.follows(account.question) {
			awaited = append(awaited, account)
		}
	}
	return awaited
}

// markForNewSubscribers marks accounts for a verdict, first for the subscriber that has waited longest.
func (l *watchlist) markForNewSubscribers() {
	room := firstVerdictsPerRound
	for _, s := range l.listed {
		if s.caughtUp {
			continue
		}
		for _, account := range l.awaitedBy(s, room) {
			account.stale = true
			room--
		}
	}
}
