package service

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"syscall"
	"testing"
	"time"

	goclient "github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// follow gives a function that reads so many events of the Go client, as text, and the error that ended them.
func (c caller) follow(secret, prefix string) func(events int) ([]string, error) {
	service, err := goclient.New(c.URL, goclient.Config{APIKey: secret, Attempts: 100})
	testbed.Must(c.t, err)
	ctx, cancel := context.WithTimeout(c.t.Context(), 3*testbed.Patience)
	next, stop := iter.Pull2(service.Eligibility(ctx, prefix))
	c.t.Cleanup(func() { cancel(); stop() })
	return func(events int) (heard []string, err error) {
		for range events {
			e, err, _ := next()
			switch {
			case err != nil:
				return heard, err
			case e.Ready:
				heard = append(heard, "ready")
			case e.Blocked():
				heard = append(heard, fmt.Sprint(e.Account, ":", e.BlockedBy.Code, "@", e.BlockedBy.Account))
			default:
				heard = append(heard, fmt.Sprint(e.Account, ":", *e.Spendable))
			}
		}
		return heard, nil
	}
}

func wantHeard(t *testing.T, hear func(int) ([]string, error), events int, want string) {
	t.Helper()
	heard, err := hear(events)
	testbed.Must(t, err)
	wantPrinted(t, "the events", heard, want)
}

func TestEligibilityComesFromAnotherInstanceAnAncestorAndTheClock(t *testing.T) {
	t.Parallel()
	stores := realStores(t)
	writer, watcher := serve(t, stores...), serve(t, stores...)
	watcher.send("GET /v1/stream?prefix=a&account=a", "").refuses(ledger.InvalidRequest, "not both")
	watcher.send("GET /v1/stream?prefix=%25", "").refuses(ledger.InvalidRequest, "prefix")
	watcher.send("GET /v1/stream?prefix=a&amount=0.5", "").refuses(ledger.InvalidRequest, "minor units")
	watcher.send("GET /v1/stream?account=a&amount=5", "").refuses(ledger.InvalidRequest, "only with prefix")
	watcher.send("GET /v1/accounts?amount=5", "").refuses(ledger.InvalidRequest, "only with attention")
	writer.create(`{"id":"acme","opening_balance":100}`)
	writer.create(`{"id":"acme~a","parent":"acme","opening_balance":10}`)
	hear := watcher.follow("", "acme~")
	wantHeard(t, hear, 2, "[acme~a:10 ready]")

	writer.move("acme~a/debits", "some", 4)
	writer.move("acme~a/debits", "rest", 6)
	wantHeard(t, hear, 1, "[acme~a:insufficient_funds@acme~a]")
	writer.create(`{"id":"acme~b","parent":"acme","kind":"unfunded"}`)
	wantHeard(t, hear, 1, "[acme~b:90]")
	writer.send("PATCH /v1/accounts/acme", `{"status":"frozen"}`).is(http.StatusOK)
	wantHeard(t, hear, 1, "[acme~b:account_frozen@acme]")

	opens := time.Now().Add(2 * time.Second)
	schedule := `{"starts_at":"` + opens.Format(time.RFC3339Nano) + `"}`
	writer.send("PATCH /v1/accounts/acme", `{"status":"active","schedule":`+schedule+`}`).is(http.StatusOK)
	// A slow machine may miss the time in which it is closed.
	if heard, err := hear(1); err == nil && heard[0] == "acme~b:outside_schedule@acme" {
		wantHeard(t, hear, 1, "[acme~b:90]")
	} else {
		wantPrinted(t, "the event", []any{heard, err, time.Now().Before(opens)}, "[[acme~b:90] <nil> false]")
	}

	wantPrinted(t, "the exit code with an open stream", watcher.Stop(), "0")
	watcher.Start()
	wantHeard(t, hear, 3, "[acme~a:insufficient_funds@acme~a acme~b:90 ready]")
}

func TestEligibilityAndListsKeepToTheScopeAndEndWithTheKey(t *testing.T) {
	t.Parallel()
	anonymous, path := serveWithKeys(t, "board read s-board accounts=a~x\n")
	ops, board := anonymous.bearing("s-ops"), anonymous.bearing("s-board")
	ops.create(`{"id":"a"}`)
	for _, id := range []string{"a~x", "a~x2", "a~x~1", "a~x~2"} {
		ops.create(`{"id":"` + id + `","parent":"a","kind":"unfunded"}`)
	}
	wantPrinted(t, "the list", board.listIDs("contains=X&attention=true&limit=1"), "[a~x a~x~1 a~x~2]")
	board.send("GET /v1/accounts?parent=a", "").refuses(ledger.Forbidden, "outside the scope")
	board.send("GET /v1/accounts?attention=yes", "").refuses(ledger.InvalidRequest, "true or false")

	byKey, byToken := anonymous.follow("s-board", ""), anonymous.follow(board.token(`{"accounts":["a~x~1"]}`), "a")
	wantHeard(t, byKey, 4, "[a~x:insufficient_funds@a a~x~1:insufficient_funds@a a~x~2:insufficient_funds@a ready]")
	wantHeard(t, byToken, 2, "[a~x~1:insufficient_funds@a ready]")
	wantHeard(t, anonymous.follow("s-board", "b"), 1, "[ready]")
	ops.create(`{"id":"a~y"}`)
	ops.move("a/credits", "c", 7)
	wantHeard(t, byKey, 3, "[a~x:7 a~x~1:7 a~x~2:7]")
	wantHeard(t, byToken, 1, "[a~x~1:7]")

	writeKeys(t, path, opsKey)
	anonymous.Signal(syscall.SIGHUP)
	for _, hear := range []func(int) ([]string, error){byKey, byToken} {
		if heard, err := hear(1); !errors.Is(err, ledger.Unauthorized) {
			t.Errorf("after its key was removed a stream gave %v, %v", heard, err)
		}
	}
}
