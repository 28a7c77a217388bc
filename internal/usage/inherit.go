package usage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A capture, a refund or a lapse that has no metadata counts under that of the operation which
// its ref names. Here such an entry is called an heir, and that operation its original.

func inheritsMetadata(kind ledger.Type, ownMetadata string) bool {
	switch kind {
	case ledger.Capture, ledger.Renewal, ledger.Expiry, ledger.Release,
		ledger.Refund, ledger.Return, ledger.Revocation, ledger.Lapse:
		return ownMetadata == ""
	default:
		return false
	}
}

// cloneID copies an id out of its run's text, so that it does not keep the run in memory.
func cloneID(id journal.KeyID) journal.KeyID {
	return journal.KeyID{Account: strings.Clone(id.Account), Key: strings.Clone(id.Key)}
}

// maxHoldGroups bounds the memory of tally.holdGroups.
const maxHoldGroups = 20_000

func (t *tally) noteHold(id journal.KeyID, metadata string) {
	if len(t.holdGroups) >= maxHoldGroups {
		clear(t.holdGroups)
	}
	t.holdGroups[cloneID(id)] = strings.Clone(t.groupOf(metadata))
}

// addHeir counts an heir at once if its original is a recent hold. Others wait for addHeirs.
func (t *tally) addHeir(it item, original journal.KeyID) error {
	if group, ok := t.holdGroups[original]; ok {
		it.group = group
		return t.add(it)
	}
	t.heirs[cloneID(original)] = append(t.heirs[original], it)
	return nil
}

// addHeirs looks up the originals of the heirs that wait, and counts those.
func (t *tally) addHeirs(ctx context.Context, db *persist.DB) error {
	for ids := range slices.Chunk(slices.Collect(maps.Keys(t.heirs)), ledger.MaxPage) {
		originals, err := findOriginals(ctx, db, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			t.inheritedFromRetired = t.inheritedFromRetired || originals[id].retired
			group := t.groupOf(originals[id].metadata)
			for _, it := range t.heirs[id] {
				it.group = group
				if err := t.add(it); err != nil {
					return err
				}
			}
		}
	}
	clear(t.heirs)
	return nil
}

// original is what an operation passes on to its heirs.
type original struct {
	metadata string
	// retired says that the entry which had the metadata has been retired.
	retired bool
}

// findOriginals returns what some operations pass on. A capture or a renewal that has no
// metadata passes on that of its hold.
func findOriginals(ctx context.Context, db *persist.DB, ids []journal.KeyID) (map[journal.KeyID]original, error) {
	entries, err := db.Named(ctx, ids)
	if err != nil {
		return nil, err
	}
	originals := make(map[journal.KeyID]original, len(ids))
	holdOf := map[journal.KeyID]journal.KeyID{}
	var retired []journal.KeyID
	for id, entry := range entries {
		originals[id] = original{metadata: entry.Metadata, retired: entry.Retired}
		switch {
		case entry.Metadata != "":
		case entry.Retired:
			retired = append(retired, id)
		case entry.Type == ledger.Capture || entry.Type == ledger.Renewal:
			holdOf[id] = journal.KeyID{Account: entry.Account, Key: entry.Ref}
		}
	}

	if err := readRetiredMetadata(ctx, db, retired, originals); err != nil {
		return nil, err
	}
	if len(holdOf) == 0 {
		return originals, nil
	}
	holds, err := findOriginals(ctx, db, slices.Collect(maps.Values(holdOf)))
	for id, hold := range holdOf {
		originals[id] = holds[hold]
	}
	return originals, err
}
