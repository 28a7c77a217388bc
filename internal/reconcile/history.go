package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// walk re-sums one account's entries.
type walk struct {
	account *persist.Audited
	// last is the latest entry read. Its balance is the sum so far.
	last    journal.Line
	started bool
	// broken says that an entry is at fault. Those after it are not judged.
	broken bool
}

// checkHistories reads short histories many at a time, and long ones in pages.
func (a *audit) checkHistories(ctx context.Context, accounts []persist.Audited) error {
	for len(accounts) > 0 {
		n, entries := 0, int64(0)
		for ; n < len(accounts) && entries+accounts[n].LastVersion <= entriesPerPage; n++ {
			entries += accounts[n].LastVersion
		}
		check := a.checkShort
		if n == 0 {
			n, check = 1, a.checkLong
		}
		if err := check(ctx, accounts[:n]); err != nil {
			return err
		}
		accounts = accounts[n:]
	}
	return nil
}

func (a *audit) checkShort(ctx context.Context, accounts []persist.Audited) error {
	lines, err := a.DB.ShortHistories(ctx, accounts)
	if err != nil {
		return err
	}
	rest := lines
	for i := range accounts {
		w := &walk{account: &accounts[i]}
		for ; len(rest) > 0 && rest[0].Account == w.account.ID; rest = rest[1:] {
			a.step(w, &rest[0])
		}
		if err := a.finish(ctx, w); err != nil {
			return err
		}
	}
	return a.checkSides(ctx, accounts, lines)
}

func (a *audit) checkLong(ctx context.Context, one []persist.Audited) error {
	w := &walk{account: &one[0]}
	for after, more := persist.Start, true; more; {
		lines, err := a.DB.Lines(ctx, w.account.ID, after, persist.End, false, entriesPerPage)
		if err != nil {
			return err
		}
		more = len(lines) == entriesPerPage
		for i := range lines {
			a.step(w, &lines[i])
			after = persist.PlaceOf(&lines[i])
			// What follows was committed after the account was read.
			if lines[i].Version == w.account.LastVersion {
				lines, more = lines[:i+1], false
				break
			}
		}
		if err := a.checkSides(ctx, one, lines); err != nil {
			return err
		}
	}
	return a.finish(ctx, w)
}

func (a *audit) step(w *walk, line *journal.Line) {
	if !w.started && w.account.CreatedAt < a.retiredBefore {
		w.last = journal.Line{Version: line.Version - 1, Balance: line.Balance - line.Delta}
	}
	switch {
	case w.broken:
	case line.Version != w.last.Version+1:
		w.broken = true
		a.find(Gap, line.Account, w.last.Version+1, "entry %d comes after entry %d", line.Version, w.last.Version)
	case line.Balance != w.last.Balance+line.Delta:
		w.broken = true
		a.find(BadEntry, line.Account, line.Version, "the entry's balance is %d, but %d%+d is %d",
			line.Balance, w.last.Balance, line.Delta, w.last.Balance+line.Delta)
	}
	w.last, w.started = *line, true
	if a.Entries++; a.Progress != nil && a.Entries%1000 == 0 {
		a.Progress(a.Entries, a.total)
	}
}

func (a *audit) finish(ctx context.Context, w *walk) error {
	account, last := w.account, &w.last
	a.checkStray(account.Stray)
	if !w.started && account.At < a.retiredBefore {
		last = &journal.Line{Version: account.Version, Balance: account.Balance, Held: account.Held}
	}
	switch {
	case w.broken:
	case last.Version < account.Version:
		a.find(Gap, account.ID, last.Version+1, "the account is at version %d, but its last entry is %d", account.Version, last.Version)
	case last.Version != account.Version || last.Balance != account.Balance || last.Held != account.Held:
		a.find(BadBalance, account.ID, last.Version, "the account has balance %d and held %d at version %d, but its entries give %d and %d at %d",
			account.Balance, account.Held, account.Version, last.Balance, last.Held, last.Version)
		if a.repair {
			return a.DB.RepairAccount(ctx, &account.State, last)
		}
	case account.Held != account.Reserved:
		a.find(BadHeld, account.ID, account.Version, "the account has %d held, but its open holds reserve %d", account.Held, account.Reserved)
	}
	return nil
}
