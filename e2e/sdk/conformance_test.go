package sdk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const (
	apiKey = "conformance-secret"
	// spendKey has the role spend, and so may not force.
	spendKey = "spending-secret"
)

// stories are played by every client, and must leave the same ledger.
var stories = []struct {
	name string
	play func(*story)
}{
	{"operations", everyOperation}, {"refusals", refusalsAreTyped}, {"limits", largestAmountAndOddText},
	{"legs", legsAndTheirRefunds}, {"lock", theLockIsSetThroughALostReply},
	{"retries", retriesKeepTheKey}, {"retry-after", retryAfterIsHeeded}, {"doubts", onlyASuccessOrAVoidEndsADoubt},
	{"no-doubt", whatNeverArrivedIsNotInDoubt}, {"accounts", accountsThroughLostReplies},
	{"batch", batchesSettleEachItem}, {"long-batch", aLongBatchIsSplit}, {"atomic", atomicBatches},
	{"merge", mergedCallsKeepTheirVerdicts}, {"storm", aStormChargesEachCallOnce},
	{"pages", pagesThroughLostReplies}, {"feed", theFeedResumesAndFollows}, {"stream", streamsReconnect},
	{"eligibility", eligibilityStartsOverAfterABreak},
	{"stray-refusal", anotherCallersRefusalIsNotBelieved},
	{"stray-reply", aReplyAboutAnotherAccountOrKeyIsNotBelieved},
	{"request-id", errorsNameTheirRequest}, {"test-clock", theClockMovesOnceAndEventsAreResent},
	{"handshake", aFailedHandshakeIsNotInDoubt},
}

// TestClients runs each client, from its installed package, through the stories and the manual's samples.
func TestClients(t *testing.T) {
	var reference []string
	t.Run("go", func(t *testing.T) {
		s := newSuite(t, new(goDriver).do)
		reference = s.playShared(t)
		s.play(t, "cancel", aCancelledCallIsInDoubt)
	})
	conform := func(t *testing.T, d driver) *suite {
		s := newSuite(t, d)
		if books := s.playShared(t); reference != nil && !t.Failed() {
			compareBooks(t, books, reference)
		}
		s.play(t, "with-hold", withHoldCapturesOrReleases)
		s.play(t, "thrown-cost", withHoldChargesACostThoughTheWorkThrows)
		s.play(t, "unpaid-cost", withHoldChargesWhatCanBePaid)
		s.play(t, "raised-hold", theWorkCanRaiseItsHold)
		s.play(t, "renewals", withHoldRenewsAndSaysWhenToStop)
		s.play(t, "webhooks", webhooksAreVerified)
		s.play(t, "loose-types", whatGoCannotSendIsRefused)
		s.play(t, "long-pause", aVeryLongRetryAfterEndsTheCall)
		return s
	}
	t.Run("typescript", func(t *testing.T) {
		t.Parallel()
		node := needNode(t)
		project := installNode(t)
		copyFolder(t, "drivers", project)
		conform(t, startDriver(t, command(project, node, "driver.js"))).play(t, "cancel", aCancelledCallIsInDoubt)
		t.Run("samples", func(t *testing.T) { typeScriptSamples(t, node, project) })
		t.Run("browser", func(t *testing.T) { inABrowser(t, node, project) })
	})
	t.Run("python", func(t *testing.T) {
		t.Parallel()
		python := needPython(t, "httpx, build, setuptools, pip")
		project := installPython(t, python)
		copyFolder(t, "drivers", project)
		t.Run("blocking", func(t *testing.T) {
			t.Parallel()
			conform(t, startDriver(t, command(project, python, "driver.py", "blocking")))
		})
		t.Run("asyncio", func(t *testing.T) {
			t.Parallel()
			conform(
				t,
				startDriver(t, command(project, python, "driver.py", "asyncio")),
			).play(t, "cancel", aCancelledCallIsInDoubt)
		})
		for _, story := range []string{"forks", "loops", "streams"} {
			t.Run(story, func(t *testing.T) {
				// Python prints a warning for each connection that is left open.
				warnings := run(
					t,
					project,
					python,
					"-W",
					"always::ResourceWarning",
					"sharing.py",
					story,
					testbed.Serve(t).URL,
				)
				if warnings != "" {
					t.Error(warnings)
				}
			})
		}
		t.Run("samples", func(t *testing.T) { pythonSamples(t, python, project) })
	})
}

// suite is one client with a service of its own.
type suite struct {
	driver   driver
	address  string
	webhooks *receiver
	// direct goes round the proxy.
	direct *client.Client
}

