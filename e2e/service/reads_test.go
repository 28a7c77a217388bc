package service

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// walk follows a list to its end, two rows at a time. The path ends in a query.
func walk[T, V any](c caller, path string, pick func(T) V) (picked []V) {
	c.t.Helper()
	after := ""
	for {
		page := get[ledger.Page[T]](c, path+"&limit=2"+after)
		if len(page.Data) > 2 || len(picked) > 100 {
			c.t.Fatalf("%s: a page of %d rows after %v", path, len(page.Data), picked)
		}
		for _, row := range page.Data {
			picked = append(picked, pick(row))
		}
		if page.Next == nil {
			return picked
		}
		after = "&after=" + url.QueryEscape(*page.Next)
	}
}

func stamp(t time.Time) string { return t.Format(time.RFC3339Nano) }

// moveLater is move at a later instant than that of the entry before.
func (c caller) moveLater(path, key string, amount int64) ledger.Result {
	c.t.Helper()
	id, _, _ := strings.Cut(path, "/")
	time.Sleep(time.Until(get[ledger.Account](c, "/v1/accounts/"+id).UpdatedAt.Add(2 * time.Millisecond)))
	return c.move(path, key, amount)
}

func TestListsComeInPages(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, stores...)
		c.send("POST /v1/batch/accounts", `{"accounts":[
			{"id":"ab"},{"id":"a_1"},{"id":"Ab"},{"id":"a","opening_balance":50},
			{"id":"b","kind":"suspense"},{"id":"a~z"}]}`).is(http.StatusOK)
		id := func(a ledger.Account) string { return a.ID }
		for prefix, want := range map[string]string{
			"":     "[Ab a a_1 ab a~z b]",
			"a":    "[a a_1 ab a~z]",
			"a_":   "[a_1]",
			"a%25": "[]",
			"z":    "[]",
		} {
			wantPrinted(t, "prefix "+prefix, walk(c, "/v1/accounts?prefix="+prefix, id), want)
		}

		for _, key := range []string{"k1", "k2", "k3", "k4"} {
			c.move("a/holds", key, 5)
			c.post("b/credits", key, `{"amount":5,"code":"`+key+`"}`).is(http.StatusCreated)
		}
		c.post("a/releases", "free", `{"ref":"k2"}`).is(http.StatusCreated)
		c.post("b/debits", "pay", `{"amount":5,"code":"k3"}`).is(http.StatusCreated)
		holds := walk(c, "/v1/accounts/a/holds?", func(h ledger.OpenHold) string { return h.Key })
		items := walk(c, "/v1/accounts/b/items?", func(i ledger.OpenItem) string { return i.Code })
		wantPrinted(t, "holds", slices.Sorted(slices.Values(holds)), "[k1 k3 k4]")
		wantPrinted(t, "items", slices.Sorted(slices.Values(items)), "[k1 k2 k4]")

		for _, list := range []string{"entries", "summary", "holds", "items"} {
			c.send("GET /v1/accounts/nobody/"+list, "").refuses(ledger.AccountNotFound, "nobody")
		}
		c.send("GET /v1/accounts/a/entries?after=nonsense", "").refuses(ledger.InvalidRequest, "after")
		c.send("GET /v1/accounts/a/summary?after=nonsense", "").refuses(ledger.InvalidRequest, "after")
	})
}

func TestHistoryByRangeAndAtAnInstant(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, stores...)
		c.create(`{"id":"acme","opening_balance":100}`)
		debit, hold := c.moveLater("acme/debits", "d1", 30), c.moveLater("acme/holds", "h1", 10)
		credit := c.moveLater("acme/credits", "c1", 5)
		c.moveLater("acme/debits", "d2", 1)

		const entries = "/v1/accounts/acme/entries?"
		figures := func(e ledger.Entry) []any { return []any{e.Version, e.Type, e.Delta, e.Balance, e.Held} }
		wantPrinted(t, "entries", walk(c, entries, figures),
			"[[1 opening 100 100 0] [2 debit -30 70 0] [3 hold 0 70 10] [4 credit 5 75 10] [5 debit -1 74 10]]")
		for query, want := range map[string]string{
			"order=desc": "[5 4 3 2 1]",
			"from=" + stamp(debit.At) + "&to=" + stamp(credit.At):                 "[2 3]",
			"from=" + stamp(debit.At) + "&to=" + stamp(credit.At) + "&order=desc": "[3 2]",
			"from=" + stamp(debit.At.Add(time.Nanosecond)):                        "[3 4 5]",
			"to=" + stamp(debit.At.Add(time.Nanosecond)):                          "[1 2]",
			"from=" + stamp(hold.At.In(time.FixedZone("", 5*3600+45*60))):         "[3 4 5]",
			"from=0001-01-01T00:00:00Z&to=9999-12-31T23:59:59Z":                   "[1 2 3 4 5]",
			"to=0001-01-01T00:00:00Z":                                             "[]",
		} {
			wantPrinted(t, query, walk(c, entries+query, func(e ledger.Entry) int64 { return e.Version }), want)
		}

		for at, want := range map[time.Time]string{
			hold.At.Add(-time.Nanosecond): "[2 70 0 70]",
			hold.At:                       "[3 70 10 60]",
			time.Now():                    "[5 74 10 64]",
		} {
			past := get[ledger.Account](c, "/v1/accounts/acme?at="+stamp(at))
			wantPrinted(t, "at "+stamp(at), []int64{past.Version, past.Balance, past.Held, past.Available}, want)
		}
		c.send("GET /v1/accounts/acme?at=2001-01-01T00:00:00Z", "").refuses(ledger.AccountNotFound, "acme")
	})
}

