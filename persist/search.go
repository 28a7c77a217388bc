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

// A key is found in two steps. The index gives candidates, which name runs that may
// have it, and only then are those runs read. A new key has no candidate, as a rule.

// Candidate names a run, by its last entry, that the index has for a key.
type Candidate struct {
	journal.KeyID
	Place
	// fingerprint is set for a key of format 1, whose run does not have it.
	fingerprint string
}

// keySearch gathers the candidates of some keys.
type keySearch struct {
	keys       []journal.KeyID
	buckets    []journal.Buckets
	candidates []Candidate

	// These have the places of the keys in each own bucket, and of those with each short hash.
	// Each is made only once the index has given a row of its kind.
	byOwnBucket map[int64][]int
	byShortHash map[uint32][]int
	// sieve notes the low bits of the keys' short hashes. It spares the map most of a row's thousand.
	sieve []bool
}

const sieveSize = 1 << 13

// Candidates returns what the index has for some keys.
func (db *DB) Candidates(ctx context.Context, keys []journal.KeyID) ([]Candidate, error) {
	search := keySearch{keys: keys}
	err := db.Probe(ctx, db.searchQueries(&search)...)
	return search.candidates, err
}

func (db *DB) searchQueries(s *keySearch) []Query {
	if len(s.keys) == 0 {
		return nil
	}
	// A key that carries its time is seldom in its own bucket.
	var usual, rare []int64
	s.buckets = make([]journal.Buckets, len(s.keys))
	for i, id := range s.keys {
		buckets := id.Buckets()
		s.buckets[i] = buckets
		if buckets.Shared == 0 {
			usual = append(usual, buckets.Own)
			continue
		}
		rare = append(rare, buckets.Own)
		if i == 0 || buckets.Shared != s.buckets[i-1].Shared {
			usual = append(usual, buckets.Shared)
		}
	}
	slices.Sort(usual)
	query := db.dialect.keyRows(slices.Compact(usual), rare)
	query.Scan = s.scanKeyRow
	if !db.oldKeys {
		return []Query{query}
	}
	sql, args := db.dialect.oldKeys(s.keys)
	return []Query{query, {SQL: sql, Args: args, Scan: s.scanOldKey}}
}

// bounds returns the least and the greatest of some values, or zeros.
func bounds[T cmp.Ordered](all []T) (least, greatest T) {
	if len(all) == 0 {
		return least, greatest
	}
	return slices.Min(all), slices.Max(all)
}

// keyRowColumns are what a dialect's query of the table keys selects.
const keyRowColumns = "t.stem, t.at, t.version, t.marks"

func (s *keySearch) scanKeyRow(r Row) error {
	var row keyRow
	if err := r.Scan(&row.bucket, (*Moment)(&row.run.At), &row.run.Version, &row.shortHashes); err != nil {
		return err
	}
	// Only a key's own bucket is negative.
	if row.bucket < 0 {
		s.takeOwnRow(&row)
	} else {
		s.takeSharedRow(&row)
	}
	return nil
}

func (s *keySearch) takeOwnRow(row *keyRow) {
	if s.byOwnBucket == nil {
		s.byOwnBucket = make(map[int64][]int, len(s.keys))
		for place, buckets := range s.buckets {
			s.byOwnBucket[buckets.Own] = append(s.byOwnBucket[buckets.Own], place)
		}
	}
	for _, place := range s.byOwnBucket[row.bucket] {
		s.candidates = append(s.candidates, Candidate{KeyID: s.keys[place], Place: row.run})
	}
}

func (s *keySearch) takeSharedRow(row *keyRow) {
	if s.sieve == nil {
		s.indexShortHashes()
	}
	for rest := row.shortHashes; len(rest) >= journal.ShortHashSize; rest = rest[journal.ShortHashSize:] {
		shortHash := journal.FirstShortHash(rest)
		if !s.sieve[shortHash%sieveSize] {
			continue
		}
		for _, place := range s.byShortHash[shortHash] {
			if s.buckets[place].Shared == row.bucket {
				s.candidates = append(s.candidates, Candidate{KeyID: s.keys[place], Place: row.run})
			}
		}
	}
}

func (s *keySearch) indexShortHashes() {
	s.byShortHash = make(map[uint32][]int, len(s.keys))
	s.sieve = make([]bool, sieveSize)
	for place, buckets := range s.buckets {
		if buckets.Shared != 0 {
			s.byShortHash[buckets.ShortHash] = append(s.byShortHash[buckets.ShortHash], place)
			s.sieve[buckets.ShortHash%sieveSize] = true
		}
	}
}

