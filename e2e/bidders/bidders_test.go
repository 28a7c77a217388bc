package bidders

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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
}

func startBidder(t *testing.T, service string, arguments ...string) *bidder {
	b := &bidder{
		Cmd: exec.CommandContext(t.Context(), os.Args[0], arguments...),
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

// logLine is what a bidder has printed about a win.
type logLine struct {
	kind, account, hold string
	price               int64
}

func (b *bidder) lines() (lines []logLine) {
	text, err := os.ReadFile(b.log)
	testbed.Must(b.t, err)
	for line := range strings.Lines(string(text)) {
		var l logLine
		// "ready" has only its kind.
		_, _ = fmt.Sscan(line, &l.kind, &l.account, &l.price, &l.hold)
		lines = append(lines, l)
	}
	return lines
}

func (b *bidder) signal(s syscall.Signal) { testbed.Must(b.t, b.Process.Signal(s)) }

// logged adds up the bidders' lines of some kinds about an account.
func logged(bidders []*bidder, account string, kinds ...string) (total int64) {
	for _, b := range bidders {
		for _, line := range b.lines() {
			if line.account == account && slices.Contains(kinds, line.kind) {
				total += line.price
			}
		}
	}
	return total
}

const (
	funded = "acme~funded"
	capped = "acme~capped"
	budget = 60_000
)

// campaign is a service with two line items, of which funds limit one and a cap the other.
type campaign struct {
	*testing.T
	client *client.Client
	url    string
	stores []string
}

// startCampaign leaves the wallet frozen, so that the bidders can start together.
func startCampaign(t *testing.T) *campaign {
	keys := testbed.TempFile(t, "keys", "ops admin admin-secret\nbidder spend "+spendKey)
	c := &campaign{T: t, stores: []string{"--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t)}}
	c.url = testbed.Serve(t, append([]string{"--api-keys", keys}, c.stores...)...).URL
	var err error
	c.client, err = client.New(c.url, client.Config{APIKey: "admin-secret"})
	testbed.Must(t, err)
	for _, created := range c.client.CreateAccounts(t.Context(), []ledger.NewAccount{
		{ID: "acme", OpeningBalance: 10 * budget, Settings: ledger.Settings{Status: ledger.Frozen}},
		{ID: funded, Parent: "acme", OpeningBalance: budget},
		{ID: capped, Parent: "acme", Kind: ledger.Unfunded, Settings: ledger.Settings{
			Caps: []ledger.Cap{{Period: ledger.Month, Amount: budget}},
		}},
	}) {
		testbed.Must(t, created.Err)
	}
	return c
}

func (c *campaign) read(id string) *ledger.Account {
	account, err := c.client.Account(c.Context(), id)
	testbed.Must(c, err)
	return account
}

// command runs the command line as an operator would.
func (c *campaign) command(arguments ...string) string {
	result := testbed.Run(c, append(arguments, "--url", c.url, "--api-key", "admin-secret", "--minor-units")...)
	if result.Code != 0 {
		c.Fatalf("%v: %s%s", arguments, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func (c *campaign) awaitAll(what string, bidders []*bidder, holds func(*bidder) bool) {
	c.Helper()
	for _, b := range bidders {
		testbed.Eventually(c, what, func() bool { return holds(b) })
	}
}

// chargedHold is a row of "hotledger holds --charged".
type chargedHold struct {
	Account, Key string
	Metadata     ledger.Metadata
}

func (c *campaign) chargedHolds() (holds []chargedHold) {
	testbed.Must(c, json.Unmarshal([]byte(c.command("holds", "acme", "--budgets", "--charged", "--json")), &holds))
	return holds
}

// correct reports what the log of a dead bidder says was spent from a hold.
func (c *campaign) correct(hold chargedHold, dead *bidder) {
	var used int64
	for _, line := range dead.lines() {
		if line.hold == hold.Key {
			used += line.price
		}
	}
	c.command("renewal", hold.Account, "0", "--ref", hold.Key, "--used", fmt.Sprint(used))
}

// awaitExpiries waits until the bidders have no open hold, and so each of theirs has been charged.
func (c *campaign) awaitExpiries(names ...string) {
	testbed.Eventually(c, "the holds of the absent to expire", func() bool {
		for hold, err := range c.client.FindHolds(c.Context(), ledger.HoldQuery{Account: "acme", Budgets: true}) {
			testbed.Must(c, err)
			made, err := c.client.Operation(c.Context(), hold.Account, hold.Key)
			testbed.Must(c, err)
			if slices.Contains(names, made.Metadata["bidder"]) {
				return false
			}
		}
		return true
	})
}

func TestBiddersPayForExactlyTheirWinsWithinTheBudget(t *testing.T) {
	c := startCampaign(t)
	bidders := make([]*bidder, 20)
	for i := range bidders {
		bidders[i] = startBidder(t, c.url, strconv.Itoa(i), funded, capped)
	}
	c.awaitAll("the bidders to start", bidders, func(b *bidder) bool { return len(b.lines()) > 0 })
	c.command("account", "unfreeze", "acme")
	c.awaitAll("every bidder to win", bidders, func(b *bidder) bool { return len(b.lines()) > 10 })

	killed, stopped, cutOff, deafened := bidders[:2], bidders[2:4], bidders[4:6], bidders[6:8]
	for i := range 2 {
		killed[i].signal(syscall.SIGUSR1)
		stopped[i].signal(syscall.SIGSTOP)
		cutOff[i].link.Store(int32(cut))
		deafened[i].link.Store(int32(deaf))
	}
	// A deaf bidder's voids still arrive, but it renews nothing.
	c.awaitExpiries("0", "1", "2", "3", "4", "5", "6", "7")
	corrected := 0
	for _, hold := range c.chargedHolds() {
		if number, _ := strconv.Atoi(hold.Metadata["bidder"]); number < len(killed) {
			c.correct(hold, killed[number])
			corrected++
		}
	}
	for i := range 2 {
		stopped[i].signal(syscall.SIGCONT)
		cutOff[i].link.Store(int32(sound))
		deafened[i].link.Store(int32(sound))
	}

	// The absent ones give back what they did not spend, and the campaign runs to its end.
	c.awaitDelivery(bidders)
	living := bidders[len(killed):]
	for _, b := range living {
		b.signal(syscall.SIGTERM)
	}
	for _, b := range living {
		testbed.Must(t, b.Wait())
	}

	if left, held := c.chargedHolds(), c.read("acme").Held; corrected == 0 || len(left) > 0 || held != 0 {
		t.Errorf("%d holds were corrected, %v are still charged, and %d is held", corrected, left, held)
	}
	c.compareBooks(bidders, living)
}

// awaitDelivery waits until the bidders have been paid for 99% of each budget.
func (c *campaign) awaitDelivery(bidders []*bidder) {
	for account, opening := range map[string]int64{funded: budget, capped: 0} {
		testbed.Eventually(c, "99% of "+account+" to be delivered", func() bool {
			// The balance comes first, because it costs less to read than the logs.
			return opening-c.read(account).Balance >= budget*99/100 &&
				logged(bidders, account, "paid", "late") >= budget*99/100
		})
	}
}

func (c *campaign) compareBooks(bidders, living []*bidder) {
	for account, opening := range map[string]int64{funded: budget, capped: 0} {
		charged := opening - c.read(account).Balance
		paid, late := logged(bidders, account, "paid", "late"), logged(bidders, account, "late")
		unpaid, counted := logged(living, account, "unpaid"), logged(living, account, "counted")
		c.Logf("%s: of %d, %d was charged and %d paid, %d of it late; %d was not paid, and the leases count %d",
			account, budget, charged, paid, late, unpaid, counted)
		if charged != paid || paid > budget || counted != unpaid || late == 0 || unpaid == 0 {
			c.Errorf("the figures of %s are wrong", account)
		}
	}
	if result := testbed.Run(c, append([]string{"reconcile"}, c.stores...)...); result.Code != 0 {
		c.Errorf("reconcile found %s%s", result.Stdout, result.Stderr)
	}
}
