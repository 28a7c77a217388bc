package persist

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
	"github.com/hotledger/hotledger/ledger"
)

// A key is found in two steps. The index gives leads, which name runs that may
// have it, and only then are those runs read. A new key has no lead, as a rule.

// Lead names a run, by its last entry, that the index has for a key.
type Lead struct {
	journal.KeyID
	Place
	// fingerprint is set for a key of format 1, whose run does not have it.
	fingerprint string
}

// keySearch gathers the leads of some keys.
type keySearch struct {
	keys  []journal.KeyID
	stems []journal.Stems
	leads []Lead
	// byHash has the last key with each own stem or mark, and earlier the one before it, counted from 1.
	byHash  map[int64]int
	earlier [][2]int
	// sieve notes the low bits of the keys' marks. It spares the map most of a row's thousands.
	sieve []bool
}

// Leads returns what the index has for some keys.
func (db *DB) Leads(ctx context.Context, keys []journal.KeyID) ([]Lead, error) {
	search := keySearch{keys: keys}
	err := db.Probe(ctx, db.searchQueries(&search)...)
	return search.leads, err
}

func (db *DB) searchQueries(s *keySearch) []Query {
	if len(s.keys) == 0 {
		return nil
	}
	var usual, rare []int64
	s.stems = make([]journal.Stems, len(s.keys))
	for i, id := range s.keys {
		stems := id.Stems()
		if s.stems[i] = stems; stems.Shared == 0 {
			usual = append(usual, stems.Own)
			continue
		}
		if rare = append(rare, stems.Own); i == 0 || stems.Shared != s.stems[i-1].Shared {
			usual = append(usual, stems.Shared)
		}
	}
	slices.Sort(usual)
	queries := []Query{db.dialect.stems(slices.Compact(usual), rare)}
	queries[0].Scan = s.scanStem
	if db.oldKeys {
		sql, args := db.dialect.oldKeys(s.keys)
		queries = append(queries, Query{SQL: sql, Args: args, Scan: s.scanOldKey})
	}
	return queries
}

// bounds returns the least and the greatest of some values, or zeros.
func bounds[T cmp.Ordered](all []T) (least, greatest T) {
	if len(all) == 0 {
		return least, greatest
	}
	return slices.Min(all), slices.Max(all)
}

// stemColumns are what a dialect's query of stems selects.
const stemColumns = "t.stem, t.at, t.version, t.marks"

func (s *keySearch) scanStem(r Row) error {
	var stem int64
	var place Place
	var marks []byte
	if err := r.Scan(&stem, (*Moment)(&place.At), &place.Version, &marks); err != nil {
		return err
	}
	if s.byHash == nil {
		s.index()
	}
	if stem < 0 {
		for n := s.byHash[stem]; n > 0; n = s.earlier[n-1][0] {
			s.leads = append(s.leads, Lead{KeyID: s.keys[n-1], Place: place})
		}
	}
	for ; len(marks) >= journal.MarkSize; marks = marks[journal.MarkSize:] {
		mark := int64(journal.MarkAt(marks))
		if !s.sieve[mark%sieveSize] {
			continue
		}
		for n := s.byHash[mark]; n > 0; n = s.earlier[n-1][1] {
			if s.stems[n-1].Shared == stem {
				s.leads = append(s.leads, Lead{KeyID: s.keys[n-1], Place: place})
			}
		}
	}
	return nil
}

const sieveSize = 1 << 13

// index can put own stems and marks in one map, since only the first are negative.
func (s *keySearch) index() {
	s.byHash, s.earlier = make(map[int64]int, 2*len(s.keys)), make([][2]int, len(s.keys))
	s.sieve = make([]bool, sieveSize)
	for i, stems := range s.stems {
		s.earlier[i][0], s.byHash[stems.Own] = s.byHash[stems.Own], i+1
		if stems.Shared != 0 {
			s.earlier[i][1], s.byHash[int64(stems.Mark)] = s.byHash[int64(stems.Mark)], i+1
			s.sieve[stems.Mark%sieveSize] = true
		}
	}
}

