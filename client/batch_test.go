package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestBatchResendsWhatIsUnsettled(t *testing.T) {
	c, s := scripted(t, client.Config{},
		verdicts(map[string]ledger.Code{"a": ledger.CapExceeded, "b": ledger.Unavailable, "d": ledger.InsufficientFunds, "e": ledger.OutcomeUnknown}),
		verdicts(map[string]ledger.Code{"e": ledger.InsufficientFunds}))
	outcomes := c.Batch(t.Context(), debits("a", "b", "c", "d", "e", "bad\n"))
	for i, want := range []error{ledger.CapExceeded, nil, nil, nil, ledger.OutcomeUnknown, ledger.InvalidRequest} {
		if !errors.Is(outcomes[i].Err, want) || (outcomes[i].Result == nil) == (want == nil) {
			t.Errorf("operation %d: got %+v, want %v", i, outcomes[i], want)
		}
	}
	var resent string
	for _, op := range s.requests()[1].operations() {
		resent += op.Key
	}
	if resent != "bde" {
		t.Errorf("resent %q", resent)
	}
}

func TestBatchKeepsToTheLimits(t *testing.T) {
	many := debits(make([]string, ledger.MaxBatch+1)...)
	heavy := debits(make([]string, 1000)...)
	for i := range heavy {
		heavy[i].Metadata = ledger.Metadata{"note": strings.Repeat("\x01", 2000)}
	}
	for _, operations := range [][]ledger.Operation{many, heavy} {
		c, s := scripted(t, client.Config{}, verdicts(nil))
		for i, outcome := range c.Batch(t.Context(), operations) {
			if outcome.Err != nil || outcome.Result.Key == "" || outcome.Result.Key != operations[i].Key {
				t.Fatalf("operation %d has key %q and outcome %+v", i, operations[i].Key, outcome)
			}
		}
		if r := s.requests(); len(r) != 2 || len(r[0].body) > ledger.MaxBatchBytes || len(r[0].operations()) > ledger.MaxBatch {
			t.Errorf("%d requests, the first of %d bytes", len(r), len(r[0].body))
		}
	}
}

func TestBatchStopsAtAnOutage(t *testing.T) {
	c, s := scripted(t, client.Config{Attempts: 2}, dropped)
	outcomes := c.Batch(t.Context(), debits(make([]string, ledger.MaxBatch+1)...))
	sent, unsent := outcomes[0].Err, outcomes[ledger.MaxBatch].Err
	if !errors.Is(sent, ledger.OutcomeUnknown) || !errors.Is(unsent, ledger.Unavailable) || len(s.requests()) != 2 {
		t.Fatalf("got %v and %v after %d requests", sent, unsent, len(s.requests()))
	}
}

func TestMergedCallsShareRequestsButNotVerdicts(t *testing.T) {
	const callers = 200
	var started, finished sync.WaitGroup
	started.Add(callers)
	answer := verdicts(map[string]ledger.Code{"k7": ledger.InsufficientFunds})
	// The first replies are held back, so that the other calls must queue.
	release := make(chan struct{})
	c, s := scripted(t, client.Config{Merge: true}, func(w http.ResponseWriter, r seen) { <-release; answer(w, r) })
	for i := range int64(callers) {
		finished.Go(func() {
			started.Done()
			result, err := c.Debit(t.Context(), "acme", i+1, client.Key(fmt.Sprint("k", i)))
			if i == 7 && !errors.Is(err, ledger.InsufficientFunds) || i != 7 && (err != nil || result.Amount != i+1) {
				t.Errorf("caller %d got %+v, %v", i, result, err)
			}
		})
	}
	started.Wait()
	testbed.Eventually(t, "a first batch", func() bool { return len(s.requests()) > 0 })
	close(release)
	finished.Wait()
	var operations int
	for _, r := range s.requests() {
		operations += len(r.operations())
	}
	if requests := len(s.requests()); operations != callers || requests > callers/4 {
		t.Errorf("%d operations went in %d requests", operations, requests)
	}
}

func TestAMergedCallRetriesAlone(t *testing.T) {
	c, s := scripted(t, client.Config{Merge: true}, dropped, verdicts(map[string]ledger.Code{"k": ledger.AccountFrozen}))
	_, err := c.Debit(t.Context(), "acme", 1, client.Key("k"))
	if doubt, ok := errors.AsType[*client.DoubtError](err); !ok || doubt.Key != "k" || !errors.Is(doubt.Last, ledger.AccountFrozen) || len(s.requests()) != 2 {
		t.Fatalf("got %v", err)
	}
}
