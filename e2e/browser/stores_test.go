package browser

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
)

const prefix = "/ledger"

// gateway serves the instances in turn under prefix, as a company's proxy may. intercept
// sees each request first, and reports whether it has answered it.
func gateway(
	t *testing.T,
	intercept func(http.ResponseWriter, *http.Request) bool,
	instances ...service,
) *httptest.Server {
	t.Helper()
	var turn atomic.Uint32
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(testbed.MustGet(url.Parse(instances[int(turn.Add(1))%len(instances)].URL)))
			r.Out.Host = r.In.Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	front := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(front.Close)
	return front
}

func TestTopUpThatGetsA504AppliesOnceAcrossInstances(t *testing.T) {
	t.Parallel()
	database := testbed.Database(t)
	ctx := t.Context()
	flags := []string{"--redis", testbed.Redis(t).URL, "--postgres", database, "--request-timeout", "3s"}
	one := serve(t, flags...)
	other := serve(t, flags...)
	one.create(t, acme())
	front := gateway(t, func(http.ResponseWriter, *http.Request) bool { return false }, one, other)

	b := open(t, front.URL+prefix+"/")
	b.shows("#health", "Instances\n2")
	b.activate("#accounts a")
	testbed.MustGet(other.Debit(ctx, "acme", 100))
	b.reads("#balance", "999.00")

	// The credit is decided in Redis, and its commit then waits for this lock.
	conn := testbed.MustGet(pgx.Connect(ctx, database))
	defer conn.Close(ctx)
	testbed.MustGet(conn.Exec(ctx, "BEGIN; SELECT FROM accounts FOR UPDATE"))
	b.activate("#top-up")
	b.fill("#amount", "50\r")
	b.confirm("+50.00 EUR")
	b.shows("#dialog-error", "Not confirmed")
	// The resend gets a 503 in place of a 504 if it spends its time behind the first attempt.
	b.is(`performance.getEntriesByType("resource").filter((r) => r.name.endsWith("/credits"))
		.map((r, attempt) => attempt > 0 && r.responseStatus === 503 ? 504 : r.responseStatus)`, "504,504")
	b.reads("#back", "")
	testbed.MustGet(conn.Exec(ctx, "ROLLBACK"))

	b.do(chromedp.Reload())
	b.activate("#top-up")
	b.confirm("A top-up of 50.00 EUR was sent")
	b.reads("#outcome", "Added 50.00 EUR.")
	b.reads("#balance", "1,049.00")
	account := testbed.MustGet(one.Account(ctx, "acme"))
	if account.Balance != 104_900 || account.Version != 3 {
		t.Errorf("after two attempts: %+v", account)
	}
}

func TestOverviewShowsOutagesAndIncidents(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	postgres := testbed.Postgres(t)
	s := serve(t, "--redis", redis.URL, "--postgres", postgres.URL)
	s.create(t, acme())
	b := open(t, s.URL)
	b.reads("#health .badge", "Up|Up")
	b.shows("#incidents", "None recorded")
	b.shows("#attention", "No account is blocked or low.")

	redis.Kill()
	b.reads("#health .badge", "Down|Up")
	b.reads("#connection", "Degraded")
	b.shows("#banner", "writes are being refused")
	b.reads("#accounts .badge", "Unknown")
	b.shows("#attention", "Could not load this")

	redis.Start()
	b.shows("#incidents", "Redis empty")
	b.reads("#connection", "Live")

	testbed.MustGet(s.Debit(t.Context(), "acme", 100, client.Key("lunch")))
	postgres.Kill()
	b.shows("#incidents", "cannot be read while the database is down. This list is from")
	b.shows("#incidents", "Redis empty")
	b.do(chromedp.Reload())
	b.reads("#incidents .note", "They cannot be read while the database is down.")

	b.visit("acme?tab=look-up&key=lunch")
	b.shows("#look-up", "Could not look this up")
	postgres.Start()
	b.reads("#operation h3", "Debit of 1.00 EUR")
}
