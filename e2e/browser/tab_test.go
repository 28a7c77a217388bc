// Package browser tests the dashboard in headless Chromium, against the built binary.
package browser

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(thenEndBrowser{m}) }

type thenEndBrowser struct{ *testing.M }

func (m thenEndBrowser) Run() int {
	code := m.M.Run()
	if chromium.end != nil {
		chromium.end()
	}
	return code
}

// service is a running hotledger and an admin's client of it.
type service struct {
	*testbed.Server
	*client.Client
}

const adminSecret = "admin-secret"

func serve(t *testing.T, flags ...string) service {
	t.Helper()
	server := testbed.Serve(t, flags...)
	c := testbed.MustGet(client.New(server.URL, client.Config{APIKey: adminSecret}))
	t.Cleanup(c.Close)
	return service{server, c}
}

func (s service) create(t *testing.T, accounts ...ledger.NewAccount) {
	t.Helper()
	for _, created := range s.CreateAccounts(t.Context(), accounts) {
		if created.Err != nil {
			t.Fatal(created.Err)
		}
	}
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

// chromium is the one browser of all tests. Each has a window of its own, and by its port an origin of its own.
var chromium struct {
	sync.Mutex
	ctx context.Context
	end context.CancelFunc
}

func sharedBrowser(t *testing.T) context.Context {
	t.Helper()
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.ctx == nil {
		options := append(
			chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(
				testbed.Need(t, "chromium"),
			),
			chromedp.WindowSize(1280, 900),
			chromedp.WSURLReadTimeout(testbed.Patience),
			chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("lang", "en-US"),
		)
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox)
		}
		allocator, end := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, closeFirst := chromedp.NewContext(allocator)
		chromium.ctx, chromium.end = ctx, func() { closeFirst(); end() }
		testbed.MustGet(chromedp.Run(chromium.ctx, chromedp.Steps()))
	}
	return chromium.ctx
}

// open shows a page in a new window. Any exception, or anything that the
// content security policy blocks, fails the test, unless its text has an expected phrase.
func open(t *testing.T, url string, expected ...string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(sharedBrowser(t))
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if slices.ContainsFunc(
				expected,
				func(phrase string) bool { return strings.Contains(fmt.Sprint(message), phrase) },
			) {
				continue
			}
			// Refusals and outages are logged as network errors, and tests cause those.
			if message.IsException() || message.Type == "error" && message.Source != "network" {
				t.Errorf("the browser's console: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		reading.Wait()
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	evaluate(b, chromedp.Steps(steps...))
}

func evaluate[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testbed.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// js gives the value of an expression, which may await, as text.
func (b tab) js(expression string) string {
	b.t.Helper()
	return evaluate(b, textOf(expression))
}

func textOf(expression string) chromedp.Action[string] {
	return chromedp.Evaluate[string]("(async () => String("+expression+"))()", chromedp.EvalAwaitPromise)
}

// await waits until the expression's value is accepted.
func (b tab) await(expression, want string, accept func(got, want string) bool) {
	b.t.Helper()
	for deadline := time.Now().Add(testbed.Patience); ; time.Sleep(25 * time.Millisecond) {
		// An expression fails if the page reloads under it, and is then tried again.
		got, err := chromedp.Run(b.ctx, textOf(expression))
		if err == nil && accept(got, want) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s\nis %q (%v), want %q. The page says:\n%s",
				expression, got, err, want, b.js("document.body.innerText"))
		}
	}
}

func visibleText(selector string) string {
	return fmt.Sprintf(
		"[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join('|')",
		selector,
	)
}

// reads waits until the visible matches of the selector, joined by |, read exactly so.
func (b tab) reads(selector, text string) {
	b.t.Helper()
	b.await(visibleText(selector), text, func(got, want string) bool { return got == want })
}

// shows is reads for a part of the text.
func (b tab) shows(selector, text string) {
	b.t.Helper()
	b.await(visibleText(selector), text, strings.Contains)
}

// activate presses a button or link by keyboard.
func (b tab) activate(selector string) {
	b.t.Helper()
	b.await(
		fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector+":not(:disabled)"),
		"true",
		strings.EqualFold,
	)
	b.js(fmt.Sprintf("document.querySelector(%q).focus()", selector))
	b.press("\r")
}

// fill types over what a field holds.
func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector), "true", strings.EqualFold)
	b.js(fmt.Sprintf("((field) => (field.focus(), field.select()))(document.querySelector(%q))", selector))
	b.press(text)
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// set gives a field a value that is awkward to type, such as a date.
func (b tab) set(selector, value string) {
	b.t.Helper()
	b.await(fmt.Sprintf("!!document.querySelector(%q)", selector), "true", strings.EqualFold)
	b.js(
		fmt.Sprintf(
			`((field) => (field.value = %q, field.dispatchEvent(new Event("change"))))(document.querySelector(%q))`,
			value,
			selector,
		),
	)
}

// is waits until an expression has a value.
func (b tab) is(expression, want string) {
	b.t.Helper()
	b.await(expression, want, func(got, want string) bool { return got == want })
}

// visit goes to an account as a link does, and waits for its page.
func (b tab) visit(account string) {
	b.t.Helper()
	b.js(fmt.Sprintf("location.hash = %q", "#/accounts/"+account))
	id, _, _ := strings.Cut(account, "?")
	b.reads(".title h1", id)
}

// confirm waits for a dialog's review to say something, and sends it.
func (b tab) confirm(review string) {
	b.t.Helper()
	b.shows("#review", review)
	b.activate("#confirm")
}
