package reconcile

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// walk re-sums one account's entries.
type walk struct {
	account *persist.Audited
	// last is the latest entry read. Its balance is the sum so far.
	last    journal.Entry
	started bool
	// broken says that an entry is at fault. Those after it are not judged.
	broken bool

	purse    purse
	reserves reserves
	conduct  conduct
	// misfit says that an entry breaks a rule. Its balance may still be repaired.
	misfit bool
	// Every entry of the partition from before settledBefore was committed when the audit began.
	settledBefore int64
	owed, copies  tally
}

func (a *audit) newWalk(account *persist.Audited) *walk {
	partial := account.CreatedAt < a.retiredBefore
	var terms journal.StoredTerms
	if account.Parent != "" {
		// Unreadable settings leave the kind blank.
		terms, _ = account.Terms()
	}
	return &walk{account: account, conduct: conduct{unfunded: terms.Kind == ledger.Unfunded},
		purse: purse{partial: partial}, reserves: reserves{partial: partial},
		settledBefore: a.cursors[ledger.PartitionOf(account.ID, len(a.cursors))].At}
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
	runs, err := a.DB.ShortHistories(ctx, accounts)
	if err != nil {
		return err
	}
	var read page
	for i := range accounts {
		w := a.newWalk(&accounts[i])
		for ; len(runs) > 0 && runs[0].Account == w.account.ID; runs = runs[1:] {
			a.walkRun(w, &runs[0], &read)
		}
		if err := a.finish(ctx, w); err != nil {
			return err
		}
	}
	return a.checkPage(ctx, accounts, &read)
}

func (a *audit) checkLong(ctx context.Context, one []persist.Audited) error {
	w := a.newWalk(&one[0])
	var read page
	for after, more := persist.Start, true; more; {
		runs, err := a.DB.Runs(ctx, w.account.ID, after, persist.End, false, entriesPerPage)
		if err != nil {
			return err
		}
		more, read = len(runs) > 0, page{entries: read.entries[:0]}
		for i := 0; i < len(runs) && more; i++ {
			a.walkRun(w, &runs[i], &read)
			// What follows LastVersion was committed after the account was read.
			after, more = persist.PlaceOf(&runs[i].Entry), runs[i].Version != w.account.LastVersion
		}
		if err := a.checkPage(ctx, one, &read); err != nil {
			return err
		}
	}
	return a.finish(ctx, w)
}

// page is entries that have been re-summed, and wait for the checks that read other rows.
type page struct {
	entries []journal.Entry
	// keys has those of the named entries of format 2, each with its run.
	keys []persist.Lead
}

func (a *audit) checkPage(ctx context.Context, accounts []persist.Audited, read *page) error {
	if err := a.checkSides(ctx, accounts, read.entries); err != nil {
		return err
	}
	if err := a.checkRevocations(ctx, read.entries); err != nil {
		return err
	}
	return a.checkKeys(ctx, read.keys)
}

func (a *audit) walkRun(w *walk, run *journal.Run, read *page) {
	entries, err := run.Entries(run.First(), run.Version)
	if err != nil && !w.broken {
		w.broken = true
		a.find(BadEntry, run.Account, run.First(), "%v", err)
	}
	for i := range entries {
		if a.step(w, &entries[i]); entries[i].Named() {
			read.keys = append(read.keys, persist.Lead{KeyID: entries[i].ID(), Place: persist.PlaceOf(&run.Entry)})
		}
	}
	read.entries = append(read.entries, entries...)
}

func (a *audit) step(w *walk, entry *journal.Entry) {
	if !w.started && w.account.CreatedAt < a.retiredBefore {
		w.last = journal.Entry{Version: entry.Version - 1, Balance: entry.Balance - entry.Delta, Held: entry.Held}
	}
	switch {
	case w.broken:
	case entry.Version != w.last.Version+1:
		w.broken = true
		a.find(Gap, entry.Account, w.last.Version+1, "entry %d comes after entry %d", entry.Version, w.last.Version)
	case entry.Balance != w.last.Balance+entry.Delta:
		w.broken = true
		a.find(BadEntry, entry.Account, entry.Version, "the entry's balance is %d, but %d%+d is %d",
			entry.Balance, w.last.Balance, entry.Delta, w.last.Balance+entry.Delta)
	}
	a.checkRules(w, entry)
	w.last, w.started = *entry, true
	if a.Entries++; a.Progress != nil && a.Entries%1000 == 0 {
		a.Progress(a.Entries, a.total)
	}
}

// checkRules follows what an entry does to holds, to grants and to its tree.
func (a *audit) checkRules(w *walk, entry *journal.Entry) {
	change := entry.Held - w.last.Held
	if a.tallyCopies(w, entry, change); w.broken || w.misfit {
		return
	}
	parts := ownParts(entry)
	wrong := cmp.Or(w.conduct.step(entry, parts), w.reserves.step(entry, change, parts))
	if wrong == nil && (len(parts) > 0 || entry.GrantsAfter != "" || entry.Type == ledger.Lapse) {
		wrong = w.purse.step(entry, parts)
	}
	if w.misfit = wrong != nil; w.misfit {
		a.find(wrong.kind, entry.Account, entry.Version, "%s", wrong.detail)
	}
}

func (a *audit) finish(ctx context.Context, w *walk) error {
	account, last := w.account, &w.last
	a.checkOwnerless(account.Ownerless)
	a.addTally(account.ID, w.copies)
	a.addTally(account.Parent, w.owed)
	if !w.started && account.At < a.retiredBefore {
		last = &journal.Entry{Version: account.Version, Balance: account.Balance, Held: account.Held}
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
	case !w.misfit:
		if wrong := w.purse.finish(&account.State); wrong != nil {
			a.find(wrong.kind, account.ID, account.Version, "%s", wrong.detail)
		}
	}
	return nil
}
