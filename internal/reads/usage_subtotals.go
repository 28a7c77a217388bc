package reads

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A run costs a report as much for one entry as for ten, and the entries of a steady customer come one by one.
// So a job keeps subtotals: the report on a chapter of an account's runs, by quarter hour, under each grouping.
// A report adds up those that fit it, and reads the runs between them. Its result is the same without any.

const (
	// quarter divides the hours of every time zone.
	quarter = int64(15 * time.Minute / time.Millisecond)
	// longRun is the mean number of entries from which runs are quick enough to read.
	longRun = 50
	// maxSums and maxNames bound a chapter's subtotals, since metadata may have a new value or name on every entry.
	maxSums, maxNames = 2500, 16
	// otherNames is the grouping by any name that the chapter's metadata lacks, and noName is one that none can have.
	otherNames, noName = "metadata.", "\x00"
	subtotalsAtOnce    = 32
)

// sum is a row of a subtotal.
type sum struct {
	Start    int64  `json:"t"`
	Group    string `json:"g,omitzero"`
	Count    int64  `json:"n,omitzero"`
	Spent    int64  `json:"s,omitzero"`
	Refunded int64  `json:"r,omitzero"`
	Credited int64  `json:"c,omitzero"`
	Lapsed   int64  `json:"l,omitzero"`
}

// SumNext keeps the subtotals of the chapter of at most so many runs that follows one.
// It returns that chapter, and whether it was a full one that this call stored.
func (r *Reader) SumNext(ctx context.Context, before persist.Chapter, most int) (_ persist.Chapter, more bool, err error) {
	chapter, runs, first, err := r.Engine.DB.NextChapter(ctx, before, most)
	if err != nil || runs == 0 {
		return chapter, false, err
	}
	all := []persist.Subtotal{{Chapter: chapter, GroupBy: "type"}}
	if chapter.Last.Version-first.Version < longRun*int64(runs) {
		tallies, err := tallyChapter(ctx, r.Engine.DB, chapter, first.At)
		if err != nil {
			return chapter, false, err
		}
		all = nil
		for _, t := range tallies {
			all = append(all, persist.Subtotal{Chapter: chapter, GroupBy: t.GroupBy, Sums: t.sums()})
		}
	}
	added, err := r.Engine.DB.AddSubtotals(ctx, all)
	return chapter, added && runs == most, err
}

// tallyChapter reports on a chapter, whose first run has that time, under each grouping.
// It reads the runs once if it is given all their metadata's names, and otherwise twice.
func tallyChapter(ctx context.Context, db *persist.DB, chapter persist.Chapter, firstAt int64, names ...string) (all []*tally, err error) {
	var bounds []int64
	for at := (firstAt - longAgo.Milliseconds()) / quarter * quarter; at <= chapter.Last.At+soon.Milliseconds()+quarter; at += quarter {
		bounds = append(bounds, at)
	}
	begin := func(grouping string) *tally {
		t := newTally(ledger.UsageQuery{Account: chapter.Account, GroupBy: grouping})
		t.bounds, t.visible, t.subtotal = bounds, access.Everything, true
		return t
	}
	others := begin(otherNames)
	others.name, others.names = noName, map[string]bool{}
	all = []*tally{begin("type"), begin("account"), begin("grant"), others}
	for _, name := range names {
		all = append(all, begin(otherNames+name))
	}
	if err = sweep(ctx, db, persist.IDs{First: chapter.Account}, chapter.After, chapter.Last, all...); err != nil {
		return nil, err
	}
	counted := len(all)
	for _, name := range slices.Sorted(maps.Keys(others.names)) {
		if !slices.Contains(names, name) {
			all = append(all, begin(otherNames+name))
		}
	}
	if others.givenUp = others.givenUp || len(others.names) > maxNames; len(all) > counted {
		err = sweep(ctx, db, persist.IDs{First: chapter.Account}, chapter.After, chapter.Last, all[counted:]...)
	}
	return all, err
}

// sums returns a subtotal's text, which is empty if it was given up.
func (t *tally) sums() string {
	if t.givenUp {
		return ""
	}
	sums := make([]sum, 0, len(t.rows))
	for _, row := range t.sorted() {
		sums = append(sums, sum{row.Start.UnixMilli(), row.Group, row.Count, row.Spent, row.Refunded, row.Credited, row.Lapsed})
	}
	// Only text that is not UTF-8 could fail, and then there is no subtotal.
	if text, err := json.Marshal(sums); err == nil {
		return string(text)
	}
	return ""
}