func (s *keySearch) scanOldKey(r Row) error {
	var row legacy.KeyRow
	var at int64
	err := r.Scan(row.Fields((*Moment)(&at))...)
	place := Place{At: at, Version: row.Version}
	s.leads = append(s.leads, Lead{KeyID: row.KeyID, Place: place, fingerprint: row.Fingerprint()})
	return err
}

// firstUses returns the entry that each key stands for. If one was ever used twice, the first use counts.
func (db *DB) firstUses(ctx context.Context, aside bool, leads []Lead) (map[journal.KeyID]*journal.Entry, error) {
	uses, err := db.follow(ctx, aside, leads)
	first := make(map[journal.KeyID]*journal.Entry, len(uses))
	for _, use := range uses {
		if earlier := first[use.ID()]; earlier == nil || use.Version < earlier.Version {
			first[use.ID()] = use
		}
	}
	return first, err
}

// Uses returns the entries that leads stand for.
func (db *DB) Uses(ctx context.Context, leads []Lead) ([]*journal.Entry, error) {
	return db.follow(ctx, true, leads)
}

type runID struct {
	account string
	Place
}

func (db *DB) follow(ctx context.Context, aside bool, leads []Lead) (uses []*journal.Entry, err error) {
	unread := map[runID][]Lead{}
	for _, lead := range leads {
		if id := (runID{lead.Account, lead.Place}); lead.fingerprint == journal.Voided {
			uses = append(uses, lead.entry(ledger.Void))
		} else {
			unread[id] = append(unread[id], lead)
		}
	}
	err = db.dialect.lookUp(ctx, aside, db.runsQuery(slices.Collect(maps.Keys(unread)), func(run *journal.Run) {
		id := runID{run.Account, PlaceOf(&run.Entry)}
		uses = append(uses, usesIn(run, unread[id])...)
		delete(unread, id)
	}))
	if err != nil || len(unread) == 0 {
		return uses, err
	}
	// A lead to no run is another account's, unless the run's month is gone.
	isDropped, err := db.droppedTimes(ctx)
	if err != nil {
		return nil, err
	}
	var gone []Lead
	for _, leads := range unread {
		for _, lead := range leads {
			if lead.fingerprint != "" || isDropped(lead.At) {
				gone = append(gone, lead)
			}
		}
	}
	retired, err := db.followRetired(ctx, aside, gone)
	return append(uses, retired...), err
}

func (db *DB) runsQuery(ids []runID, visit func(*journal.Run)) Query {
	return Query{
		"SELECT " + RunColumns + db.Each("runs",
			"t.account = w.value->>0 AND t.at = "+db.TimeIn("w.value->>1")+" AND t.version = CAST(w.value->>2 AS bigint)"),
		Tuples(ids, func(id runID) []any { return []any{id.account, TimeText(time.UnixMilli(id.At)), id.Version} }),
		func(r Row) error {
			var run journal.Run
			err := ScanRun(r, &run)
			if err == nil {
				visit(&run)
			}
			return err
		},
	}
}

func usesIn(run *journal.Run, leads []Lead) (uses []*journal.Entry) {
	var keys []string
	for _, lead := range leads {
		if lead.fingerprint == "" {
			keys = append(keys, lead.Key)
			continue
		}
		// A row of format 1 has the key that it shows.
		use := run.Entry
		if use.Key, use.Fingerprint = lead.Key, lead.fingerprint; run.Key != lead.Key {
			use.ShownKey = run.Key
		}
		uses = append(uses, &use)
	}
	named, err := run.Named(keys)
	for i := 0; err != nil && i < len(leads); i++ {
		// The keys of a damaged run must not apply again, nor fail those of other accounts.
		named = append(named, leads[i].retired())
	}
	return append(uses, named...)
}

func (l *Lead) entry(kind ledger.Type) *journal.Entry {
	return &journal.Entry{Account: l.Account, Key: l.Key, Fingerprint: l.fingerprint, Type: kind, Version: l.Version, At: l.At}
}

// retired stands for an entry of which only the index is left.
func (l *Lead) retired() *journal.Entry {
	entry := l.entry("")
	if entry.Retired = true; entry.Fingerprint == "" {
		entry.Fingerprint = journal.Lost
	}
	return entry
}
