package faults

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// follower reads the feed throughout a run, from each instance in turn.
type follower struct {
	after   string
	entries map[string][]entry
}

// read takes one page, and reports whether that reached the end.
func (f *follower) read(t testing.TB, caller model.Caller) (ended bool) {
	reply := caller.Get("/v1/entries?limit=200&after=" + f.after)
	if !reply.Answered() {
		return false
	}
	var page struct {
		Data []struct {
			entry
			Shard *int
			From  int64 `json:"from_version"`
			To    int64 `json:"to_version"`
			At    time.Time
		}
		Next string
		More bool
	}
	if err := json.Unmarshal([]byte(reply.Body), &page); err != nil || !reply.OK() {
		t.Errorf("the feed answered %v", reply)
		return true
	}
	f.after = page.Next
	if f.entries == nil {
		f.entries = map[string][]entry{}
	}
	for _, e := range page.Data {
		e.FromVersion, e.ToVersion = e.From, e.To
		if e.Shard != nil {
			e.Account += "#" + strconv.Itoa(*e.Shard)
		}
		e.AtMilli = e.At.UnixMilli()
		f.entries[e.Account] = append(f.entries[e.Account], e.entry)
	}
	return !page.More
}

// check wants the feed to have given just what SQL has, in each account's order.
func (f *follower) check(t testing.TB, caller model.Caller, b books) {
	testbed.Eventually(t, "the end of the feed", func() bool { return f.read(t, caller) })
	for id, a := range b {
		given := f.entries[id]
		// The tree's allowances and lapses go on after the books were read. Those must still come once each.
		for inTree(id) && len(given) > len(a.entries) && given[len(given)-1].Version == int64(len(given)) {
			given = given[:len(given)-1]
		}
		same := func(fed, stored entry) bool {
			fed.Changes = stored.Changes
			// The feed names a split account where SQL has the shard that took part.
			if strings.HasPrefix(stored.Counterparty, fed.Counterparty+"#") {
				fed.Counterparty = stored.Counterparty
			}
			return fed == stored
		}
		if !slices.EqualFunc(given, a.entries, same) {
			t.Errorf(
				"the feed gave %d entries of %s, which are not the %d in SQL",
				len(f.entries[id]),
				id,
				len(a.entries),
			)
		}
	}
	if len(f.entries) != len(b) {
		t.Errorf("the feed has %d accounts, and SQL %d", len(f.entries), len(b))
	}
}
