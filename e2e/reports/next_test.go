package reports

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// rawPage is a reply of any paged route.
type rawPage struct {
	status int
	Data   json.RawMessage
	Next   string
	Detail string
}

func getPage(t *testing.T, server *testbed.Server, path string) rawPage {
	t.Helper()
	reply, err := http.Get(server.URL + path)
	testbed.Must(t, err)
	defer reply.Body.Close()
	page := rawPage{status: reply.StatusCode}
	testbed.Must(t, json.NewDecoder(reply.Body).Decode(&page))
	return page
}

func TestANextCarriesItsOrderAndFiltersAndRefusesOthers(t *testing.T) {
	t.Parallel()
	server := testbed.Serve(t)
	c := connect(t, server, "")
	for _, id := range []string{"a1", "a2", "b1", "b2", "b3", "c1"} {
		open(t, c, ledger.NewAccount{ID: id, OpeningBalance: 100})
	}
	for i := range 3 {
		hold := fmt.Sprint("h", i)
		testbed.Must(t, apply(
			t.Context(),
			c,
			ledger.Operation{Type: ledger.Hold, Account: "a1", Key: hold, Amount: 5},
			ledger.Operation{
				Type:    ledger.Capture,
				Account: "a1",
				Key:     "c" + hold,
				Ref:     "h0",
				Amount:  1,
				Final:   new(false),
			},
		))
	}
	hoursAgo := time.Now().UTC().Add(-5 * time.Hour)
	from := "from=" + hoursAgo.Format(time.RFC3339)

	for _, list := range []struct{ path, filters, other string }{
		{"/v1/accounts", "prefix=b", "prefix=a"},
		{"/v1/accounts", "contains=1", "attention=true"},
		{"/v1/accounts/a1/entries", "order=desc", "order=asc"},
		{"/v1/accounts/a1/entries", "ref=h0", "order=desc"},
		{"/v1/accounts/a1/summary", "period=hour&" + from, "period=day"},
		{"/v1/balances", "prefix=b&from=" + time.Now().UTC().Format(time.RFC3339Nano), from},
		{"/v1/entries", "prefix=b", "prefix=a"},
	} {
		first := getPage(t, server, list.path+"?limit=1&"+list.filters)
		goOn := list.path + "?limit=2&after=" + url.QueryEscape(first.Next)
		repeated := getPage(t, server, goOn+"&"+list.filters)
		if alone := getPage(
			t,
			server,
			goOn,
		); alone.status != http.StatusOK ||
			string(alone.Data) != string(repeated.Data) {
			t.Errorf(
				"%v: alone, its next gave %d %s, and with its filters %s",
				list,
				alone.status,
				alone.Data,
				repeated.Data,
			)
		}
		name, _, _ := strings.Cut(list.other, "=")
		if other := getPage(
			t,
			server,
			goOn+"&"+list.other,
		); other.status != http.StatusBadRequest ||
			!strings.HasPrefix(other.Detail, name) {
			t.Errorf("%v: with another filter, its next gave %d %q", list, other.status, other.Detail)
		}
	}

	holds := getPage(t, server, "/v1/accounts/a1/holds?limit=1").Next
	entries := getPage(t, server, "/v1/accounts/a1/entries?limit=1&"+from).Next
	_, unfiltered, _ := strings.Cut(getPage(t, server, "/v1/entries?limit=1").Next, ".")
	sameTime := url.QueryEscape(hoursAgo.In(time.FixedZone("", 3600)).Format(time.RFC3339))
	for path, want := range map[string]int{
		"/v1/accounts/a1/holds?after=" + holds:                                     http.StatusOK,
		"/v1/accounts/a2/holds?after=" + holds:                                     http.StatusBadRequest,
		"/v1/accounts/a1/items?after=" + holds:                                     http.StatusBadRequest,
		"/v1/accounts/a1/entries?order=asc&from=" + sameTime + "&after=" + entries: http.StatusOK,
		// This is a cursor as an earlier release gave it out.
		"/v1/entries?prefix=b&after=" + unfiltered: http.StatusOK,
	} {
		if page := getPage(t, server, path); page.status != want {
			t.Errorf("%s gave %d %q, want %d", path, page.status, page.Detail, want)
		}
	}
}
