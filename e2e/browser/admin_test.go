package browser

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/ledger"
)

func TestKeyPrompt(t *testing.T) {
	t.Parallel()
	keys := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(keys, []byte("ops admin "+adminSecret+"\nviewer read read-secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := serve(t, "--api-keys", keys)
	s.create(t, acme())

	b := open(t, s.URL+acmePage)
	b.reads("h1", "Sign in")
	b.reads("#signin [role=alert]", "")
	b.fill("#key", "wrong\r")
	b.shows("#signin", "does not know that key")

	b.fill("#key", "read-secret\r")
	b.reads("#balance", "1,000.00")
	b.reads("#role", "read key")
	b.reads("#top-up, #freeze", "")
	must(s.Debit(t.Context(), "acme", 100))
	b.reads("#balance", "999.00")
	b.do(chromedp.Reload())
	b.reads("#balance", "999.00")

	b.activate("#forget")
	b.reads("h1", "Sign in")
	if kept := b.js("JSON.stringify([location.href, sessionStorage, localStorage, document.cookie])"); strings.Contains(kept, "secret") {
		t.Errorf("the key is still in the browser: %s", kept)
	}
	b.fill("#key", adminSecret+"\r")
	b.reads("#top-up, #freeze", "Freeze|Top up")
}

func TestTopUpAndFreeze(t *testing.T) {
	t.Parallel()
	s, ctx := serve(t), t.Context()
	s.create(t, acme())
	b := open(t, s.URL+acmePage)

	b.activate("#top-up")
	b.fill("#amount", "12.345\r")
	b.shows("#dialog-error", "never rounded")
	b.fill("#amount", "90071992547409.91\r")
	b.shows("#dialog-error", "Not applied")
	b.fill("#amount", "19.99\r")
	b.reads("#outcome", "Added 19.99 EUR.")
	b.reads("#balance", "1,019.99")
	if account := must(s.Account(ctx, "acme")); account.Balance != 101_999 || account.Version != 2 {
		t.Errorf("after one top-up: %+v", account)
	}

	b.activate("#freeze")
	b.activate("#confirm")
	b.reads(".title .badge", "Frozen")
	if _, err := s.Debit(ctx, "acme", 1); !errors.Is(err, ledger.AccountFrozen) {
		t.Errorf("a debit after the freeze: %v", err)
	}
	b.reads("dialog", "")
	b.activate("#freeze")
	b.activate("#confirm")
	b.reads(".title .badge", "Active")
	must(s.Debit(ctx, "acme", 1))
}

func TestTopUpWhoseReplyIsLostAppliesOnce(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.create(t, acme())
	var credits atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodPost && credits.Add(1) == 1 {
			return errors.New("the reply is lost")
		}
		return nil
	}
	// Under a path prefix too, as a company's gateway may put it.
	front := httptest.NewServer(http.StripPrefix("/ledger", proxy))
	t.Cleanup(front.Close)

	b := open(t, front.URL+"/ledger"+acmePage)
	b.activate("#top-up")
	b.fill("#amount", "50\r")
	b.shows("#dialog-error", "Not confirmed")

	b.do(chromedp.Reload())
	b.activate("#top-up")
	b.shows("dialog", "A top-up of 50.00 EUR was sent")
	b.activate("#confirm")
	b.reads("#outcome", "Added 50.00 EUR.")
	if account := must(s.Account(t.Context(), "acme")); account.Balance != 105_000 || credits.Load() != 2 {
		t.Errorf("after %d attempts: %+v", credits.Load(), account)
	}
}
