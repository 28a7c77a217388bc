package routing

import (
	"cmp"
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// answerRepeats decides openings whose accounts exist already. Each is a replay if it is
// the request that created its account, and that account is not closed.
func (r *Router) answerRepeats(ctx context.Context, openings []*Opening) {
	if len(openings) == 0 {
		return
	}
	var wanted journal.Wanted
	for _, opening := range openings {
		wanted.Accounts = append(wanted.Accounts, opening.asked.ID)
		wanted.Keys = append(wanted.Keys, openingKey(opening.asked.ID))
	}
	// The script's verdicts came only once these accounts were committed.
	found, readErr := r.Engine.DB.Read(ctx, 0, wanted)
	repeats := repeatedOpenings{db: r.Engine.DB, found: found, pastZones: map[string][]string{}}
	for _, opening := range openings {
		err := readErr
		if err == nil {
			err = repeats.answer(ctx, opening)
		}
		if err != nil {
			opening.Verdict = journal.Verdict{Problem: r.Engine.ProblemOf(err)}
		}
	}
}

func openingKey(id string) journal.KeyID {
	return journal.KeyID{Account: id, Key: journal.OpeningKey}
}

// repeatedOpenings holds what SQL has of some accounts that were asked for again.
type repeatedOpenings struct {
	db    *persist.DB
	found journal.Found
	// pastZones keeps the time zones that each parent has had, as they are read.
	pastZones map[string][]string
}

// answer makes an opening a replay, or returns its refusal.
func (o *repeatedOpenings) answer(ctx context.Context, opening *Opening) error {
	id := opening.asked.ID
	exists := func(reason string) error {
		return ledger.Refuse(ledger.AccountExists, "account %q exists, and %s", id, reason).On(id)
	}
	entry, state := o.found.Keys[openingKey(id)], o.found.Accounts[id]
	if entry == nil || state == nil || entry.Fingerprint == journal.Lost {
		return exists("the request that created it is no longer known")
	}
	if !opening.Replayed {
		original, err := o.underOtherDefaults(ctx, opening, entry.Request())
		if err != nil {
			return err
		}
		if original == nil {
			return exists("was created by another request")
		}
		opening.Request = *original
		opening.Verdict = journal.Verdict{Entry: entry, Replayed: true}
	}
	terms, err := state.Terms()
	if err == nil && terms.Status == ledger.Closed {
		return ledger.Refuse(ledger.AccountClosed, "account %q is closed, and its id cannot be used again", id).On(id)
	}
	return err
}

// underOtherDefaults returns the request with the defaults that give it a stored fingerprint,
// or nil if none do. They may be an earlier release's, or a zone that the parent has left since.
func (o *repeatedOpenings) underOtherDefaults(
	ctx context.Context, opening *Opening, fingerprint string,
) (*ledger.NewAccount, error) {
	earlier := *opening.asked
	earlier.Scale = cmp.Or(earlier.Scale, new(ledger.DefaultScale))
	if journal.Base36(journal.EarlierOpeningFingerprint(openingTerms(&earlier))) == fingerprint {
		return &earlier, nil
	}

	parent := opening.asked.Parent
	if parent == "" || opening.asked.Timezone != "" {
		return nil, nil
	}
	if _, read := o.pastZones[parent]; !read {
		zones, err := pastZones(ctx, o.db, parent)
		if err != nil {
			return nil, err
		}
		o.pastZones[parent] = zones
	}
	for _, zone := range o.pastZones[parent] {
		inherited := opening.Request
		inherited.Timezone = zone
		if journal.Base36(journal.OpeningFingerprint(openingTerms(&inherited))) == fingerprint {
			return &inherited, nil
		}
	}
	return nil, nil
}