func (s *keySearch) scanOldKey(r Row) error {
	var row legacy.KeyRow
	var at int64
	err := r.Scan(row.Fields((*Moment)(&at))...)
	place := Place{At: at, Version: row.Version}
	s.candidates = append(s.candidates, Candidate{KeyID: row.KeyID, Place: place, fingerprint: row.Fingerprint()})
	return err
}

// firstUses returns the entry that each key stands for. If one was ever used twice, the first use counts.
func (db *DB) firstUses(
	ctx context.Context,
	aside bool,
	candidates []Candidate,
) (map[journal.KeyID]*journal.Entry, error) {
	uses, err := db.follow(ctx, aside, candidates)
	first := make(map[journal.KeyID]*journal.Entry, len(uses))
	for _, use := range uses {
		if earlier := first[use.ID()]; earlier == nil || use.Version < earlier.Version {
			first[use.ID()] = use
		}
	}
	return first, err
}

// Uses returns the entries that candidates stand for.
func (db *DB) Uses(ctx context.Context, candidates []Candidate) ([]*journal.Entry, error) {
	return db.follow(ctx, true, candidates)
}

type runID struct {
	account string
	Place
}

func (db *DB) follow(ctx context.Context, aside bool, candidates []Candidate) (uses []*journal.Entry, err error) {
	unread := map[runID][]Candidate{}
	for _, candidate := range candidates {
		if candidate.fingerprint == journal.Voided {
			uses = append(uses, candidate.entry(ledger.Void))
			continue
		}
		id := runID{candidate.Account, candidate.Place}
		unread[id] = append(unread[id], candidate)
	}
	err = db.dialect.lookUp(ctx, aside, db.runsQuery(slices.Collect(maps.Keys(unread)), func(run *journal.Run) {
		id := runID{run.Account, PlaceOf(&run.Entry)}
		uses = append(uses, usesIn(run, unread[id])...)
		delete(unread, id)
	}))
	if err != nil || len(unread) == 0 {
		return uses, err
	}
	// A candidate to no run is another account's, unless the run's month is gone.
	isDropped, err := db.droppedTimes(ctx)
	if err != nil {
		return nil, err
	}
	var gone []Candidate
	for _, candidates := range unread {
		for _, candidate := range candidates {
			if candidate.fingerprint != "" || isDropped(candidate.At) {
				gone = append(gone, candidate)
			}
		}
	}
	retired, err := db.followRetired(ctx, aside, gone)
	return append(uses, retired...), err
}

func (db *DB) runsQuery(ids []runID, visit func(*journal.Run)) Query {
	return Query{
		"SELECT " + RunColumns + db.Each(
			"runs",
			"t.account = w.value->>0 AND t.at = "+db.TimeIn(
				"w.value->>1",
			)+" AND t.version = CAST(w.value->>2 AS bigint)",
		),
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

func usesIn(run *journal.Run, candidates []Candidate) (uses []*journal.Entry) {
	var keys []string
	for _, candidate := range candidates {
		if candidate.fingerprint == "" {
			keys = append(keys, candidate.Key)
			continue
		}
		// A row of format 1 has the key that it shows.
		use := run.Entry
		use.Key = candidate.Key
		use.Fingerprint = candidate.fingerprint
		if run.Key != candidate.Key {
			use.ShownKey = run.Key
		}
		uses = append(uses, &use)
	}
	named, err := run.Named(keys)
	for i := 0; err != nil && i < len(candidates); i++ {
		// The keys of a damaged run must not apply again, nor fail those of other accounts.
		named = append(named, candidates[i].retired())
	}
	return append(uses, named...)
}

func (c *Candidate) entry(kind ledger.Type) *journal.Entry {
	return &journal.Entry{
		Account:     c.Account,
		Key:         c.Key,
		Fingerprint: c.fingerprint,
		Type:        kind,
		Version:     c.Version,
		At:          c.At,
	}
}

// retired stands for an entry of which only the index is left.
func (c *Candidate) retired() *journal.Entry {
	entry := c.entry("")
	entry.Retired = true
	entry.Fingerprint = cmp.Or(entry.Fingerprint, journal.Lost)
	return entry
}