// WrongSubtotal works out one chapter's subtotals again. It returns a grouping
// under which a report would be given other sums than its runs have, if there is one.
func WrongSubtotal(ctx context.Context, db *persist.DB, kept []persist.Subtotal, keptFrom int64) (grouping string, err error) {
	chapter, sums := kept[0].Chapter, map[string]string{}
	var names []string
	for _, s := range kept {
		if s.Chapter != chapter {
			return s.GroupBy, nil
		}
		if name, is := strings.CutPrefix(s.GroupBy, otherNames); is && name != "" {
			names = append(names, name)
		}
		sums[s.GroupBy] = s.Sums
	}
	if chapter.After.At < keptFrom {
		// Some of its runs may have been retired.
		if older, err := db.OpenedBefore(ctx, persist.IDs{First: chapter.Account}, keptFrom); older || err != nil {
			return "", err
		}
	}
	_, _, first, err := db.NextChapter(ctx, persist.Chapter{Account: chapter.Account, Last: chapter.After}, 1)
	if err != nil {
		return "", err
	}
	tallies, err := tallyChapter(ctx, db, chapter, cmp.Or(first.At, chapter.Last.At), names...)
	if err != nil {
		return "", err
	}
	for _, t := range tallies {
		text, own := sums[t.GroupBy]
		if !own && t.name != "" {
			text = sums[otherNames]
		}
		if text != "" && text != t.sums() && !t.disinherited {
			return t.GroupBy, nil
		}
	}
	return "", nil
}

// groupings names the subtotals that can serve a report. They count an account's operations as a report on
// that one account does, and for a caller who sees the grants of all its ancestors.
func (t *tally) groupings() []string {
	switch {
	case t.Account == "", t.GroupBy == "grant" && !t.visible.Has(ledger.Root(t.Account)):
		return nil
	case t.GroupBy == "":
		return []string{"type"}
	case t.name != "":
		return []string{t.GroupBy, otherNames}
	default:
		return []string{t.GroupBy}
	}
}

// count adds the entries of some accounts to a report, by their subtotals where it can.
func (r *Reader) count(ctx context.Context, ids persist.IDs, t *tally) error {
	counted, groupings := persist.Start, t.groupings()
	from, _, late := t.span()
	for next, more := int64(0), groupings != nil; more; {
		subtotals, err := r.Engine.DB.Subtotals(ctx, ids.First, groupings, next, from, late, subtotalsAtOnce)
		for i := 0; i < len(subtotals) && err == nil; i++ {
			s, added := &subtotals[i], false
			if s.After.Version < next {
				continue
			}
			next = s.Last.Version
			if added, err = t.addSubtotal(s); added && s.After != counted {
				err = sweep(ctx, r.Engine.DB, ids, counted, s.After, t)
			}
			if added {
				counted = s.Last
			}
		}
		if more = len(subtotals) == subtotalsAtOnce; err != nil {
			return err
		}
	}
	return sweep(ctx, r.Engine.DB, ids, counted, persist.End, t)
}

// addSubtotal counts a subtotal, unless it has no sums or one of the report's bounds lies inside one of their quarter hours.
func (t *tally) addSubtotal(s *persist.Subtotal) (added bool, err error) {
	var sums []sum
	if s.Sums == "" {
		return false, nil
	} else if err := json.Unmarshal([]byte(s.Sums), &sums); err != nil {
		return false, fmt.Errorf("the subtotals of %q up to version %d are unreadable: %w", s.Account, s.Last.Version, err)
	}
	if slices.ContainsFunc(sums, func(sum sum) bool {
		after, _ := slices.BinarySearch(t.bounds, sum.Start+1)
		return after < len(t.bounds) && t.bounds[after] < sum.Start+quarter
	}) {
		return false, nil
	}
	it := item{rowID: rowID{Money: t.money}}
	for _, sum := range sums {
		if !t.place(&it, sum.Start) {
			continue
		}
		if it.count = sum.Count; t.GroupBy != "" {
			it.group = sum.Group
		}
		for i, amount := range [...]int64{sum.Spent, sum.Refunded, sum.Credited, sum.Lapsed} {
			it.figure, it.amount = spent+figure(i), amount
			if err := t.add(it); err != nil {
				return false, err
			}
			it.count = 0
		}
	}
	return true, nil
}
