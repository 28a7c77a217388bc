// Package recipes plays the shell sessions of the manual against the built binary.
//
// In a console block, "$ " starts a command, an indented line continues it, and
// the other lines are its output, in which "…" stands for anything. A page that
// tells its reader to run "hotledger serve --test-clock --clock-start TIME" is played on that clock.
package recipes

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const documentedURL = "http://127.0.0.1:8080"

func TestRecipes(t *testing.T) {
	sections := strings.Split(page(t, "docs/recipes.md"), "\n## ")
	functions := blocks(sections[0], "sh")
	for _, section := range sections[1:] {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			play(t, functions, section)
		})
	}
}

func TestGuideToAds(t *testing.T) { playGuide(t, "docs/guide-ads.md") }

func TestGuideToBilling(t *testing.T) { playGuide(t, "docs/guide-billing.md") }

func TestGrantsPage(t *testing.T) { playGuide(t, "docs/grants.md") }

func TestUsagePage(t *testing.T) { playGuide(t, "docs/usage.md") }

func TestGuideToPayments(t *testing.T) { playGuide(t, "docs/guide-payments.md") }

func TestGuideToFinance(t *testing.T) { playGuide(t, "docs/guide-finance.md") }

func TestAllowancesPage(t *testing.T) { playGuide(t, "docs/allowances.md") }

// playGuide plays a whole page as one session.
func playGuide(t *testing.T, path string) {
	t.Parallel()
	text := page(t, path)
	play(t, blocks(text, "sh"), text)
}

func TestReadme(t *testing.T) { play(t, "", page(t, "README.md")) }

func TestAccountsPage(t *testing.T) { play(t, "", page(t, "docs/accounts.md")) }

func TestBudgetsPage(t *testing.T) { play(t, "", page(t, "docs/budgets.md")) }

func TestHoldsPage(t *testing.T) { play(t, "", page(t, "docs/holds.md")) }

func TestFilesPage(t *testing.T) { play(t, "", page(t, "docs/files.md")) }

func TestStatementsPage(t *testing.T) { play(t, "", page(t, "docs/statements.md")) }

func TestCommandLinePage(t *testing.T) { play(t, "", page(t, "docs/cli.md")) }

func TestTestingPage(t *testing.T) { play(t, "", page(t, "docs/testing.md")) }

func TestClientsPage(t *testing.T) { play(t, "", page(t, "docs/sdks.md")) }

func page(t *testing.T, path string) string {
	t.Helper()
	return testbed.ReadFile(t, "../../"+path)
}

// blocks joins the fenced blocks of one language.
func blocks(text, language string) string {
	var joined strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		joined.WriteString(block[1])
	}
	return joined.String()
}

type step struct{ command, output string }

func steps(session string) []step {
	var all []step
	for _, text := range strings.Split("\n"+session, "\n$ ")[1:] {
		lines := strings.Split(text, "\n")
		end := 1
		for end < len(lines) && strings.HasPrefix(lines[end], " ") {
			end++
		}
		all = append(all, step{strings.Join(lines[:end], "\n"), strings.TrimSpace(strings.Join(lines[end:], "\n"))})
	}
	return all
}

func (s step) shows(output string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(s.output), "…", ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(strings.TrimSpace(output))
}

// receiveEvents gives the flags for a webhook receiver that appends each event to events.jsonl in a
// folder. It answers 503 while that folder has a file named receiver.down.
func receiveEvents(t *testing.T, dir string) []string {
	file, err := os.OpenFile(filepath.Join(dir, "events.jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := os.Stat(filepath.Join(dir, "receiver.down")); err == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		event, err := io.ReadAll(r.Body)
		if err == nil {
			_, err = file.Write(append(event, '\n'))
		}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(func() {
		receiver.Close()
		file.Close()
	})
	return []string{"--webhook-url", receiver.URL, "--webhook-secret", "whsec_" + strings.Repeat("A", 32)}
}

var (
	read      = regexp.MustCompile(`^(get|usage|grep|hotledger events list) `)
	testClock = regexp.MustCompile(`hotledger serve (--test-clock --clock-start [0-9TZ:+-]+(?: --partitions [0-9]+)?)`)
)

// clockFlags gives the flags for the test clock that a page asks for, if it does, and for the partitions after them.
func clockFlags(text string) []string {
	if asked := testClock.FindStringSubmatch(text); asked != nil {
		return strings.Fields(asked[1])
	}
	return nil
}

func play(t *testing.T, functions, text string) {
	t.Helper()
	bash := testbed.Need(t, "bash")
	testbed.Need(t, "curl")
	session := steps(blocks(text, "console"))
	if len(session) == 0 {
		t.Fatal("there is no console session to play")
	}
	dir := t.TempDir()
	server := testbed.Serve(t, append(receiveEvents(t, dir), clockFlags(text)...)...)
	functions += `hotledger() { "$BINARY" "$@"; }` + "\n"

	for _, s := range session {
		// Another spelling of the address would reach whatever runs on that port.
		script := strings.ReplaceAll(functions+s.command, documentedURL, server.URL)
		if strings.Contains(strings.ReplaceAll(script, server.URL, ""), ":8080") {
			t.Fatalf("write the address as %s in: %s", documentedURL, s.command)
		}
		for deadline := time.Now().Add(testbed.Patience); ; time.Sleep(50 * time.Millisecond) {
			shell := exec.CommandContext(t.Context(), bash, "-c", script)
			shell.Dir = dir
			shell.Env = append(os.Environ(),
				"BINARY="+testbed.Binary(t), "HOTLEDGER_URL="+server.URL, "no_proxy=127.0.0.1")
			output, err := shell.CombinedOutput()
			if s.shows(string(output)) && (err == nil || s.output != "") {
				break
			}
			// Only a read is repeated, as its reader would while a background job catches up.
			if !read.MatchString(s.command) || time.Now().After(deadline) {
				t.Fatalf("$ %s\ngave (%v)\n%s\nbut the page shows\n%s", s.command, err, output, s.output)
			}
		}
	}
}
