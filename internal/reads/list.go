package reads

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Accounts returns a page of the live accounts that a query selects.
func (r *Reader) Accounts(ctx context.Context, q ledger.AccountQuery) (page ledger.Page[ledger.Account], err error) {
	_, after, err := parseBookmark(q.After)
	if err != nil {
		return page, err
	}
	if q.Attention {
		page, err = r.needingAttention(ctx, q, after)
	} else {
		page, err = r.listed(ctx, q, after)
	}
	if err != nil {
		return page, r.Engine.ProblemOf(err)
	}
	return page, nil
}

func (r *Reader) listed(ctx context.Context, q ledger.AccountQuery, after string) (page ledger.Page[ledger.Account], err error) {
	ids, err := r.Engine.DB.AccountIDs(ctx, q, after, q.Limit+1)
	if err != nil {
		return page, err
	}
	accounts, err := r.Live(ctx, ids)
	return accountPage(slices.DeleteFunc(accounts, func(a *ledger.Account) bool { return a == nil }), q.Paging), err
}

func accountPage(accounts []*ledger.Account, paging ledger.Paging) ledger.Page[ledger.Account] {
	return pageOf(accounts, paging, func(a **ledger.Account) (ledger.Account, string) { return **a, bookmark(0, (*a).ID) })
}

const (
	// rowsAtOnce is how many stored accounts one query reads.
	rowsAtOnce = 5000
	// maxGlances ends a page early, so that a ledger of any size answers in time.
	maxGlances = 200_000
)

var errNoVerdict = engine.Unavailable("which accounts can spend is unknown while Redis is away")

// needingAttention glances at the committed accounts, and asks the rules about those that may be blocked or low.
func (r *Reader) needingAttention(ctx context.Context, q ledger.AccountQuery, after string) (page ledger.Page[ledger.Account], err error) {
	var found []*ledger.Account
	var now int64
	glanced := 0
	for states, err := range r.selection(ctx, q, after) {
		if err == nil && now == 0 && len(states) > 0 {
			now, err = r.ledgerTime(ctx, states[0].ID)
		}
		if err != nil {
			return page, err
		}
		suspects, err := r.suspects(ctx, newGlancer(now), states)
		if err != nil {
			return page, err
		}
		for some := range slices.Chunk(suspects, max(q.Limit+1, ledger.DefaultPage)) {
			err := r.verdicts(ctx, some, func(a *ledger.Account, _ *journal.Outlook) {
				if a.Blocked() || a.Low() {
					found = append(found, a)
				}
			})
			if err != nil {
				return page, err
			}
			if len(found) > q.Limit {
				return accountPage(found, q.Paging), nil
			}
		}
		if glanced += len(states); glanced >= maxGlances {
			page = accountPage(found, q.Paging)
			page.Next = new(bookmark(0, states[len(states)-1].ID))
			return page, nil
		}
	}
	return accountPage(found, q.Paging), nil
}

// selection gives the stored accounts that a query selects, some at a time. It reads the next while the caller works.
func (r *Reader) selection(ctx context.Context, q ledger.AccountQuery, after string) iter.Seq2[[]journal.State, error] {
	return func(yield func([]journal.State, error) bool) {
		var reading sync.WaitGroup
		defer reading.Wait()
		states, err := r.Engine.DB.AccountsAfter(ctx, q, after, rowsAtOnce)
		for ; ; reading.Wait() {
			present, failure, more := states, err, err == nil && len(states) == rowsAtOnce
			if more {
				reading.Go(func() { states, err = r.Engine.DB.AccountsAfter(ctx, q, present[rowsAtOnce-1].ID, rowsAtOnce) })
			}
			if !yield(present, failure) || !more {
				return
			}
		}
	}
}

// verdicts reads committed accounts as they are now, and fails where a read would do without a verdict.
func (r *Reader) verdicts(ctx context.Context, ids []string, visit func(*ledger.Account, *journal.Outlook)) error {
	outlooks, err := r.Router.Outlooks(ctx, ids)
	if err != nil {
		return err
	}
	for _, o := range outlooks {
		if o == nil || o.At == 0 {
			return errNoVerdict
		}
		account, err := r.view(ctx, o)
		if err != nil {
			return err
		}
		visit(account, o)
	}
	return nil
}

// ledgerTime is the time by which the rules judge an account now.
func (r *Reader) ledgerTime(ctx context.Context, id string) (int64, error) {
	outlooks, err := r.Router.Outlooks(ctx, []string{id})
	if err != nil {
		return 0, err
	}
	if outlooks[0] == nil || outlooks[0].At == 0 {
		return 0, errNoVerdict
	}
	return outlooks[0].At, nil
}

// suspects returns the accounts of which a glance, at them and at their ancestors, leaves a doubt.
func (r *Reader) suspects(ctx context.Context, g *glancer, states []journal.State) (ids []string, err error) {
	glances := make(map[string]glance, len(states))
	for rows := states; len(rows) > 0 && err == nil; {
		var parents []string
		for i := range rows {
			seen := g.at(&rows[i])
			if glances[rows[i].ID] = seen; seen.parent != "" {
				parents = append(parents, seen.parent)
			}
		}
		slices.Sort(parents)
		rows, err = r.Engine.DB.Accounts(ctx, slices.DeleteFunc(slices.Compact(parents), func(id string) bool {
			_, known := glances[id]
			return known
		}))
	}
	for i := range states {
		level := glances[states[i].ID]
		ample := level.ample
		for level.clear && level.parent != "" {
			level = glances[level.parent]
		}
		if !ample || !level.clear {
			ids = append(ids, states[i].ID)
		}
	}
	return ids, err
}
