package engine

import (
	"context"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func debits(n int, metadata ledger.Metadata, durable bool) []*request {
	commands := make([]journal.Command, n)
	for i := range commands {
		commands[i] = journal.NewCommand(&ledger.Operation{Type: ledger.Debit, Account: "a", Key: "k", Amount: 1, Metadata: metadata}, "")
	}
	return cut(context.Background(), commands, durable)
}

func TestASmallGroupGathersWhileAnotherIsUnderWay(t *testing.T) {
	q := queue{ripe: make(chan struct{}, 1)}
	expect := func(what string, want int) []*request {
		t.Helper()
		taken := q.take()
		if len(taken) != want {
			t.Fatalf("%s: %d requests left, want %d", what, len(taken), want)
		}
		return taken
	}
	q.add(debits(1, nil, true))
	first := expect("on an idle partition", 1)
	q.add(debits(1, nil, true))
	q.add(debits(1, nil, true))
	expect("behind a commit", 0)
	q.done(first[0])
	expect("after that commit", 2)
	q.add(debits(1, nil, false))
	expect("under the journal ack", 1)
	q.add(debits(overlapWeight, nil, true))
	expect("large enough to overlap", 1)
}

func TestARequestIsBoundedInBytesAsWellAsInOperations(t *testing.T) {
	for _, metadata := range []ledger.Metadata{nil, {"note": strings.Repeat("\x01", 500)}} {
		count := 0
		for _, r := range debits(ledger.MaxBatch, metadata, true) {
			if size := len(r.commands) * r.commands[0].Size(); len(r.commands) > maxGroupWeight || size > 600<<10 {
				t.Errorf("a request has %d commands of %d bytes", len(r.commands), size)
			}
			count += len(r.commands)
		}
		if count != ledger.MaxBatch {
			t.Errorf("%d of %d commands are in a request", count, ledger.MaxBatch)
		}
	}
}
