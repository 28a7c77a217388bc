package reconcile

import (
	"context"
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// comparisons is how often a difference between the stores must be seen to count.
// They are not read at one moment, and a rebuild may come in between.
const comparisons = 3

// checkRedis wants each account in Redis to be the one in SQL plus the journal.
func (a *audit) checkRedis(ctx context.Context, accounts []accountRow) error {
	if a.Redis.Embedded() {
		return nil
	}
	byPartition := map[int][]string{}
	for i := range accounts {
		partition := ledger.PartitionOf(accounts[i].ID, len(a.partitions))
		byPartition[partition] = append(byPartition[partition], accounts[i].ID)
	}
	for partition, ids := range byPartition {
		differing, err := a.compareRepeatedly(ctx, partition, ids)
		if err != nil {
			return err
		}
		for _, state := range differing {
			a.find(RedisDiffers, state.ID, state.Version,
				"Redis has balance %d and held %d at version %d, which the database and the journal do not lead to",
				state.Balance, state.Held, state.Version)
		}
	}
	return nil
}

// compareRepeatedly returns Redis's copy of each account that differs every time.
func (a *audit) compareRepeatedly(ctx context.Context, partition int, ids []string) ([]*journal.State, error) {
	var differing []*journal.State
	for range comparisons {
		var err error
		differing, err = a.compare(ctx, partition, ids)
		if err != nil || len(differing) == 0 {
			return nil, err
		}
		ids = nil
		for _, state := range differing {
			ids = append(ids, state.ID)
		}
	}
	return differing, nil
}

// An accountAhead is one whose copy in Redis is newer than that in SQL.
type accountAhead struct {
	stored, cached *journal.State
	// first and last are the ends of the latest unbroken stretch of its entries in the journal, up to
	// the cached version.
	first, last *journal.Entry
}

// compare returns Redis's copy of each account that differs.
func (a *audit) compare(ctx context.Context, partition int, ids []string) (differing []*journal.State, err error) {
	wanted := journal.Wanted{Accounts: ids}
	found, err := a.DB.Read(ctx, partition, wanted)
	if err != nil {
		return nil, err
	}
	rows, err := a.partitions[partition].Read(ctx, &found.Cursor, wanted, true)
	if err != nil {
		return nil, fmt.Errorf("cannot read partition %d in Redis: %w", partition, err)
	}
	ahead := map[string]*accountAhead{}
	for i, cached := range rows.Accounts {
		switch stored := found.Accounts[ids[i]]; {
		case cached == nil || stored == nil:
		case cached.Version > stored.Version:
			ahead[cached.ID] = &accountAhead{stored: stored, cached: cached}
		case !sameAccount(cached, stored):
			differing = append(differing, cached)
		}
	}
	if err := a.readJournal(ctx, partition, &found.Cursor, ahead); err != nil {
		return nil, err
	}
	for _, account := range ahead {
		follows, err := a.followsFromSQL(ctx, account)
		if err != nil {
			return nil, err
		}
		if !follows {
			differing = append(differing, account.cached)
		}
	}
	return differing, nil
}

func sameAccount(x, y *journal.State) bool {
	return x.Version == y.Version && x.Balance == y.Balance && x.Held == y.Held && x.Settings == y.Settings
}

// readJournal gives the accounts that are ahead their entries after a cursor.
func (a *audit) readJournal(
	ctx context.Context, partition int, cursor *journal.Cursor, ahead map[string]*accountAhead,
) error {
	if len(ahead) == 0 {
		return nil
	}
	head, err := a.partitions[partition].Inspect(ctx, cursor)
	if err != nil {
		return err
	}
	for after := cursor.Sequence; after < head.Sequence; {
		records, err := a.partitions[partition].Records(ctx, after, journalPageBytes)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if record.Fault != nil {
				// What lies behind it cannot be judged, and checkJournal has reported it.
				clear(ahead)
				return nil //nolint:nilerr // The fault is a finding, and not a failure of the audit.
			}
			for i := range record.Entries {
				if account := ahead[record.Entries[i].Account]; account != nil {
					account.extend(&record.Entries[i])
				}
			}
			after = record.Sequence
		}
	}
	return nil
}

// extend adds an entry to the stretch. It starts again after a break, since records may be trimmed during the read.
func (s *accountAhead) extend(e *journal.Entry) {
	if e.Version <= s.stored.Version || e.Version > s.cached.Version {
		return
	}
	if s.last == nil || e.Version != s.last.Version+1 || e.Balance != s.last.Balance+e.Delta {
		s.first = e
	}
	s.last = e
}

// followsFromSQL reports whether SQL, and then the stretch of the journal, lead to Redis's copy.
// What the journal no longer has must be in SQL by now.
func (a *audit) followsFromSQL(ctx context.Context, s *accountAhead) (bool, error) {
	// SQL must have this balance just before this place.
	next := persist.Place{At: s.cached.At, Version: s.cached.Version + 1}
	balance := s.cached.Balance
	if s.last != nil && s.last.Version == s.cached.Version {
		if s.last.Balance != s.cached.Balance || s.last.Held != s.cached.Held {
			return false, nil
		}
		next = persist.PlaceOf(s.first)
		balance = s.first.Balance - s.first.Delta
	}
	if next.Version-1 == s.stored.Version {
		return balance == s.stored.Balance, nil
	}
	entries, err := a.DB.Entries(ctx, s.cached.ID, persist.Start, next, true, 1)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	return entries[0].Version == next.Version-1 && entries[0].Balance == balance, nil
}
