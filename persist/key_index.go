package persist

import (
	"maps"
	"sync"

	"github.com/hotledger/hotledger/internal/journal"
)

// This file makes the rows of the table keys, which lead from a key to its run; see journal/buckets.go.

const (
	// nearTime is how far a key's time may be from its entry's for it to share a bucket, in milliseconds.
	nearTime = 5 * 60 * 1000
	// maxRecordsPerTick bounds the rows that one instance puts in a shared bucket, all of
	// which a look-up reads. A caller whose clock is stuck then gets a row for each key.
	maxRecordsPerTick = 64
	// maxShortHashes keeps a row within a page.
	maxShortHashes = 1000
)

// keyRow is a row of the table keys. Only one in a shared bucket has short hashes.
type keyRow struct {
	bucket      int64
	run         Place
	shortHashes []byte
}

// ticks counts the records that have used the shared buckets of each recent time.
type ticks struct {
	mu      sync.Mutex
	records map[tick]int
	sweptAt int64
}

type tick struct {
	partition int
	time      int64
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// admit counts a record, which was written at a time, and reports whether it may use a tick's shared buckets.
func (t *ticks) admit(of tick, at int64) bool {
	if distance(of.time, at) > nearTime {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.records == nil {
		t.records = map[tick]int{}
	}
	if distance(t.sweptAt, at) > nearTime/5 {
		t.sweptAt = at
		maps.DeleteFunc(t.records, func(old tick, _ int) bool { return old.time < at-nearTime })
	}
	t.records[of]++
	return t.records[of] <= maxRecordsPerTick
}

// indexer adds to a batch the rows that find the keys of one record.
type indexer struct {
	batch *batch
	// at is the record's time, and admitted has the answer of ticks for each time that its keys carry.
	at       int64
	admitted map[int64]bool
}

func (x *indexer) addRun(run Place, entries []*journal.Entry) {
	firstRow := len(x.batch.keys)
	for _, e := range entries {
		if !e.Named() {
			continue
		}
		buckets := e.ID().Buckets()
		row := x.rowWithRoom(firstRow, buckets.Shared)
		switch {
		case row != nil:
			row.shortHashes = buckets.AppendShortHash(row.shortHashes)
		case buckets.Shared != 0 && x.admits(buckets.Time()):
			x.batch.keys = append(x.batch.keys, keyRow{buckets.Shared, run, buckets.AppendShortHash(nil)})
		default:
			x.batch.keys = append(x.batch.keys, keyRow{bucket: buckets.Own, run: run})
		}
	}
}

// rowWithRoom returns a row in a shared bucket that can take another key, or nil. The rows of the present
// run start at first. Keys come roughly in the order of their times, so only the last few are worth a look.
func (x *indexer) rowWithRoom(first int, bucket int64) *keyRow {
	const lastFew = 32
	rows := x.batch.keys
	for i := len(rows) - 1; bucket != 0 && i >= max(first, len(rows)-lastFew); i-- {
		if rows[i].bucket == bucket && len(rows[i].shortHashes) < maxShortHashes*journal.ShortHashSize {
			return &rows[i]
		}
	}
	return nil
}

func (x *indexer) admits(time int64) bool {
	admitted, asked := x.admitted[time]
	if !asked {
		admitted = x.batch.ticks.admit(tick{x.batch.partition, time}, x.at)
		x.admitted[time] = admitted
	}
	return admitted
}
