package sdk

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const page = `<!doctype html><title>A customer's page</title><script type="importmap">{"imports": {
	"hotledger": "/node_modules/hotledger/dist/index.js",
	"uuid": "/node_modules/uuid/dist/index.js",
	"eventsource-parser": "/node_modules/eventsource-parser/dist/index.js",
	"standardwebhooks": "/node_modules/standardwebhooks/dist/index.mjs"
}}</script>`

// inABrowser has a page of another origin read and stream with a token that Node made.
func inABrowser(t *testing.T, node, project string) {
	chromium := testbed.Need(t, "chromium")
	write(t, project, "index.html", page)
	write(t, project, "keys", "tests admin "+apiKey)
	site := httptest.NewServer(http.FileServer(http.Dir(project)))
	defer site.Close()
	server := testbed.Serve(t, "--api-keys", project+"/keys", "--cors-origins", site.URL)
	direct := testbed.MustGet(client.New(server.URL, client.Config{APIKey: apiKey}))
	defer direct.Close()
	testbed.MustGet(direct.CreateAccount(t.Context(), ledger.NewAccount{ID: "mine", OpeningBalance: 100}))
	token := run(t, project, node, "--input-type=module", "-e", fmt.Sprintf(`import { Hotledger } from "hotledger";
		process.stdout.write((await new Hotledger(%q, { apiKey: %q }).createToken({ accounts: ["mine"] })).token)`,
		server.URL, apiKey))

	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.WSURLReadTimeout(testbed.Patience),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*testbed.Patience)
	defer cancel()
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer endBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	if _, err := chromedp.Run(ctx, chromedp.Steps(chromedp.Navigate(site.URL))); err != nil {
		t.Fatal(err)
	}
	want := func(script, outcome string) {
		t.Helper()
		got, err := chromedp.Run(
			ctx,
			chromedp.Evaluate[string]("(async () => String("+script+"))()", chromedp.EvalAwaitPromise),
		)
		if err != nil || got != outcome {
			t.Fatalf("%s\ngave %q (%v), want %q", script, got, err, outcome)
		}
	}
	want(`(window.sdk = await import("hotledger")).newKey()[14]`, "7")
	want(
		fmt.Sprintf(
			`(await (window.client = new sdk.Hotledger(%q, { apiKey: %q })).getAccount("mine")).balance`,
			server.URL,
			token,
		),
		"100",
	)
	want(`await client.getAccount("theirs").catch((error) => error instanceof sdk.ForbiddenError)`, "true")
	// The browser may have sent the debit once already, and shown only the reply to its own resend.
	want(`await new sdk.Hotledger(location.origin, {
		attempts: 1,
		fetch: async () => Response.json({ title: "", status: 503, code: "unavailable", detail: "" }, { status: 503 }),
	}).debit("mine", { amount: 1 }).catch((error) => error.name)`, "DoubtError")
	want(`(await (window.states = client.stream(["mine"])).next()).value.balance`, "100")
	testbed.MustGet(direct.Debit(t.Context(), "mine", 30))
	want(`(await states.next()).value.balance`, "70")
}
