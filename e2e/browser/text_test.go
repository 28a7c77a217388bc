package browser

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMarkupInUsersTextShowsAsText(t *testing.T) {
	t.Parallel()
	const markup = `"><img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp;`
	s := serve(t)
	ctx := t.Context()
	account := acme()
	account.Metadata = ledger.Metadata{"<b>name</b>": markup, "lines": "a\u2028b\n\ndata: {}"}
	s.create(t, account)
	b := open(t, s.URL+acmePage)
	b.reads("#balance", "1,000.00")

	testbed.MustGet(
		s.Hold(ctx, "acme", 100, client.Key(markup), client.Metadata(ledger.Metadata{markup: "<i>value</i>"})),
	)
	b.reads("#available", "999.00")
	b.shows("#details", "<b>name</b>\n"+markup)
	b.shows("#entries td.details", markup+" <i>value</i>")
	b.activate("#tab [value=holds]")
	b.reads("#holds td.key", markup)
	b.activate("#holds a")
	b.shows("#operation", markup+" <i>value</i>")
	if got := b.js(`[window.ran, document.querySelectorAll("main :is(img, script, i)").length]`); got != ",0" {
		t.Errorf("ran, elements = %s", got)
	}

	b.js(fmt.Sprintf(`location.hash = "#/accounts/" + encodeURIComponent(%q)`, markup))
	b.reads("h1", markup)
	b.shows("main", "There is no account with this id")
}

func TestDownloadHasEveryEntryAndNoFormula(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	s.create(
		t,
		ledger.NewAccount{
			ID:             "acme",
			Scale:          new(9),
			OpeningBalance: ledger.MaxAmount,
			Settings:       ledger.Settings{Timezone: "Asia/Kolkata"},
		},
	)
	keys := [][2]string{
		{"=1+1", "'=1+1"},
		{"+1", "'+1"},
		{"-1", "'-1"},
		{"@A1", "'@A1"},
		{"a;=1+1", "a;'=1+1"},
		{`a,"b"`, `a,"b"`},
	}
	const note = "\"ü\";=1+1\n=2+2"
	operations := make([]ledger.Operation, 1_100)
	for i := range operations {
		operations[i] = ledger.Operation{Type: ledger.Debit, Account: "acme", Amount: 1}
	}
	for i, key := range keys {
		operations[i].Key, operations[i].Metadata = key[0], ledger.Metadata{"note": note}
	}
	s.Batch(ctx, operations)

	b := open(t, s.URL+acmePage)
	b.reads("#entries tbody tr:first-child td:first-child", "1,101")
	b.activate("#entries footer button:last-child")
	b.reads("#entries tbody tr:first-child td:first-child", "1,081")

	// Half a date reads as none, which would save every entry.
	b.js(`document.querySelector("#first-day").focus()`)
	b.press("12")
	b.activate("#download")
	b.reads("#first-day-error", "Finish this date, or clear it.")
	b.is(`[document.activeElement.id, document.querySelector("#download-state").textContent]`, "first-day,")
	b.set("#first-day", "2001-02-03")
	b.set("#last-day", "2100-01-01")

	dir := t.TempDir()
	testbed.MustGet(
		chromedp.CallBrowser(
			b.ctx,
			browser.SetDownloadBehavior,
			browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir},
		),
	)
	b.activate("#download")
	b.reads("#download-state", "Saved 1,101 entries.")
	var file []byte
	testbed.Eventually(t, "the file", func() bool {
		file, _ = os.ReadFile(filepath.Join(dir, "acme-entries-from-2001-02-03-to-2100-01-01.csv"))
		return len(file) > 0
	})

	rows := testbed.MustGet(csv.NewReader(strings.NewReader(string(file))).ReadAll())[1:]
	if len(rows) != 1_101 {
		t.Fatalf("%d rows", len(rows))
	}
	for i, row := range rows {
		if row[0] != strconv.Itoa(i+1) {
			t.Fatalf("row %d is %q", i+1, row)
		}
	}
	if got := strings.Join(rows[1][3:7], " "); got != "debit -0.000000001 9007199.254740990 0.000000000" {
		t.Errorf("the first debit is %q", got)
	}
	want := testbed.MustGet(s.Account(ctx, "acme")).
		UpdatedAt.In(time.FixedZone("", 330*60)).
		Format("2006-01-02T15:04:05.000Z07:00")
	if rows[1_100][1] != want {
		t.Errorf("the last entry's time is %s, want %s", rows[1_100][1], want)
	}
	for i, key := range keys {
		var metadata ledger.Metadata
		row := rows[i+1]
		err := json.Unmarshal([]byte(row[10]), &metadata)
		if err != nil || metadata["note"] != note || row[2] != key[1] {
			t.Errorf("the key %q gave %q (%v)", key[0], row, err)
		}
	}
	if strings.Contains(string(file), ";=") || strings.Contains(string(file), "\n=") {
		t.Error("a spreadsheet that splits on semicolons would find a formula")
	}

	b.set("#last-day", "2001-02-03")
	b.shows("#entries", "No entries in this range")
}

