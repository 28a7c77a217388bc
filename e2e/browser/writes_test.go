package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// mishap is what a gateway answers to a write, in place of the service.
type mishap struct {
	// delivered says that the service got the write all the same.
	delivered bool
	status    int
	body      string
}

func problemBody(code ledger.Code) string {
	return string(testbed.MustGet(json.Marshal(ledger.Refuse(code, "from the gateway"))))
}

// deliver has the service apply a write whose reply the browser will not get.
func (s service) deliver(t *testing.T, r *http.Request) {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(testbed.MustGet(url.Parse(s.URL)))
		r.Out.Host = r.In.Host
	}}
	reply := httptest.NewRecorder()
	proxy.ServeHTTP(reply, r)
	if reply.Code/100 != 2 {
		t.Errorf("the service answered %s %s with %d: %s", r.Method, r.URL.Path, reply.Code, reply.Body)
	}
}

// flakyGateway passes everything on, except for the writes that meet a planned mishap.
type flakyGateway struct {
	url     string
	mu      sync.Mutex
	planned []mishap
}

func newFlakyGateway(t *testing.T, s service) *flakyGateway {
	t.Helper()
	g := &flakyGateway{}
	front := gateway(t, func(w http.ResponseWriter, r *http.Request) bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		if r.Method == http.MethodGet || len(g.planned) == 0 {
			return false
		}
		next := g.planned[0]
		g.planned = g.planned[1:]
		if next.delivered {
			s.deliver(t, r)
		}
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
		return true
	}, s)
	g.url = front.URL + prefix
	return g
}

// plan has the next write meet a mishap. The page tries once more by itself, unless it is refused.
func (g *flakyGateway) plan(m mishap) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.planned = []mishap{m}
	if m.status != http.StatusForbidden && m.status != http.StatusConflict {
		g.planned = append(g.planned, mishap{status: m.status, body: m.body})
	}
}

// topUpInDoubt sends a top-up of 50.00 that meets a mishap, and leaves its dialog open.
func (b tab) topUpInDoubt(g *flakyGateway, m mishap) {
	b.t.Helper()
	g.plan(m)
	b.activate("#top-up")
	b.fill("#amount", "50\r")
	b.confirm("+50.00 EUR")
	b.shows("#dialog-error", "Not confirmed")
}

func (s service) hasBalance(t *testing.T, want int64) {
	t.Helper()
	if got := testbed.MustGet(s.Account(t.Context(), "acme")).Balance; got != want {
		t.Fatalf("the balance is %d, want %d", got, want)
	}
}

func TestATopUpKeepsItsKeyAfterEveryReplyThatIsNoVerdict(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	g := newFlakyGateway(t, s)
	b := open(t, g.url+acmePage)

	for i, m := range []mishap{
		{status: 503, body: problemBody(ledger.Unavailable)},
		{status: 504, body: `{"code": "GATEWAY_TIMEOUT", "detail": "upstream timed out"}`},
		{status: 500, body: `{"status": 500, "code": "internal", "detail": "oops"}`},
		{status: 502},
		{status: 502, body: "null"},
		{status: 429, body: problemBody(ledger.RateLimited)},
		{status: 403, body: `{"code": "blocked", "detail": "by a firewall"}`},
		{status: 200, body: "<h1>Sign in</h1>"},
		{status: 201, body: `{"account": "acme", "key": "another"}`},
	} {
		m.delivered = true
		b.topUpInDoubt(g, m)
		b.confirm("A top-up of 50.00 EUR was sent")
		b.reads("dialog", "")
		s.hasBalance(t, 100_000+5_000*int64(i+1))
	}
}

