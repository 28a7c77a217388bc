package bidders

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// link is how a bidder reaches the service.
type link int32

const (
	sound link = iota
	// cut loses requests, and deaf their replies.
	cut
	deaf
)

type bidder struct {
	*exec.Cmd
	t    *testing.T
	log  string
	link atomic.Int32
	// answered counts its requests over a sound link.
	answered atomic.Int64
}

func startBidder(t *testing.T, service string, accounts ...string) *bidder {
	b := &bidder{
		Cmd: exec.CommandContext(t.Context(), os.Args[0], accounts...),
		t:   t,
		log: filepath.Join(t.TempDir(), "spent"),
	}
	target, err := url.Parse(service)
	testbed.Must(t, err)
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch link(b.link.Load()) {
		case sound:
			proxy.ServeHTTP(w, r)
			b.answered.Add(1)
			return
		case deaf:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		case cut:
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(front.Close)
	log, err := os.Create(b.log)
	testbed.Must(t, err)
	defer log.Close()
	b.Env, b.Stdout, b.Stderr = append(os.Environ(), serviceURL+"="+front.URL), log, os.Stderr
	testbed.Must(t, b.Start())
	t.Cleanup(func() { _ = b.Wait() })
	return b
}

func (b *bidder) count(line string) int64 {
	text, err := os.ReadFile(b.log)
	testbed.Must(b.t, err)
	return int64(strings.Count(string(text), line+"\n"))
}

func (b *bidder) signal(s syscall.Signal) { testbed.Must(b.t, b.Process.Signal(s)) }

// spent is what bidders have really spent from an account, by their own count.
func spent(bidders []*bidder, account string) (total int64) {
	for _, b := range bidders {
		total += price * b.count(account)
	}
	return total
}

func TestBiddersNeverSpendMoreThanTheBudgetOrACap(t *testing.T) {
	const funded, capped, budget = "acme~funded", "acme~capped", 80_000
	ctx := t.Context()
	keys := testbed.TempFile(t, "keys", "ops admin admin-secret\nbidder spend "+spendKey)
	stores := []string{"--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t)}
	service := testbed.Serve(t, append([]string{"--api-keys", keys}, stores...)...)
	c, err := client.New(service.URL, client.Config{APIKey: "admin-secret"})
	testbed.Must(t, err)
	for _, created := range c.CreateAccounts(ctx, []ledger.NewAccount{
		{ID: "acme", OpeningBalance: 10 * budget, Settings: ledger.Settings{Status: ledger.Frozen}},
		{ID: funded, Parent: "acme", OpeningBalance: budget},
		{ID: capped, Parent: "acme", Kind: ledger.Unfunded, Settings: ledger.Settings{
			Caps: []ledger.Cap{{Period: ledger.Month, Amount: budget}},
		}},
	}) {
		testbed.Must(t, created.Err)
	}
	read := func(id string) *ledger.Account {
		account, err := c.Account(ctx, id)
		testbed.Must(t, err)
		return account
	}
	bidders := make([]*bidder, 20)
	for i := range bidders {
		bidders[i] = startBidder(t, service.URL, funded, capped)
	}
	all := func(what string, some []*bidder, holds func(*bidder) bool) {
		t.Helper()
		testbed.Eventually(
			t,
			what,
			func() bool { return !slices.ContainsFunc(some, func(b *bidder) bool { return !holds(b) }) },
		)
	}
	all("the bidders to start", bidders, func(b *bidder) bool { return b.count("ready") == 1 })
	_, err = c.Change(ctx, "acme", ledger.Settings{Status: ledger.Active}, "status")
	testbed.Must(t, err)

	killed, stopped, cutOff, deafened, untouched := bidders[:2], bidders[2:4], bidders[4:6], bidders[6:8], bidders[8:]
	all("every bidder to spend", bidders, func(b *bidder) bool { return b.count(funded) > 20 && b.count(capped) > 20 })
	for i := range 2 {
		killed[i].signal(syscall.SIGKILL)
		stopped[i].signal(syscall.SIGSTOP)
		cutOff[i].link.Store(int32(cut))
		deafened[i].link.Store(int32(deaf))
	}
	// The others take all the rest, and the absent ones' holds expire. Those then come back with their old slices.
	exhausted := func() bool {
		return read("acme").Held == 0 && *read(funded).Spendable < price && *read(capped).Spendable < price
	}
	testbed.Eventually(t, "the budgets to run out", exhausted)
	returning := slices.Concat(stopped, cutOff, deafened)
	for _, b := range returning {
		b.answered.Store(0)
	}
	for i := range 2 {
		stopped[i].signal(syscall.SIGCONT)
		cutOff[i].link.Store(int32(sound))
		deafened[i].link.Store(int32(sound))
	}
	all("the absent bidders to settle", returning, func(b *bidder) bool { return b.answered.Load() > 4 })
	testbed.Eventually(t, "what they gave back to be spent", exhausted)
	for _, b := range bidders[len(killed):] {
		b.signal(syscall.SIGTERM)
	}
	for _, b := range bidders[len(killed):] {
		testbed.Must(t, b.Wait())
	}

	for account, charged := range map[string]int64{funded: budget - read(funded).Balance, capped: -read(capped).Balance} {
		really := spent(bidders, account)
		if really > charged || charged > budget {
			t.Errorf("%s: %d was spent and %d charged, of %d", account, really, charged, budget)
		}
		var shares []int64
		for _, b := range untouched {
			shares = append(shares, price*b.count(account))
		}
		t.Logf("%s: %.1f%% of the budget was delivered and %.1f%% charged; the sound bidders spent from %d to %d",
			account, 100*float64(really)/budget, 100*float64(charged)/budget, slices.Min(shares), slices.Max(shares))
	}
	if result := testbed.Run(t, append([]string{"reconcile"}, stores...)...); result.Code != 0 {
		t.Errorf("reconcile found %s%s", result.Stdout, result.Stderr)
	}
}
