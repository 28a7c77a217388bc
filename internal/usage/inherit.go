package usage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A capture, a refund or a lapse takes each name that its metadata lacks from the operation that its ref
// names. Here such an entry is called an heir, and that operation its original. Under a grouping by the
// metadata of grants, each grant's part of an entry is in the same way an heir of the grant's credit.

func inheritsMetadata(kind ledger.Type) bool {
	switch kind {
	case ledger.Capture, ledger.Renewal, ledger.Expiry, ledger.Release,
		ledger.Refund, ledger.Reversal, ledger.Return, ledger.Revocation, ledger.Lapse, ledger.Activation:
		return true
	default:
		return false
	}
}

// cloneID copies an id out of its run's text, so that it does not keep the run in memory.
func cloneID(id journal.KeyID) journal.KeyID {
	return journal.KeyID{Account: strings.Clone(id.Account), Key: strings.Clone(id.Key)}
}

// original is what an operation passes on to its heirs.
type original struct {
	metadata string
	// retired says that an entry which had some of the metadata has been retired.
	retired bool
}

const (
	// maxOriginalsBytes bounds the memory of originals, in which each takes originalBytes beside its texts.
	maxOriginalsBytes = 8 << 20
	originalBytes     = 100
)

// originals remembers those that were last met or looked up, so that few heirs need a look-up.
type originals struct {
	known map[journal.KeyID]original
	bytes int
}

func newOriginals() *originals { return &originals{known: map[journal.KeyID]original{}} }

func (o *originals) makeRoom() {
	if o.bytes > maxOriginalsBytes {
		clear(o.known)
		o.bytes = 0
	}
}

func (o *originals) put(id journal.KeyID, found original) {
	found.metadata = strings.Clone(found.metadata)
	o.known[cloneID(id)] = found
	o.bytes += originalBytes + len(id.Account) + len(id.Key) + len(found.metadata)
}

// note remembers a hold or a credit that a sweep has met.
func (o *originals) note(id journal.KeyID, metadata string) {
	o.makeRoom()
	o.put(id, original{metadata: metadata})
}

// load makes the originals of some heirs known.
func (o *originals) load(ctx context.Context, db *persist.DB, heirs []heir) error {
	o.makeRoom()
	missing := map[journal.KeyID]bool{}
	for i := range heirs {
		for _, id := range heirs[i].from {
			if _, isKnown := o.known[id]; !isKnown && id.Key != "" {
				missing[id] = true
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	found, err := findOriginals(ctx, db, slices.Collect(maps.Keys(missing)))
	for id := range missing {
		o.put(id, found[id])
	}
	return err
}

// inherit gives an item one of its groups from an original, or notes that it must wait for that.
func (t *tally) inherit(it *heir, place int, id journal.KeyID) {
	it.groups[place] = ""
	it.from[place] = journal.KeyID{}
	// The grants of an allowance have no metadata.
	if id.Key == "" || strings.HasPrefix(id.Key, "§") {
		return
	}
	found, isKnown := t.originals.known[id]
	if !isKnown {
		it.from[place] = id
		return
	}
	t.inheritedFromRetired = t.inheritedFromRetired || found.retired
	it.groups[place], _ = t.valueIn(found.metadata, t.groupings[place].name)
}

// addOrKeep counts an item at once if its groups are known. Others wait for addHeirs.
func (t *tally) addOrKeep(it *heir) {
	if it.from[0].Key == "" && it.from[1].Key == "" {
		t.add(&it.item)
		return
	}
	kept := *it
	kept.rowID = it.detached()
	for place, id := range it.from {
		kept.from[place] = cloneID(id)
	}
	t.heirs = append(t.heirs, kept)
}

// addHeirs looks up the originals of the heirs that wait, and counts those.
func (t *tally) addHeirs(ctx context.Context, db *persist.DB) error {
	for heirs := range slices.Chunk(t.heirs, ledger.MaxPage) {
		if err := t.originals.load(ctx, db, heirs); err != nil {
			return err
		}
		for i := range heirs {
			for place, id := range heirs[i].from {
				if id.Key != "" {
					t.inherit(&heirs[i], place, id)
				}
			}
			t.add(&heirs[i].item)
		}
	}
	t.heirs = t.heirs[:0]
	return nil
}

// findOriginals returns what some operations pass on. A capture or a renewal passes on what it has inherited too.
func findOriginals(ctx context.Context, db *persist.DB, ids []journal.KeyID) (map[journal.KeyID]original, error) {
	entries, err := db.Named(ctx, ids)
	if err != nil {
		return nil, err
	}
	found := make(map[journal.KeyID]original, len(ids))
	holdOf := map[journal.KeyID]journal.KeyID{}
	var retired []journal.KeyID
	for id, entry := range entries {
		found[id] = original{metadata: entry.Metadata, retired: entry.Retired}
		switch {
		case entry.Retired && entry.Metadata == "":
			retired = append(retired, id)
		case entry.Type == ledger.Capture || entry.Type == ledger.Renewal:
			holdOf[id] = journal.KeyID{Account: entry.Account, Key: entry.Ref}
		}
	}

	if err := readRetiredMetadata(ctx, db, retired, found); err != nil {
		return nil, err
	}
	if len(holdOf) == 0 {
		return found, nil
	}
	holds, err := findOriginals(ctx, db, slices.Collect(maps.Values(holdOf)))
	if err != nil {
		return nil, err
	}
	for id, holdID := range holdOf {
		hold := holds[holdID]
		merged, err := mergeMetadata(hold.metadata, found[id].metadata)
		if err != nil {
			return nil, err
		}
		found[id] = original{metadata: merged, retired: hold.retired}
	}
	return found, nil
}

// mergeMetadata returns the JSON object that has the names of two. The values of the second win.
func mergeMetadata(inherited, own string) (string, error) {
	if inherited == "" || own == "" {
		return inherited + own, nil
	}
	merged := maps.Collect(journal.Members(inherited))
	maps.Insert(merged, journal.Members(own))
	text, err := json.Marshal(merged, json.Deterministic(true))
	return string(text), err
}
