package reconcile

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// maxVersionsShown bounds the uses of a key that one finding lists.
const maxVersionsShown = 10

// checkKeys wants the index to name each key's run, and no other use of the key.
func (a *audit) checkKeys(ctx context.Context, keys []persist.Candidate) error {
	ids := make([]journal.KeyID, len(keys))
	lastUse := make(map[journal.KeyID]int, len(keys))
	for i := range keys {
		ids[i] = keys[i].KeyID
		lastUse[keys[i].KeyID] = i
	}
	candidates, err := a.DB.Candidates(ctx, ids)
	if err != nil {
		return err
	}
	candidateCounts := make([]int, len(keys))
	indexed := make([]bool, len(keys))
	for _, candidate := range candidates {
		i := lastUse[candidate.KeyID]
		candidateCounts[i]++
		if candidate.Place == keys[i].Place {
			indexed[i] = true
		}
	}
	for i, key := range keys {
		switch {
		case lastUse[key.KeyID] != i:
			// The key stands twice in this page, and is judged at its last use.
		case !indexed[i]:
			a.find(UnindexedKey, key.Account, key.Version,
				"the table keys does not lead to key %q, so it could apply again", key.Key)
		case candidateCounts[i] > 1:
			if err := a.checkUsedOnce(ctx, key.KeyID); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFormat1Keys finds the keys that format 1 let through twice.
func (a *audit) checkFormat1Keys(ctx context.Context) error {
	var from journal.KeyID
	for {
		keys, err := readFormat1Keys(ctx, a.DB, from)
		if err != nil {
			return err
		}
		for i := 1; i < len(keys); i++ {
			if keys[i] != keys[i-1] {
				continue
			}
			if err := a.checkUsedOnce(ctx, keys[i]); err != nil {
				return err
			}
		}
		if len(keys) < entriesPerPage {
			return nil
		}
		// The last key is read again, in case its uses straddle two pages. If it is already known to
		// be used twice, the next page starts just after it, since its uses could fill a page.
		from = keys[len(keys)-1]
		if from == keys[len(keys)-2] {
			from.Account += "!"
		}
	}
}

// checkUsedOnce reads the runs that the index names for a key, and reports it if it has applied twice.
func (a *audit) checkUsedOnce(ctx context.Context, id journal.KeyID) error {
	if a.duplicates[id] {
		return nil
	}
	candidates, err := a.DB.Candidates(ctx, []journal.KeyID{id})
	if err != nil {
		return err
	}
	uses, err := a.DB.Uses(ctx, candidates)
	if err != nil {
		return err
	}
	var versions []int64
	for _, use := range uses {
		versions = append(versions, use.Version)
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	if len(versions) < 2 {
		return nil
	}
	if len(a.duplicates) < maxListed {
		a.duplicates[id] = true
	}
	a.find(DuplicateKey, id.Account, versions[1], "key %q was used at versions %v; the first is the one that counts",
		id.Key, versions[:min(len(versions), maxVersionsShown)])
	return nil
}
