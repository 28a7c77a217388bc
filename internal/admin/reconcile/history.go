package reconcile

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// progressEvery is how many entries pass between two calls of Progress.
const progressEvery = 1000

// A walk adds up one account's entries, in order.
type walk struct {
	account  *accountRow
	currency currency
	// partial says that the first entries have been retired.
	partial bool
	// settledBefore is a time before which every entry of the account's partition was committed when
	// the audit began. Accounts are read one after another, so a sum over several counts only those.
	settledBefore int64

	// last is the latest entry read. Its balance is the sum so far.
	last    journal.Entry
	started bool
	// broken says that an entry does not follow from the one before. Later ones are not judged.
	broken bool
	// ruleBroken says that an entry breaks a rule. Later ones are not held to the rules, but the
	// account's balance may still be repaired.
	ruleBroken bool
	// totalNoted says that an entry of an earlier release has changed the ledger's total.
	totalNoted bool

	// episode is the id of the events available.low that the account has under way, if any.
	episode string

	rules  ruleCheck
	holds  holdCheck
	grants grantCheck
	starts startCheck
	debts  debtCheck
	// originals sums the entries of which the parent must have copies, and copies those that the account has.
	originals, copies checksum
}

func (a *audit) newWalk(account *accountRow) *walk {
	// Unreadable settings leave the terms blank.
	terms, _ := account.Terms()
	partial := account.createdAt < a.retiredBefore
	return &walk{
		account:       account,
		currency:      currency{code: terms.Currency, scale: terms.Scale},
		partial:       partial,
		settledBefore: a.cursors[ledger.PartitionOf(account.ID, len(a.cursors))].At,
		episode:       a.checkLow(account, &terms),
		rules:         ruleCheck{unfunded: terms.Kind == ledger.Unfunded, mendedAt: a.mendedAt, partial: partial},
		holds:         holdCheck{partial: partial},
		grants:        grantCheck{partial: partial, mendedAt: a.mendedAt},
		starts:        startCheck{partial: partial, mendedAt: a.mendedAt},
		debts:         debtCheck{stopped: partial},
	}
}

// A page is entries that have been added up, and wait for the checks that read other rows.
type page struct {
	entries []journal.Entry
	// keys has the key of each entry that has one of its own, with the run that the index must name for it.
	keys []persist.Candidate
	// draws are what the entries took from restricted grants.
	draws []restrictedDraw
}

// checkHistories reads short histories many at a time, and long ones in pages.
func (a *audit) checkHistories(ctx context.Context, accounts []accountRow) error {
	for len(accounts) > 0 {
		var err error
		count := countFittingOnePage(accounts)
		if count > 0 {
			err = a.checkShortHistories(ctx, accounts[:count])
		} else {
			count = 1
			err = a.checkLongHistory(ctx, &accounts[0])
		}
		if err != nil {
			return err
		}
		accounts = accounts[count:]
	}
	return nil
}

// countFittingOnePage says how many of the first accounts have no more than a page of entries between them.
func countFittingOnePage(accounts []accountRow) int {
	var entries int64
	for i := range accounts {
		entries += accounts[i].lastVersion
		if entries > entriesPerPage {
			return i
		}
	}
	return len(accounts)
}

func (a *audit) checkShortHistories(ctx context.Context, accounts []accountRow) error {
	runs, err := readShortHistories(ctx, a.DB, accounts)
	if err != nil {
		return err
	}
	var read page
	currencies := make(map[string]currency, len(accounts))
	for i := range accounts {
		w := a.newWalk(&accounts[i])
		currencies[w.account.ID] = w.currency
		for len(runs) > 0 && runs[0].Account == w.account.ID {
			a.walkRun(w, &runs[0], &read)
			runs = runs[1:]
		}
		if err := a.finishWalk(ctx, w); err != nil {
			return err
		}
	}
	return a.checkPage(ctx, &read, currencies)
}

func (a *audit) checkLongHistory(ctx context.Context, account *accountRow) error {
	w := a.newWalk(account)
	currencies := map[string]currency{account.ID: w.currency}
	var read page
	after := persist.Start
	// What follows lastVersion was committed after the account was read.
	for after.Version != account.lastVersion {
		runs, err := a.DB.Runs(ctx, account.ID, after, persist.End, false, entriesPerPage)
		if err != nil {
			return err
		}
		if len(runs) == 0 {
			break
		}
		read = page{entries: read.entries[:0], keys: read.keys[:0]}
		for i := 0; i < len(runs) && after.Version != account.lastVersion; i++ {
			a.walkRun(w, &runs[i], &read)
			after = persist.PlaceOf(&runs[i].Entry)
		}
		if err := a.checkPage(ctx, &read, currencies); err != nil {
			return err
		}
	}
	return a.finishWalk(ctx, w)
}