func TestSummaryAddsUpToTheEntries(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, stores...)
		c.create(`{"id":"acme","opening_balance":100,"timezone":"Asia/Kathmandu"}`)
		c.move("acme/debits", "d", 30)
		c.move("acme/credits", "c", 5)
		// A period may end during the test, so the rows are judged together.
		for period, start := range map[string]string{
			"minute": ":00",
			"hour":   ":00:00",
			"day":    " 00:00:00",
			"month":  "-01 00:00:00",
		} {
			total := ledger.Summary{}
			whole := func(row ledger.Summary) ledger.Summary { return row }
			for _, row := range walk(c, "/v1/accounts/acme/summary?period="+period, whole) {
				local := row.Start.In(time.FixedZone("", 5*3600+45*60)).Format(time.DateTime)
				addsUp := row.Opening == total.Closing && row.Opening+row.In-row.Out == row.Closing
				if !strings.HasSuffix(local, start) || !addsUp {
					t.Errorf("%s: the row %+v starts at %s, after a closing of %d", period, row, local, total.Closing)
				}
				total.In += row.In
				total.Out += row.Out
				total.Count += row.Count
				total.Closing = row.Closing
			}
			wantPrinted(t, period, []int64{total.In, total.Out, total.Count, total.Closing}, "[105 30 3 75]")
		}
	})
}

func TestStatusShowsTheStoresAndTheTraffic(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, append(stores, "--ack", "journal")...)
		c.create(`{"id":"acme"}`)
		want, ack := "{{redis true } {postgres true }}", "journal"
		if stores == nil {
			want, ack = "{{embedded true } {sqlite true }}", "database"
		}
		wantPrinted(t, "ack given", c.post("acme/credits", "c", `{"amount":1}`).header.Get("Hotledger-Ack"), ack)

		var status ledger.Status
		sent := 0
		testbed.Eventually(t, "the traffic to show", func() bool {
			sent++
			c.move("acme/credits", fmt.Sprint(sent), 1)
			status = get[ledger.Status](c, "/v1/status")
			return status.Traffic.OperationsPerSecond > 0 && len(status.Traffic.Busiest) > 0
		})
		wantPrinted(t, "stores", status.Stores, want)
		wantPrinted(t, "health", []any{status.Writable, status.Ack, status.Incidents}, "[true "+ack+" []]")
		wantPrinted(t, "instances and partitions", []int{status.Instances, len(status.Partitions)}, "[1 1]")
		wantPrinted(t, "the busiest", status.Traffic.Busiest[0].Account, "acme")
	})
}

func TestAStoreOutageShowsInStatusAndLeavesTheInstanceReady(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	c := serve(t, "--redis", redis.URL, "--postgres", testbed.Database(t), "--request-timeout", "5s")
	c.create(`{"id":"acme","opening_balance":100}`)
	redis.Kill()
	testbed.Eventually(t, "the status to show the outage", func() bool {
		status := get[ledger.Status](c, "/v1/status")
		return !status.Writable && !status.Stores.Redis.OK && status.Stores.Database.OK
	})
	c.send("GET /readyz", "").is(http.StatusOK)
	c.wantMetrics(`hotledger_store_up{store="redis"} 0`, `hotledger_writable{partition="0"} 0`)
	c.wantAccount("acme", 100, 1)
	refused := c.post("acme/debits", "k", `{"amount":1}`)
	refused.refuses(ledger.Unavailable, "")
	wantPrinted(t, "Retry-After", refused.header.Get("Retry-After"), "1")
}