func TestAnUnconfirmedTopUpIsSettledByAVoid(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	g := newFlakyGateway(t, s)
	b := open(t, g.url+acmePage)
	lost := mishap{status: http.StatusBadGateway}
	applied := mishap{status: http.StatusBadGateway, delivered: true}

	b.topUpInDoubt(g, lost)
	b.activate("#withdraw")
	b.reads("#outcome", "The top-up of 50.00 EUR is withdrawn.")
	s.hasBalance(t, 100_000)

	b.topUpInDoubt(g, applied)
	b.activate("#withdraw")
	b.reads("#outcome", "The top-up of 50.00 EUR had already applied.")
	s.hasBalance(t, 105_000)

	// The refusal of a resend does not prove that the first attempt failed.
	b.topUpInDoubt(g, applied)
	g.plan(mishap{status: http.StatusConflict, body: problemBody(ledger.BalanceOverflow)})
	b.activate("#confirm")
	b.reads("#outcome", "Added 50.00 EUR.")
	s.hasBalance(t, 110_000)
}

func TestAnUnconfirmedTopUpOutlivesItsTab(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	g := newFlakyGateway(t, s)
	first := open(t, g.url+acmePage)
	first.topUpInDoubt(g, mishap{status: http.StatusBadGateway, delivered: true})

	second := open(t, g.url+acmePage)
	second.activate("#settle")
	second.confirm("A top-up of 50.00 EUR was sent")
	second.reads("#outcome", "Added 50.00 EUR.")

	// The first tab still offers to send it again, under the same key.
	first.confirm("A top-up of 50.00 EUR was sent")
	first.reads("dialog", "")
	s.hasBalance(t, 105_000)
}

func TestOtherWritesSayWhenTheirOutcomeIsUnknown(t *testing.T) {
	t.Parallel()
	s := serve(t)
	g := newFlakyGateway(t, s)
	b := open(t, g.url+"/")
	sendInDoubt := func(review string) {
		t.Helper()
		g.plan(mishap{delivered: true, status: 503, body: problemBody(ledger.Unavailable)})
		b.confirm(review)
		b.shows("#dialog-error", "Not confirmed: from the gateway. It may have applied")
	}

	b.activate("#create")
	b.fill("#new-id", "acme")
	b.fill("#new-balance", "250\r")
	sendInDoubt("250.00")
	b.activate("#confirm")
	b.reads("#balance", "250.00")

	b.activate("#freeze")
	sendInDoubt("New spending will be refused")
	b.activate("#confirm")
	b.reads("#outcome", "The account is frozen.")
}

func TestANewAccountGetsTheDefaultsOfTheService(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, ledger.NewAccount{ID: "tokyo", Currency: "JPY", Settings: ledger.Settings{Timezone: "Asia/Tokyo"}})
	b := open(t, s.URL)

	var unusual []string
	for n := range 26 * 26 * 26 {
		code := string([]byte{'A' + byte(n/(26*26)), 'A' + byte(n/26%26), 'A' + byte(n%26)})
		if scale := ledger.ScaleOf(code); scale != ledger.DefaultScale {
			unusual = append(unusual, fmt.Sprint(code, "=", scale))
		}
	}
	b.js(`Object.assign(window, await import("./assets/money.js"), {letters: [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"]})`)
	b.is(`letters.flatMap((a) => letters.flatMap((b) => letters.map((c) => a + b + c)))
		.filter((code) => defaultScale(code) !== 2)
		.map((code) => code + "=" + defaultScale(code))`, strings.Join(unusual, ","))

	b.activate("#create")
	b.fill("#new-id", "osaka")
	b.fill("#new-currency", "jpy")
	b.fill("#new-balance", "1200\r")
	b.confirm("1,200 JPY")
	b.reads("#balance", "1,200")

	b.js(`location.hash = "#/"`)
	b.activate("#create")
	b.fill("#new-parent", "tokyo")
	b.fill("#new-id", "tokyo~ads")
	b.is(`document.querySelector("#timezone").value`, "Asia/Tokyo")
	b.fill("#timezone", "UTC\r")
	b.confirm("UTC")
	b.reads(".title h1", "tokyo~ads")
	budget := testbed.MustGet(s.Account(t.Context(), "tokyo~ads"))
	if budget.Currency != "JPY" || budget.Scale != 0 || budget.Timezone != "UTC" {
		t.Errorf("the budget is %+v", budget)
	}
}
