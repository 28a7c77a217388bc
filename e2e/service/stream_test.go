package service

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

type stream struct {
	t     *testing.T
	lines *bufio.Reader
	// versions is the last version seen of each account, and events counts them all.
	versions map[string]int64
	events   int
}

func (c caller) watch(ids ...string) *stream {
	c.t.Helper()
	response, err := c.open("GET /v1/stream?account="+strings.Join(ids, "&account="), "")
	testbed.Must(c.t, err)
	c.t.Cleanup(func() { response.Body.Close() })
	wantPrinted(c.t, "the stream's status", response.StatusCode, "200")
	wantPrinted(c.t, "the stream's type", response.Header.Get("Content-Type"), "text/event-stream")
	return &stream{t: c.t, lines: bufio.NewReader(response.Body), versions: map[string]int64{}}
}

func (s *stream) line() string {
	s.t.Helper()
	line, err := s.lines.ReadString('\n')
	testbed.Must(s.t, err)
	return line
}

// until reads up to the event that gives an account that balance. No event on
// the way may repeat a version or go back.
func (s *stream) until(id string, balance int64) {
	s.t.Helper()
	for {
		if s.line() != "event: balance\n" {
			continue
		}
		var account ledger.Account
		testbed.Must(s.t, json.Unmarshal([]byte(strings.TrimPrefix(s.line(), "data: ")), &account))
		if last := s.versions[account.ID]; account.Version <= last {
			s.t.Fatalf("%s went from version %d to %d", account.ID, last, account.Version)
		}
		s.versions[account.ID] = account.Version
		s.events++
		if account.ID == id && account.Balance == balance {
			return
		}
	}
}

func TestAStreamShowsWhatAnotherInstanceWrites(t *testing.T) {
	t.Parallel()
	stores := realStores(t)
	writer, watcher := serve(t, stores...), serve(t, stores...)
	writer.create(`{"id":"acme","opening_balance":1000}`)
	writer.create(`{"id":"bolt"}`)
	watcher.send("GET /v1/stream?account=acme&account=nobody", "").refuses(ledger.AccountNotFound, "nobody")

	started := time.Now()
	s := watcher.watch("acme", "bolt")
	s.until("acme", 1000)
	s.until("bolt", 0)
	for i := range 200 {
		writer.move("acme/debits", fmt.Sprint(i), 1)
	}
	s.until("acme", 800)
	// A slow machine only raises this bound.
	if most := 3 + int(time.Since(started)/(100*time.Millisecond)); s.events > most {
		t.Errorf("%d events, where ten a second allow %d", s.events, most)
	}
	writer.move("bolt/credits", "c", 5)
	s.until("bolt", 5)
}

func TestAQuietStreamBeatsAndOutlivesTheRequestTimeout(t *testing.T) {
	t.Parallel()
	c := serve(t, "--request-timeout", "4s")
	c.create(`{"id":"acme"}`)
	s := c.watch("acme")
	s.until("acme", 0)
	wantPrinted(t, "after the event", s.line()+s.line()+s.line(), "\n: heartbeat\n\n")
	c.move("acme/credits", "c", 5)
	s.until("acme", 5)
}

func TestAReaderThatStopsHoldsUpNoWriteAndNoOtherReader(t *testing.T) {
	t.Parallel()
	c := serve(t, realStores(t)...)
	// Escapes make each event 12 kB, so that a few rounds fill the sockets' buffers.
	metadata := ledger.Metadata{"note": strings.Repeat("\x01", 2000)}
	var ids []string
	var accounts []ledger.NewAccount
	for i := range ledger.MaxStreamAccounts {
		ids = append(ids, fmt.Sprint("a", i))
		accounts = append(accounts, ledger.NewAccount{ID: ids[i], Settings: ledger.Settings{Metadata: metadata}})
	}
	send := func(path, name string, items any) {
		body, err := json.Marshal(map[string]any{name: items})
		testbed.Must(t, err)
		c.send("POST "+path, string(body)).is(http.StatusOK)
	}
	send("/v1/batch/accounts", "accounts", accounts)

	stopped, quick := c.watch(ids...), c.watch("a0")
	const rounds = 12
	for round := range int64(rounds) {
		var credits []ledger.Operation
		for _, id := range ids {
			credit := ledger.Operation{Type: ledger.Credit, Account: id, Key: fmt.Sprint(round), Amount: 1}
			credits = append(credits, credit)
		}
		send("/v1/batch", "operations", credits)
		quick.until("a0", round+1)
	}
	stopped.until(ids[len(ids)-1], rounds)
}