// checkPage makes the checks that read other rows. currencies has those of the page's accounts.
func (a *audit) checkPage(ctx context.Context, read *page, currencies map[string]currency) error {
	if err := a.checkPeers(ctx, read.entries); err != nil {
		return err
	}
	if err := a.checkTransits(ctx, read.entries, currencies); err != nil {
		return err
	}
	if err := a.checkRefunds(ctx, read.entries); err != nil {
		return err
	}
	if err := a.checkRevocations(ctx, read.entries); err != nil {
		return err
	}
	if err := a.checkDraws(ctx, read.draws); err != nil {
		return err
	}
	return a.checkKeys(ctx, read.keys)
}

func (a *audit) walkRun(w *walk, run *journal.Run, read *page) {
	first := len(read.entries)
	var err error
	read.entries, err = run.AppendEntries(read.entries, run.First(), run.Version)
	if err != nil && !w.broken {
		w.broken = true
		a.find(BadEntry, run.Account, run.First(), "%v", err)
	}
	for i := first; i < len(read.entries); i++ {
		e := &read.entries[i]
		read.draws = append(read.draws, w.grants.restrictedDraws(e)...)
		a.walkEntry(w, e)
		if e.Named() {
			read.keys = append(read.keys, persist.Candidate{KeyID: e.ID(), Place: persist.PlaceOf(&run.Entry)})
		}
	}
}

func (a *audit) walkEntry(w *walk, e *journal.Entry) {
	if !w.started && w.partial {
		w.last = journal.Entry{Version: e.Version - 1, Balance: e.Balance - e.Delta, Held: e.Held}
	}
	heldChange := e.Held - w.last.Held
	a.checkFollows(w, e)
	a.sumCopies(w, e, heldChange)
	a.checkTotal(w, e)
	a.checkLock(e)
	a.checkTopUp(w.episode, e)
	a.checkRules(w, e, heldChange)
	w.last = *e
	w.started = true

	a.Entries++
	if a.Progress != nil && a.Entries%progressEvery == 0 {
		a.Progress(a.Entries, a.estimatedEntries)
	}
}

// checkFollows wants an entry's version and balance to follow from those of the one before.
func (a *audit) checkFollows(w *walk, e *journal.Entry) {
	switch {
	case w.broken:
	case e.Version != w.last.Version+1:
		w.broken = true
		a.find(Gap, e.Account, w.last.Version+1, "entry %d comes after entry %d", e.Version, w.last.Version)
	case e.Balance != w.last.Balance+e.Delta:
		w.broken = true
		a.find(BadEntry, e.Account, e.Version, "the entry's balance is %d, but %d%+d is %d",
			e.Balance, w.last.Balance, e.Delta, w.last.Balance+e.Delta)
	}
}

// checkRules follows what an entry does to holds, grants and debt.
func (a *audit) checkRules(w *walk, e *journal.Entry, heldChange int64) {
	if w.broken || w.ruleBroken {
		return
	}
	parts := ownParts(e)
	wrong := w.rules.step(e, parts)
	if wrong == nil {
		wrong = checkLegsAddUp(e)
	}
	if wrong == nil {
		wrong = w.holds.step(e, heldChange, parts)
	}
	if wrong == nil {
		wrong = w.grants.step(e, parts)
	}
	if wrong == nil {
		wrong = w.starts.step(e)
	}
	if wrong != nil {
		w.ruleBroken = true
		a.findAt(e, wrong)
		return
	}

	// Spending of an earlier format is refunded by that format's rules, even after the upgrade.
	switch wrong := w.debts.step(e, parts); {
	case wrong == nil:
	case w.account.createdAt <= a.upgradedAt:
		a.noteAt(e, wrong)
	default:
		a.findAt(e, wrong)
	}
}

// finishWalk holds the account's row to what its entries add up to.
func (a *audit) finishWalk(ctx context.Context, w *walk) error {
	account, last := w.account, &w.last
	a.checkOwnerless(account.nextOwnerless)
	a.addCopySum(account.ID, w.copies)
	a.addCopySum(account.parent, w.originals)
	if !w.started && account.At < a.retiredBefore {
		// All of its entries have been retired.
		last = &journal.Entry{Version: account.Version, Balance: account.Balance, Held: account.Held}
	}
	switch {
	case w.broken:
	case last.Version < account.Version:
		a.find(Gap, account.ID, last.Version+1, "the account is at version %d, but its last entry is %d",
			account.Version, last.Version)
	case last.Version != account.Version || last.Balance != account.Balance || last.Held != account.Held:
		a.find(BadBalance, account.ID, last.Version,
			"the account has balance %d and held %d at version %d, but its entries give %d and %d at %d",
			account.Balance, account.Held, account.Version, last.Balance, last.Held, last.Version)
		if a.repair {
			return repairAccount(ctx, a.DB, &account.State, last)
		}
	case account.Held != account.reserved:
		a.find(BadHeld, account.ID, account.Version, "the account has %d held, but its open holds reserve %d",
			account.Held, account.reserved)
	case !w.ruleBroken:
		if wrong := cmp.Or(w.grants.finish(&account.State), w.starts.finish(&account.State)); wrong != nil {
			a.find(wrong.kind, account.ID, account.Version, "%s", wrong.detail)
		}
	}
	return nil
}
