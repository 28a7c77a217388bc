package client_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

func TestBatchResendsWhatIsUnsettled(t *testing.T) {
	c, s := scripted(
		t,
		client.Config{},
		verdicts(
			map[string]ledger.Code{
				"a": ledger.CapExceeded,
				"b": ledger.Unavailable,
				"d": ledger.InsufficientFunds,
				"e": ledger.OutcomeUnknown,
			},
		),
		verdicts(map[string]ledger.Code{"e": ledger.InsufficientFunds}),
	)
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
		r := s.requests()
		if len(r) != 2 || len(r[0].body) > ledger.MaxBatchBytes || len(r[0].operations()) > ledger.MaxBatch {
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
