package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// slowLedger never finishes a report or a list of the prefix "slow", and never has news for the feed.
type slowLedger struct{ *fakeLedger }

func (slowLedger) Usage(ctx context.Context, q ledger.UsageQuery) (page ledger.Page[ledger.Usage], err error) {
	if q.Prefix == "slow" {
		<-ctx.Done()
	}
	return page, ctx.Err()
}

func (slowLedger) Accounts(ctx context.Context, q ledger.AccountQuery) (page accountPage, err error) {
	if q.Prefix == "slow" {
		<-ctx.Done()
	}
	return page, ctx.Err()
}

func (slowLedger) Feed(context.Context, ledger.FeedQuery) (ledger.FeedPage, error) {
	return ledger.FeedPage{}, nil
}

func (slowLedger) AwaitFeed(ctx context.Context, _ string) { <-ctx.Done() }

// manyAccounts names the accounts of the i-th of many streams, which have none in common.
func manyAccounts(i int) string {
	var query strings.Builder
	for j := range ledger.MaxStreamAccounts {
		fmt.Fprintf(&query, "&account=n%d", i*ledger.MaxStreamAccounts+j)
	}
	return query.String()[1:]
}

func TestNoCallerTakesAllOfALimit(t *testing.T) {
	always := func(target string) func(int) string { return func(int) string { return target } }
	for name, limit := range map[string]struct {
		connections int
		// flood gives the i-th of count requests, which together would fill the limit.
		count int
		flood func(i int) string
		// other is what another caller then asks for.
		other string
	}{
		"connections": {40, 40, always("/v1/entries?wait=60s"), "/v1/entries"},
		"streams":     {0, maxStreams, always("/v1/stream?account=a"), "/v1/stream?account=b"},
		"watched accounts": {
			0, 50, func(i int) string { return "/v1/stream?" + manyAccounts(i) }, "/v1/stream?account=b",
		},
		"reports":  {0, 10, always("/v1/usage?prefix=slow"), "/v1/usage?prefix=a"},
		"searches": {0, 10, always("/v1/accounts?attention=true&prefix=slow"), "/v1/accounts?attention=true"},
		"reads":    {0, 1100, always("/v1/accounts?prefix=slow&limit=1"), "/v1/accounts?limit=1"},
		"pages":    {0, 10, always("/v1/accounts?prefix=slow&limit=1000"), "/v1/accounts?limit=1000"},
	} {
		for _, greedy := range []string{"a key", "a token", "many tokens"} {
			t.Run(name+" by "+greedy, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					fake := newFake()
					for i := range maxWatched {
						fake.setVersion(fmt.Sprint("n", i), 1)
					}
					config := withKeys(t)
					config.MaxConnections = limit.connections
					server := New(slowLedger{fake}, config)
					bearers := []string{"s-read"}
					if greedy != "a key" {
						bearers = nil
						for i := range map[string]int{"a token": 1, "many tokens": 10}[greedy] {
							body := fmt.Sprintf(`{"accounts":["*","user%d"]}`, i)
							bearers = append(bearers, newToken(t, server, "s-admin", body))
						}
					}

					ctx, hangUp := context.WithCancel(t.Context())
					defer time.Sleep(config.RequestTimeout) // By then every request has ended.
					defer hangUp()
					var running atomic.Int64
					for i := range limit.count {
						r := request("GET "+limit.flood(i), "", "Authorization", "Bearer "+bearers[i%len(bearers)])
						running.Add(1)
						go func() {
							server.ServeHTTP(httptest.NewRecorder(), r.WithContext(ctx))
							running.Add(-1)
						}()
					}
					synctest.Wait()
					if running.Load() < int64(limit.count/4) {
						t.Errorf("only %d of the %d requests are still running", running.Load(), limit.count)
					}

					start := time.Now()
					wantStatus(t, do(server, "HEAD "+limit.other, "", "Authorization", "Bearer s-admin"), http.StatusOK)
					if waited := time.Since(start); waited > 0 {
						t.Errorf("the admin waited %v", waited)
					}
				})
			})
		}
	}
}

func TestLongPollsLeaveConnectionsForWritesAndProbes(t *testing.T) {
	const connections = 8
	config := patient
	config.MaxConnections = connections
	l := listen(t, New(slowLedger{newFake()}, config))
	for range connections {
		l.open(t, "GET /v1/entries?wait=60s", 0, "")
	}
	// A poll that held one of the last connections would make these wait for a minute.
	l.patience = 30 * time.Second
	wantReply(t, l.open(t, "POST /v1/accounts/a/debits", 12, `{"amount":1}`), http.StatusCreated, "")
	wantReply(t, l.open(t, "GET /healthz", 0, ""), http.StatusOK, "ok")
}
