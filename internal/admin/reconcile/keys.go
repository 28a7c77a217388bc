package reconcile

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// checkKeys wants the index to lead from each key to its run, and to no other use of it.
func (a *audit) checkKeys(ctx context.Context, keys []persist.Lead) error {
	ids, places := make([]journal.KeyID, len(keys)), make(map[journal.KeyID]int, len(keys))
	for i := range keys {
		ids[i], places[keys[i].KeyID] = keys[i].KeyID, i
	}
	leads, err := a.DB.Leads(ctx, ids)
	if err != nil {
		return err
	}
	counts, indexed := make([]int, len(keys)), make([]bool, len(keys))
	for _, lead := range leads {
		i := places[lead.KeyID]
		counts[i], indexed[i] = counts[i]+1, indexed[i] || lead.Place == keys[i].Place
	}
	for i, key := range keys {
		switch {
		case places[key.KeyID] != i:
			// The key stands twice in this page, and is judged at its last place.
		case !indexed[i]:
			a.find(UnindexedKey, key.Account, key.Version, "the table keys does not lead to key %q, so it could apply again", key.Key)
		case counts[i] > 1:
			if err := a.checkUses(ctx, key.KeyID); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkOldKeys finds the keys that format 1 let through twice.
func (a *audit) checkOldKeys(ctx context.Context) error {
	for from := (journal.KeyID{}); ; {
		keys, err := a.DB.OldKeysFrom(ctx, from, entriesPerPage)
		for i := 1; i < len(keys) && err == nil; i++ {
			if keys[i] == keys[i-1] {
				err = a.checkUses(ctx, keys[i])
			}
		}
		if err != nil || len(keys) < entriesPerPage {
			return err
		}
		// The last key is read again, in case its uses straddle two pages.
		if from = keys[len(keys)-1]; from == keys[len(keys)-2] {
			from.Account += "!"
		}
	}
}

// checkUses reports a key that writes without a look-up let through twice.
func (a *audit) checkUses(ctx context.Context, id journal.KeyID) error {
	if a.duplicates[id] {
		return nil
	}
	leads, err := a.DB.Leads(ctx, []journal.KeyID{id})
	if err != nil {
		return err
	}
	uses, err := a.DB.Uses(ctx, leads)
	var versions []int64
	for _, use := range uses {
		versions = append(versions, use.Version)
	}
	slices.Sort(versions)
	if versions = slices.Compact(versions); len(versions) > 1 {
		if len(a.duplicates) < maxListed {
			a.duplicates[id] = true
		}
		a.find(DuplicateKey, id.Account, versions[1], "key %q was used at versions %v; the first is the one that counts", id.Key, versions[:min(len(versions), 10)])
	}
	return err
}
