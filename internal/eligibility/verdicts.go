package eligibility

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A verdict takes Redis's time from the writers, so the rules are asked about an account only
//   - when it has a new entry;
//   - at the time until which they said that its verdict holds;
//   - when it and its parent disagree. An account's refusal is its own if it has one, and otherwise
//     its parent's, so a busy wallet costs nothing for its idle budgets until its verdict changes;
//   - when an ancestor can spend less than half of what the account was last said to;
//   - when it is paced, and an ancestor's schedule has changed.

const (
	// verdictsPerRead is how many accounts one read asks about.
	verdictsPerRead = 250
	forever         = int64(math.MaxInt64)
	// retryNow stands for every retry_at that has come. The rules give the present time for it,
	// which is no news.
	retryNow = -1
)

// question is an account, and the amount that it must be able to spend. An amount of 0 stands for any.
type question struct {
	id     string
	amount int64
}

// watched is an account on the watchlist, with the verdict for one amount.
type watched struct {
	question
	parent *watched
	// event is the last verdict as JSON, and askedIn is the round that got it.
	event   []byte
	askedIn int64
	// refusal is nil until there is a verdict, and on a suspense register, which has none.
	refusal *refusal
	// holdsUntil is the ledger's time from which the verdict may be out of date.
	holdsUntil int64
	// stale marks the account for a new verdict.
	stale bool

	// spendable is that of the last verdict. mostSent is the highest that a subscriber has in its last event.
	spendable, mostSent int64

	// paced and scheduleVersion are those of its last standing.
	paced           bool
	scheduleVersion int64
	// These are the watchlist's count of verdicts at the last one, and at the one that first showed the schedule.
	verdictNumber, scheduleSince int64
}

// refusal is what tells one cause of being blocked from another. It is empty if there is none.
type refusal struct {
	account string
	code    ledger.Code
	retryAt int64
}

func sameRefusal(a, b *refusal) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// disagreesWithParent reports whether the two verdicts cannot be of one moment.
func (w *watched) disagreesWithParent() bool {
	if w.parent == nil || w.refusal == nil || w.parent.refusal == nil {
		return false
	}
	own, parents := *w.refusal, *w.parent.refusal
	if own.account != w.id {
		return own != parents
	}
	// An account's own refusal comes before its ancestors', except that a closed one comes first.
	return parents.code == ledger.AccountClosed && own.code != ledger.AccountClosed
}

// isHalvedAt reports whether the account's subscribers are owed an event if it can spend only so much.
func (w *watched) isHalvedAt(spendable int64) bool { return w.amount == 0 && 2*spendable < w.mostSent }

// refreshVerdicts asks about each account at most once, so that a round ends however fast they change.
func (l *watchlist) refreshVerdicts(ctx context.Context) error {
	if err := l.markOutdated(ctx); err != nil {
		return err
	}
	for {
		l.markDisagreements()
		idsByAmount := map[int64][]string{}
		for _, account := range l.accounts {
			if account.stale && account.askedIn < l.round {
				idsByAmount[account.amount] = append(idsByAmount[account.amount], account.id)
			}
		}
		if len(idsByAmount) == 0 {
			return nil
		}
		for amount, ids := range idsByAmount {
			if err := l.askAll(ctx, ids, amount); err != nil {
				return err
			}
		}
	}
}

func (l *watchlist) askAll(ctx context.Context, ids []string, amount int64) error {
	// In this order, siblings share the work on their ancestors.
	slices.Sort(ids)
	for some := range slices.Chunk(ids, verdictsPerRead) {
		standings, err := l.ask(ctx, some, amount)
		if err != nil {
			return err
		}
		for _, standing := range standings {
			l.noteVerdict(l.accounts[question{standing.Account, amount}], standing)
		}
	}
	return nil
}

func (l *watchlist) ask(ctx context.Context, ids []string, amount int64) ([]*journal.Standing, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return l.watcher.accounts.Standings(ctx, ids, amount)
}

// markOutdated marks the accounts whose verdicts no longer hold.
func (l *watchlist) markOutdated(ctx context.Context) error {
	// Any account's verdict tells the ledger's time. Asking also finds out if Redis is away.
	var now int64
	for q := range l.accounts {
		standings, err := l.ask(ctx, []string{q.id}, 0)
		if err != nil {
			return err
		}
		now = standings[0].At
		break
	}
	for _, account := range l.accounts {
		if account.event != nil && account.holdsUntil <= now {
			account.stale = true
		}
	}
	return nil
}

// markDisagreements marks the verdicts that those of the ancestors show to be out of date.
func (l *watchlist) markDisagreements() {
	for _, account := range l.accounts {
		if account.disagreesWithParent() {
			markOlder(account, account.parent)
		}
		for ancestor := account.parent; ancestor != nil && ancestor.event != nil; ancestor = ancestor.parent {
			// No account can spend more than its ancestors.
			if ancestor.spendable < account.spendable && account.isHalvedAt(ancestor.spendable) {
				markOlder(account, ancestor)
			}
			if account.paced && ancestor.scheduleSince > account.verdictNumber {
				account.stale = true
			}
		}
	}
}

// markOlder marks the older of two verdicts that disagree, or both if they are of one round.
func markOlder(a, b *watched) {
	if a.askedIn <= b.askedIn {
		a.stale = true
	}
	if b.askedIn <= a.askedIn {
		b.stale = true
	}
}

func (l *watchlist) noteVerdict(w *watched, standing *journal.Standing) {
	refusal, holdsUntil := readVerdict(standing)
	if standing.Spendable != nil {
		w.spendable = *standing.Spendable
	}
	if w.event == nil || !sameRefusal(w.refusal, refusal) || w.isHalvedAt(w.spendable) {
		l.changed = append(l.changed, w)
	}
	l.verdicts++
	w.verdictNumber = l.verdicts
	w.paced = standing.IsPaced
	if standing.ScheduleVersion != w.scheduleVersion {
		w.scheduleVersion = standing.ScheduleVersion
		w.scheduleSince = w.verdictNumber
	}
	w.refusal = refusal
	w.holdsUntil = holdsUntil
	w.askedIn = l.round
	w.stale = false
	// An Eligibility has nothing that JSON refuses.
	w.event, _ = json.Marshal(standing.Eligibility)

	if standing.Parent != "" && w.parent == nil {
		w.parent = l.add(question{standing.Parent, w.amount})
		if w.parent.event == nil {
			w.parent.stale = true
		}
	}
}

// readVerdict returns an account's refusal, and until when only an entry can change it.
func readVerdict(standing *journal.Standing) (_ *refusal, holdsUntil int64) {
	blocked := standing.BlockedBy
	holdsUntil = cmp.Or(standing.Lasts, forever)
	if blocked == nil {
		return nil, holdsUntil
	}
	r := &refusal{account: blocked.Account, code: blocked.Code}
	switch retryAt := blocked.RetryAt.UnixMilli(); {
	case blocked.RetryAt.IsZero():
		return r, holdsUntil
	case retryAt > standing.At:
		r.retryAt = retryAt
		return r, min(holdsUntil, retryAt)
	default:
		// The account waits for a hold that is overdue, whose expiry will be an entry. But that
		// hides when pacing next allows more, which may be at any whole minute.
		r.retryAt = retryNow
		nextMinute := time.UnixMilli(standing.At).Truncate(time.Minute).Add(time.Minute)
		return r, min(holdsUntil, nextMinute.UnixMilli())
	}
}
