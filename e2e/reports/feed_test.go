package reports

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// follower reads the feed, and fails its test at a gap or a repeat.
type follower struct {
	t     *testing.T
	query ledger.FeedQuery
	// versions has the last of each account and shard.
	versions map[string]int64
	entries  []ledger.Entry
}

func newFollower(t *testing.T, prefix string, limit int) *follower {
	return &follower{
		t:        t,
		query:    ledger.FeedQuery{Prefix: prefix, Paging: ledger.Paging{Limit: limit}},
		versions: map[string]int64{},
	}
}

// read takes so many pages, or with -1 all that there are.
func (f *follower) read(c *client.Client, pages int) error {
	for page, err := range c.Feed(f.t.Context(), f.query) {
		if err != nil {
			return err
		}
		if len(page.Data) > f.query.Limit {
			f.t.Errorf("a page of %d has %d entries", f.query.Limit, len(page.Data))
		}
		for _, e := range page.Data {
			id := e.Account
			if e.Shard != nil {
				id = ledger.ShardID(id, *e.Shard)
			}
			if last, seen := f.versions[id]; seen && e.Version != last+1 {
				f.t.Errorf("version %d of %s follows %d", e.Version, id, last)
			}
			f.versions[id] = e.Version
		}
		f.entries, f.query.After = append(f.entries, page.Data...), page.Next
		if pages--; pages == 0 {
			break
		}
	}
	return nil
}

// hasAll reads to the end, and compares what came with each account's own count and balance.
func (f *follower) hasAll(c *client.Client) {
	f.t.Helper()
	testbed.Must(f.t, f.read(c, -1))
	type total struct{ count, balance int64 }
	got := map[string]total{}
	for _, e := range f.entries {
		sum := got[e.Account]
		// A split account's version leaves out its shards' openings.
		sum.balance += e.Delta
		if e.Shard == nil || e.Version > 1 {
			sum.count++
		}
		got[e.Account] = sum
	}
	for account, err := range c.Accounts(f.t.Context(), f.query.Prefix) {
		testbed.Must(f.t, err)
		if want := (total{account.Version, account.Balance}); got[account.ID] != want {
			f.t.Errorf("the feed gives %s %+v, want %+v", account.ID, got[account.ID], want)
		}
		delete(got, account.ID)
	}
	if len(got) > 0 {
		f.t.Errorf("the feed also has %v", got)
	}
}

var cast = []ledger.NewAccount{
	{ID: "acme", OpeningBalance: 1 << 30},
	{ID: "acme~ads", Parent: "acme", OpeningBalance: 1 << 30},
	{
		ID:             "bolt",
		OpeningBalance: 1 << 30,
	},
	{ID: "core", OpeningBalance: 1 << 30},
	{ID: "wide", Shards: 2, OpeningBalance: 1 << 30},
}

