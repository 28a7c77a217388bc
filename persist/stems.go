package persist

import (
	"maps"
	"sync"

	"github.com/hotledger/hotledger/internal/journal"
)

const (
	// nearTime is how far a key's time may be from its entry's for it to share a stem, in milliseconds.
	nearTime = 5 * 60 * 1000
	// maxRecordsPerTick bounds the rows that one instance puts under a shared stem, all of
	// which a look-up reads. A caller whose clock is stuck then gets a row for each key.
	maxRecordsPerTick = 64
	// maxMarks keeps a row within a page.
	maxMarks = 1000
)

// stemRow is a row of the table keys.
type stemRow struct {
	stem  int64
	run   Place
	marks []byte
}

// ticks counts the records that have used the shared stems of each recent time.
type ticks struct {
	mu      sync.Mutex
	records map[tick]int
	sweptAt int64
}

type tick struct {
	partition int
	time      int64
}

// admit counts a record, which was written at a time, and reports whether it is within the bound.
func (t *ticks) admit(of tick, at int64) bool {
	if max(of.time-at, at-of.time) > nearTime {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.records == nil {
		t.records = map[tick]int{}
	}
	if max(t.sweptAt-at, at-t.sweptAt) > nearTime/5 {
		t.sweptAt = at
		maps.DeleteFunc(t.records, func(old tick, _ int) bool { return old.time < at-nearTime })
	}
	t.records[of]++
	return t.records[of] <= maxRecordsPerTick
}

// indexer makes the rows that find the keys of one record.
type indexer struct {
	*batch
	at       int64
	admitted map[int64]bool
	// open has the place in batch.stems of the present run's last row under each shared stem.
	open map[int64]int
}

func (x *indexer) addRun(run Place, entries []*journal.Entry) {
	clear(x.open)
	lastStem, place := int64(0), 0
	for _, e := range entries {
		if !e.Named() {
			continue
		}
		stems := e.ID().Stems()
		if stems.Shared == 0 || stems.Shared != lastStem && !x.shares(stems) {
			x.stems = append(x.stems, stemRow{stem: stems.Own, run: run})
			continue
		}
		known := true
		if stems.Shared != lastStem {
			place, known = x.open[stems.Shared]
		}
		if lastStem = stems.Shared; !known || len(x.stems[place].marks) >= maxMarks*journal.MarkSize {
			place, x.stems = len(x.stems), append(x.stems, stemRow{stem: stems.Shared, run: run})
			x.open[stems.Shared] = place
		}
		x.stems[place].marks = stems.AppendMark(x.stems[place].marks)
	}
}

func (x *indexer) shares(stems journal.Stems) bool {
	admitted, asked := x.admitted[stems.Time()]
	if !asked {
		admitted = x.ticks.admit(tick{x.partition, stems.Time()}, x.at)
		x.admitted[stems.Time()] = admitted
	}
	return admitted
}
