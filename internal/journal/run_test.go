package journal

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

// anyRun draws consecutive entries. Each column is the same in all of them about half the time.
func anyRun(random *rand.Rand) []*Entry {
	last := Entry{
		Account:    "a",
		At:         5000,
		Version:    random.Int64N(9),
		Balance:    100,
		TotalInLow: lowWordLimit - 1 - random.Int64N(40),
	}
	spread := [...]int64{1 + random.Int64N(2)*9, 1 + random.Int64N(2)*2, 1 + random.Int64N(2)*2, 1 + random.Int64N(2)}
	entries := make([]*Entry, 1+random.IntN(7))
	for i := range entries {
		e := Entry{
			Account:     last.Account,
			At:          last.At,
			Version:     last.Version + 1,
			Key:         fmt.Sprint(`k"\`, i),
			TotalInLow:  last.TotalInLow,
			TotalInHigh: last.TotalInHigh,
		}
		e.Delta, e.Held = 3*random.Int64N(spread[0])-6, random.Int64N(spread[1])
		e.Amount, e.Balance = max(e.Delta, -e.Delta)+random.Int64N(spread[3]), last.Balance+e.Delta
		e.TotalInLow += max(0, e.Delta)
		if e.TotalInLow >= lowWordLimit {
			e.TotalInLow, e.TotalInHigh = e.TotalInLow-lowWordLimit, e.TotalInHigh+1
		}
		kind := random.Int64N(spread[2])
		e.Type, e.Fingerprint = []ledger.Type{ledger.Debit, ledger.Hold, ledger.Refund}[kind], []string{Implied, "3x", Unnamed}[kind]
		e.Details = []Details{{}, {ExpiresAt: 9000, Metadata: `{"a":"é\n"}`}, {Ref: `r"`, Actor: "ann"}}[random.Int64N(spread[2])]
		entries[i], last = &e, e
	}
	return entries
}

func TestARunGivesBackAnyStretchOfItsEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		entries := anyRun(random)
		run := NewRun(entries)
		from := random.IntN(len(entries))
		want := entries[from : from+1+random.IntN(len(entries)-from)]
		got, err := run.Entries(want[0].Version, want[len(want)-1].Version)
		if err != nil || !slices.EqualFunc(got, want, func(got Entry, want *Entry) bool { return got == *want }) {
			t.Fatalf("%+v gave %+v, %v; want from %+v", run, got, err, want[0])
		}
		var parsed Entry
		if err := parsed.Parse(want[0].ID().Field(), want[0].Row()); err != nil || parsed != *want[0] {
			t.Fatalf("the row of %+v gave %+v, %v", want[0], parsed, err)
		}
		named, err := run.Named([]string{want[0].Key})
		if err != nil || want[0].Named() != (len(named) == 1) || len(named) == 1 && *named[0] != *want[0] {
			t.Fatalf("%+v gave %+v, %v for the key of %+v", run, named, err, want[0])
		}
	}
}

func TestADamagedRunIsNotGuessedAt(t *testing.T) {
	for _, run := range []Run{
		{Count: 3, Keys: "a\tb"},
		{Count: 3, Keys: "a\tb\tc", Columns: `{"delta":[1,2]}`},
		{Count: 2, Keys: "a\tb", Columns: `{"delta":[1,"x"]}`},
		{Count: 2, Keys: "a\tb", Columns: `{"colour":[1]}`},
		{Count: 2, Keys: "a\tb", Columns: `{"held":[1,2`},
	} {
		run.Version = 5
		if entries, err := run.Entries(1, 5); !errors.Is(err, ErrDamagedRun) {
			t.Errorf("%+v gave %+v, %v", run, entries, err)
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add("a\tb", `{"delta":[-1,-2],"type":["debit","void"],"ref":["","k"],"metadata":[{},{"a":"b"}]}`)
	f.Add("a", `{"delta":[]}`)
	f.Fuzz(func(t *testing.T, keys, columns string) {
		run := Run{Entry: Entry{Version: 9}, Count: 2, Keys: keys, Columns: columns}
		entries, err := run.Entries(1, 9)
		if (err == nil) != (len(entries) == 2) || err != nil && !errors.Is(err, ErrDamagedRun) {
			t.Fatalf("%d entries, %v", len(entries), err)
		}
		if named, _ := run.Named([]string{"b"}); len(named) > 1 {
			t.Fatalf("one key has %d entries", len(named))
		}
	})
}

// Stored keys depend on these numbers.
func TestBucketsNeverChange(t *testing.T) {
	for key, want := range map[string]Buckets{
		"order-1":                              {Own: -5049735908133182700},
		"01931c4e-7a10-7abc-8def-0123456789ab": {-3703961714081225566, 1815448623936903323, 0x5f59fcc9},
		"bid_01JCE4WYGGABCDEFGHJKMNPQRS":       {-3703961699831914947, 1815448623936903323, 0xba682c2f},
		"01931c4e-7a10-4abc-8def-0123456789ab": {Own: -7330794693807685976},
	} {
		if got := (KeyID{"acme", key}).Buckets(); got != want {
			t.Errorf("%q has %+v, want %+v", key, got, want)
		}
	}
}