// spend sends batches of mixed sizes through each client at once.
func spend(t *testing.T, seed uint64, rounds int, clients ...*client.Client) {
	var all sync.WaitGroup
	for writer := range 4 {
		all.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(writer)))
			for range rounds {
				ops := make([]ledger.Operation, []int{1, 3, 150}[random.IntN(3)])
				for i := range ops {
					ops[i] = ledger.Operation{
						Type:    ledger.Debit,
						Account: cast[random.IntN(len(cast))].ID,
						Amount:  1 + random.Int64N(9),
					}
				}
				ops[0] = ledger.Operation{
					Type:    ledger.Transfer,
					Account: "bolt",
					To:      []string{"core", "acme"}[random.IntN(2)],
					Amount:  5,
				}
				if err := apply(t.Context(), clients[writer%len(clients)], ops...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

func apply(ctx context.Context, c *client.Client, ops ...ledger.Operation) (err error) {
	for _, outcome := range c.Batch(ctx, ops) {
		err = errors.Join(err, outcome.Err)
	}
	return err
}

func TestTheFeedHasEveryEntryOnceThroughAnUpgradeARebuildAndARepartition(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	stores := []string{"--redis", redis.URL, "--postgres", testbed.Database(t)}
	split := func(n string) []string { return append(slices.Clone(stores), "--partitions", n) }
	old := testbed.ServeBinary(t, testbed.Release(t, "ad2f727"), split("3")...)
	open(t, connect(t, old, ""), cast...)
	spend(t, 1, 3, connect(t, old, ""))
	old.Stop()

	first, second := testbed.Serve(t, split("3")...), testbed.Serve(t, split("3")...)
	a, b := connect(t, first, ""), connect(t, second, "")
	live, slow := newFollower(t, "", 97), newFollower(t, "acme", 7)
	testbed.Must(t, slow.read(a, 2))
	written := make(chan struct{})
	go func() { spend(t, 2, 12, a, b); close(written) }()
	for turn, writing := 0, true; writing; turn++ {
		select {
		case <-written:
			writing = false
		default:
			testbed.Must(t, live.read([]*client.Client{a, b}[turn%2], 1))
		}
	}
	redis.Do("FLUSHALL")
	spend(t, 3, 2, a, b)
	testbed.Must(t, live.read(a, 3))
	first.Stop()
	second.Stop()

	if result := testbed.Run(t, append([]string{"repartition", "2"}, stores...)...); result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	c := connect(t, testbed.Serve(t, split("2")...), "")
	spend(t, 4, 3, c)
	slow.query.Limit = 400
	for _, f := range []*follower{live, slow, newFollower(t, "", 1000)} {
		f.hasAll(c)
	}
	for _, e := range live.entries {
		if want := e.Account == "acme" && e.Counterparty == "acme~ads"; e.Copy != want {
			t.Fatalf("copy should be %t: %+v", want, e)
		}
	}
}

func TestTheFeedStartsAtItsEndAndWaits(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "--partitions", "2"), "")
	open(t, c, cast...)
	spend(t, 1, 2, c)
	newFollower(t, "", 33).hasAll(c)

	f := newFollower(t, "core", 10)
	f.query.After = ledger.FeedNow
	testbed.Must(t, f.read(c, -1))
	f.query.Wait = time.Minute
	read := make(chan error)
	go func() { read <- f.read(c, 1) }()
	testbed.Must(t, apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "bolt", Amount: 1}))
	testbed.Must(
		t,
		apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "core", Key: "awaited", Amount: 1}),
	)
	testbed.Must(t, <-read)
	if len(f.entries) != 1 || f.entries[0].Key != "awaited" {
		t.Errorf("got %+v", f.entries)
	}

	other := connect(t, testbed.Serve(t), "")
	refused(t, f.read(other, 1), "another ledger")
	f.query.After = f.query.After[1:]
	refused(t, f.read(c, 1), "earlier page of the feed")
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, ledger.InvalidRequest) || !strings.Contains(fmt.Sprint(err), cause) {
		t.Errorf("got %v, want a refusal with %q", err, cause)
	}
}

func TestACursorIntoARetiredMonthOrALostCommitIsRefused(t *testing.T) {
	t.Parallel()
	stores := realStores(t)
	c := connect(t, testbed.Serve(t, stores...), "")
	open(t, c, cast[0])
	debit := func(n int) {
		for range n {
			testbed.Must(t, apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "acme", Amount: 1}))
		}
	}
	debit(9)
	testbed.Exec(t, stores[3], `SELECT add_entries_month('2025-01-15'); UPDATE runs SET at = '2025-01-15';
		UPDATE commits SET first_at = '2025-01-15', at = '2025-01-15'`)
	behind, abreast := newFollower(t, "", 3), newFollower(t, "", 100)
	testbed.Must(t, behind.read(c, 1))
	testbed.Must(t, abreast.read(c, -1))
	debit(4)

	for _, retire := range []string{"DROP TABLE entries_2025_01", "DELETE FROM commits WHERE at < '2025-02-01'"} {
		testbed.Exec(t, stores[3], retire)
		refused(t, behind.read(c, 1), "retired")
		fresh := newFollower(t, "", 100)
		if testbed.Must(t, fresh.read(c, -1)); len(fresh.entries) != 4 || fresh.entries[0].Version != 11 {
			t.Errorf("after %s a new reader gets %+v", retire, fresh.entries)
		}
	}
	abreast.hasAll(c)

	testbed.Exec(t, stores[3], "UPDATE commits SET at = at + interval '1 second'")
	refused(t, abreast.read(c, 1), "restored")
}
