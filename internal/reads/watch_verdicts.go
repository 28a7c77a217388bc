package reads

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// An account's refusal is its own if it has one, and otherwise its parent's. So the rules are asked only
//   - after an entry or a time that may matter, unless a glance shows that it still has no refusal of its own;
//   - when it and its parent disagree. A busy wallet thus costs nothing for its budgets until its verdict changes.

// watched is an account on the board.
type watched struct {
	id     string
	parent *watched
	// event is the last verdict as JSON, and asked its round.
	event []byte
	asked int64
	// blocked is what tells one refusal from another. It is nil where there is no verdict.
	blocked *refusal
	// wakes is when the account next needs a glance, and doubted says that it needs a verdict.
	wakes   int64
	doubted bool
}

// refusal is empty if nothing blocks the account.
type refusal struct {
	account string
	code    ledger.Code
	retryAt int64
}

// retryNow stands for every retry_at that has come. The rules give the present time for it, which is no news.
const retryNow = -1

func (a *watched) blocksItself() bool { return a.blocked != nil && a.blocked.account == a.id }

// disagrees reports whether the verdicts of an account and its parent cannot be of one moment.
func (a *watched) disagrees() bool {
	if a.parent == nil || a.blocked == nil || a.parent.blocked == nil || *a.blocked == *a.parent.blocked {
		return false
	}
	// A closed ancestor is named before any other refusal but that.
	return !a.blocksItself() || a.parent.blocked.code == ledger.AccountClosed && a.blocked.code != ledger.AccountClosed
}

// judge brings the verdicts up to date. It asks for each at most once, so that a round ends however fast they change.
func (b *board) judge(ctx context.Context) error {
	if err := b.glanceAtWoken(ctx); err != nil {
		return err
	}
	for {
		for _, a := range b.accounts {
			if a.disagrees() {
				a.doubted, a.parent.doubted = a.doubted || a.asked <= a.parent.asked, a.parent.doubted || a.parent.asked <= a.asked
			}
		}
		var ids []string
		for id, a := range b.accounts {
			if a.doubted && a.asked < b.round {
				ids = append(ids, id)
			}
		}
		if len(ids) == 0 {
			return nil
		}
		// Siblings share the work on their ancestors.
		slices.Sort(ids)
		for some := range slices.Chunk(ids, askedAtOnce) {
			if err := b.ask(ctx, some); err != nil {
				return err
			}
		}
	}
}

const askedAtOnce = 250

func (b *board) glanceAtWoken(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var now int64
	var woken []string
	for id, a := range b.accounts {
		if now == 0 {
			var err error
			if now, err = b.ledgerTime(ctx, id); err != nil {
				return err
			}
		}
		switch {
		case a.event == nil || a.doubted || a.wakes > now:
		case a.blocksItself():
			a.doubted = true
		default:
			woken = append(woken, id)
		}
	}
	// What a glancer keeps holds for its minute.
	if b.glancer == nil || b.glancer.now/minute != now/minute {
		b.glancer = newGlancer(now)
	}
	b.glancer.now = now
	for some := range slices.Chunk(woken, rowsAtOnce) {
		states, err := b.Engine.DB.Accounts(ctx, some)
		if err != nil {
			return err
		}
		for i := range states {
			a, seen := b.accounts[states[i].ID], b.glancer.at(&states[i])
			a.doubted, a.wakes = !seen.clear, seen.until
		}
	}
	return nil
}

func (b *board) ask(ctx context.Context, ids []string) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return b.verdicts(ctx, ids, b.note)
}

func (b *board) note(account *ledger.Account, o *journal.Outlook) {
	a := b.accounts[account.ID]
	was, first := a.blocked, a.event == nil
	a.asked, a.doubted, a.wakes, a.blocked = b.round, false, cmp.Or(o.Lasts, never), nil
	if by := account.BlockedBy; by != nil {
		a.blocked = &refusal{account: by.Account, code: by.Code}
		switch at := by.RetryAt.UnixMilli(); {
		case by.RetryAt.IsZero():
		case at > o.At:
			a.blocked.retryAt, a.wakes = at, min(a.wakes, at)
		default:
			// It waits for a hold's expiry, which is an entry, and hides when pacing next allows more.
			a.blocked.retryAt, a.wakes = retryNow, min(a.wakes, o.At-o.At%minute+minute)
		}
	}
	// An Eligibility has nothing that JSON refuses.
	a.event, _ = json.Marshal(ledger.Eligibility{Account: a.id, Spendable: account.Spendable, BlockedBy: account.BlockedBy})
	if first || (was == nil) != (a.blocked == nil) || was != nil && *was != *a.blocked {
		b.changed = append(b.changed, a)
	}
	if account.Parent != "" && a.parent == nil {
		a.parent = b.add(account.Parent)
		a.parent.doubted = a.parent.doubted || a.parent.event == nil
	}
}
