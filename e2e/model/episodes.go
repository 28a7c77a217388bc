package model

import (
	"slices"
	"time"
)

// Low is an event available.low. Its episodes are numbered from 1 on each account.
type Low struct {
	Episode   int
	Available int64
	Cause     string
}

// Watch follows one account's low_available from outside the ledger, by what each step has done to the account.
type Watch struct {
	// Events has all that the account has raised.
	Events []Low

	threshold int64
	// cooldown is zero while the account has no such setting.
	cooldown time.Duration
	// seen is the account as the last step left it.
	seen Account

	episodes int
	isOpen   bool
	// quietSince is when the cooldown began, if one applies, and heldBack says that an event waits for its end.
	quietSince time.Time
	heldBack   bool
}

// Set gives the setting a value, for the next call of Step. A cooldown of zero clears it.
func (w *Watch) Set(threshold int64, cooldown time.Duration) {
	w.threshold = threshold
	w.cooldown = cooldown
}

// OpenEpisode is the number of the episode that is under way, or 0.
func (w *Watch) OpenEpisode() int {
	if w.isOpen {
		return w.episodes
	}
	return 0
}

// Step judges the account after one operation, one change of its settings, or one move of the clock.
func (w *Watch) Step(l *Ledger, id string) {
	account, _ := l.Account(id)
	cause, hasNewMoney := changesSince(&w.seen, &account)
	w.seen = account

	available := account.unrestrictedFunds()
	switch isLow := available < w.threshold; {
	case w.cooldown == 0 || account.Status == "closed":
		w.isOpen = false
		w.heldBack = false
	case !isLow && hasNewMoney:
		w.isOpen = false
		w.heldBack = false
		w.quietSince = time.Time{}
	case !isLow || account.Status == "frozen":
		w.heldBack = false
	case cause == "":
	case w.isQuiet(l.now):
		w.heldBack = true
	default:
		w.raise(l.now, available, cause)
	}
}

// ToppedUp follows the Step of a credit whose key is the id of an episode.
func (w *Watch) ToppedUp(l *Ledger, episode int) {
	if episode != w.OpenEpisode() {
		return
	}
	w.isOpen = false
	w.quietSince = l.now
	w.heldBack = w.seen.unrestrictedFunds() < w.threshold && w.seen.Status != "frozen"
}

// Remind does what the job does once a cooldown that has held an event back is over.
func (w *Watch) Remind(l *Ledger, id string) {
	if !w.heldBack || w.isQuiet(l.now) {
		return
	}
	*l = *l.draft()
	l.write(l.find(id), "reminder", "", 0)
	w.Step(l, id)
}

func (w *Watch) isQuiet(now time.Time) bool {
	return !w.quietSince.IsZero() && now.Before(w.quietSince.Add(w.cooldown))
}

func (w *Watch) raise(now time.Time, available int64, cause string) {
	if !w.isOpen {
		w.isOpen = true
		w.episodes++
	}
	w.Events = append(w.Events, Low{Episode: w.episodes, Available: available, Cause: cause})
	w.quietSince = now
	w.heldBack = false
}

// changesSince says what in one step can cause an event, and whether the step brought new money.
func changesSince(before, after *Account) (cause string, hasNewMoney bool) {
	hasNewMoney = after.Allowed > before.Allowed || after.Activated > before.Activated
	if after.Version == before.Version && after.Lapsed > before.Lapsed {
		return "lapse", hasNewMoney
	}
	for _, e := range after.Entries()[before.Version:] {
		spends := slices.Contains([]string{"debit", "hold", "capture", "renewal", "expiry", "transfer_out"}, e.Type)
		if spends && (e.Delta < 0 || e.Held > before.Held) || e.Type == "reminder" {
			cause = e.Type
		}
		if e.Delta > 0 && slices.Contains([]string{"credit", "transfer_in", "adjustment"}, e.Type) {
			hasNewMoney = true
		}
	}
	return cause, hasNewMoney
}

// unrestrictedFunds is what is available, less what only some spending may use.
func (a *Account) unrestrictedFunds() int64 {
	funds := a.Balance - a.Held
	for _, g := range a.grants {
		if g.restricted() {
			funds -= g.free()
		}
	}
	return funds
}