func TestAmountsAndTimesAreExact(t *testing.T) {
	t.Parallel()
	b := open(t, serve(t).URL)
	b.js(
		`Object.assign(window, await import("./assets/money.js"),
			await import("./assets/time.js"), await import("./assets/hours.js"))`,
	)
	midnight := func(day, zone string) string { return fmt.Sprintf("iso(fromWall(Date.parse(%q), %q))", day, zone) }
	for expression, want := range map[string]string{
		`money(9007199254740991, 2)`:  "90,071,992,547,409.91",
		`money(-9007199254740991, 9)`: "-9,007,199.254740991",
		`money(-5, 3)`:                "-0.005",
		`money(1000, 0)`:              "1,000",
		`money(available({balance: -9007199254740991, held: 2}), 0)`: "-9,007,199,254,740,993",

		`parseAmount("90071992547409.91", 2)`:                 "9007199254740991",
		`parseAmount(" 1,234.5 ", 2)`:                         "123450",
		`parseAmount(".07", 2)`:                               "7",
		`parseAmount("3.00", 0)`:                              "3",
		`parseAmount("90071992547409.92", 2)`:                 "The largest amount is 90,071,992,547,409.91.",
		`parseAmount("1,234", 3)`:                             "1,234 can be read in two ways. Write 1234 or 1.2340.",
		`parseAmount("1.250", 2)`:                             "1.250 can be read in two ways. Write 1250 or 1.25.",
		`parseAmount("12.345", 2)`:                            "12.345 can be read in two ways. Write 12345 or use at most 2 decimal places.",
		`parseAmount("0.345", 2)`:                             "This account has 2 decimal places, and amounts are never rounded.",
		`parseAmount("1.000,50", 2)`:                          "Write a positive amount in digits, with at most one point.",
		`parseAmount(editableAmount(-1234, 3), 3, -Infinity)`: "-1234",
		`parseAmount("1e3", 2)`:                               "Write a positive amount in digits, with at most one point.",
		`parseAmount("-1", 2)`:                                "Write a positive amount in digits, with at most one point.",
		`parseAmount("0.00", 2)`:                              "The amount must be above zero.",

		`formatTime("2026-01-01T00:00:00Z", "Asia/Kathmandu")`:         "2026-01-01 05:45:00",
		`formatTime("2026-01-01T00:00:00Z", "America/St_Johns")`:       "2025-12-31 20:30:00",
		`formatWithOffset("2026-01-01T00:00:00Z", "America/St_Johns")`: "2025-12-31T20:30:00.000-03:30",

		`Object.values(parseHours("Sat - Mon 9–17:30"))`: "mon,sat,sun,09:00,17:30",
		`parseHours("9:75-24:00")`:                       "9:75 is not a time of day from 00:00 to 23:59.",

		midnight("2026-03-29", "Europe/Berlin"):  "2026-03-28T23:00:00.000Z",
		midnight("2026-02-01", "Asia/Kathmandu"): "2026-01-31T18:15:00.000Z",
		// That day has no midnight.
		midnight("2023-09-03", "America/Santiago"): "2023-09-03T04:00:00.000Z",
	} {
		got := b.js("await Promise.resolve().then(() => " + expression + ").catch((error) => error.message)")
		if got != want {
			t.Errorf("%s = %q, want %q", expression, got, want)
		}
	}
}