func newSuite(t *testing.T, d driver) *suite {
	dir := t.TempDir()
	webhooks := newReceiver(t)
	write(t, dir, "keys", "tests admin "+apiKey+"\nworker spend "+spendKey)
	server := testbed.Serve(t, "--api-keys", dir+"/keys",
		"--webhook-url", webhooks.URL, "--webhook-secret", oldSecret+","+secret)
	direct := testbed.MustGet(client.New(server.URL, client.Config{APIKey: apiKey}))
	t.Cleanup(direct.Close)
	return &suite{d, server.URL, webhooks, direct}
}

var uuidV7 = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`)

// playShared returns the ledger that the stories leave, without its times and with all made-up keys alike.
func (s *suite) playShared(t *testing.T) (books []string) {
	for _, story := range stories {
		s.play(t, story.name, story.play)
	}
	for page, err := range s.direct.Feed(t.Context(), ledger.FeedQuery{}) {
		for _, e := range testbed.MustGet(page, err).Data {
			line := fmt.Sprintf(
				"%s #%05d %s key=%q ref=%q amount=%d balance=%d held=%d %q",
				e.Account,
				e.Version,
				e.Type,
				e.Key,
				e.Ref,
				e.Amount,
				e.Balance,
				e.Held,
				e.Metadata,
			)
			if strings.HasPrefix(e.Key, "§") {
				line = strings.Replace(line, e.Key, "§", 1)
			}
			books = append(books, uuidV7.ReplaceAllString(line, "UUIDv7"))
		}
	}
	slices.Sort(books)
	return books
}

func compareBooks(t *testing.T, books, reference []string) {
	for i := range min(len(books), len(reference)) {
		if books[i] != reference[i] {
			t.Fatalf("the ledger has\n%s\nwhere the Go client's has\n%s", books[i], reference[i])
		}
	}
	if len(books) != len(reference) || len(books) == 0 {
		t.Fatalf("the ledger has %d entries, and the Go client's %d", len(books), len(reference))
	}
}

// story has a proxy, a new client, and an account of 1,000. In calls and answers, $ stands for its id.
type story struct {
	*testing.T
	*suite
	*proxy
	id string
}

func (s *suite) play(t *testing.T, name string, play func(*story)) {
	t.Run(name, func(t *testing.T) {
		story := &story{t, s, newProxy(t, s.address), name}
		testbed.MustGet(s.direct.CreateAccount(t.Context(), ledger.NewAccount{ID: name, OpeningBalance: 1000}))
		story.connect(config{})
		play(story)
	})
}

type config struct {
	URL       string     `json:"url"`
	APIKey    string     `json:"api_key"`
	Ack       ledger.Ack `json:"ack,omitempty"`
	Attempts  int        `json:"attempts,omitempty"`
	TimeoutMS int        `json:"timeout_ms,omitempty"`
	Merge     bool       `json:"merge,omitempty"`
}

func (s *story) connect(c config) {
	s.Helper()
	c.URL, c.APIKey = cmp.Or(c.URL, s.URL), cmp.Or(c.APIKey, apiKey)
	s.do("connect", c).is("null")
}

func (s *story) do(command string, argument any) answer {
	s.Helper()
	about := command + " " + string(testbed.MustGet(json.Marshal(argument)))
	return answer{s.T, about, s.id, parse(s.driver(s.T, command, argument))}
}

func (s *story) parseCall(format string, args ...any) call {
	return parseCall(strings.ReplaceAll(fmt.Sprintf(format, args...), "$", s.id))
}

func (s *story) call(format string, args ...any) answer {
	s.Helper()
	return s.do("call", s.parseCall(format, args...))
}

func (s *story) open(format string, args ...any) {
	s.Helper()
	s.do("open", s.parseCall(format, args...)).is("null")
}

func (s *story) next() answer {
	s.Helper()
	return s.do("next", nil)
}

// all gives an iterator's values as one list.
func (s *story) all(iterator string) answer {
	s.Helper()
	s.open("%s", iterator)
	values := []any{}
	for value := s.next().value; value != nil; value = s.next().value {
		values = append(values, value)
	}
	return answer{s.T, iterator, s.id, values}
}

// has checks the story's account as the service itself gives it.
func (s *story) has(balance, held int64) {
	s.Helper()
	account := testbed.MustGet(s.direct.Account(s.Context(), s.id))
	if account.Balance != balance || account.Held != held {
		s.Fatalf("the account has %d with %d held, want %d with %d", account.Balance, account.Held, balance, held)
	}
}

func (s *story) sent(count int) []request {
	s.Helper()
	requests := s.seen()
	if len(requests) != count {
		s.Fatalf("the client sent %d requests, want %d", len(requests), count)
	}
	return requests
}

// list repeats a piece of JSON as the items of a list.
func list(item string, count int) string {
	return "[" + strings.Join(slices.Repeat([]string{item}, count), ",") + "]"
}
