package client_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

func TestAListFollowsPagesAndEndsWithItsError(t *testing.T) {
	c, s := scripted(t, client.Config{},
		plain(200, `{"data":[{"version":1,"a_new_field":1},{"version":2}],"next":"a&b"}`),
		dropped,
		plain(200, `{"data":[{"version":3}],"next":"c"}`),
		refusal(ledger.Forbidden))
	var versions []int64
	var last error
	for entry, err := range c.Entries(t.Context(), ledger.HistoryQuery{Account: "acme", Descending: true}) {
		versions, last = append(versions, entry.Version), err
	}
	if !slices.Equal(versions, []int64{1, 2, 3, 0}) || !errors.Is(last, ledger.Forbidden) {
		t.Errorf("got %v, %v", versions, last)
	}
	if uri := s.requests()[1].uri; uri != "/v1/accounts/acme/entries?after=a%26b&limit=1000&order=desc" {
		t.Errorf("the second page was %s", uri)
	}
}

func TestAStreamReconnectsAfterAnEndAndAfterSilence(t *testing.T) {
	silent := make(chan struct{})
	defer close(silent)
	c, _ := scripted(
		t,
		client.Config{Timeout: 500 * time.Millisecond},
		plain(
			200,
			": heartbeat\n\nevent: news\ndata: 1\n\nevent: balance\ndata: {\"balance\":1}\n\nevent: balance\ndata: {\"bal",
		),
		func(w http.ResponseWriter, _ seen) { w.(http.Flusher).Flush(); <-silent },
		plain(200, "event: balance\r\ndata: {\"balance\":\r\ndata: 2}\r\n\r\n"),
		refusal(ledger.Unauthorized),
	)
	var balances []int64
	var last error
	for account, err := range c.Stream(t.Context(), "acme") {
		balances, last = append(balances, account.Balance), err
	}
	if !slices.Equal(balances, []int64{1, 2, 0}) || !errors.Is(last, ledger.Unauthorized) {
		t.Errorf("got %v, %v", balances, last)
	}
}
