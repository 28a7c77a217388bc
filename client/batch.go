package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// envelopeBytes leaves room for what surrounds the items of a batch.
const envelopeBytes = 64

// Outcome is what became of one operation of a batch: a Result, or an Err as
// [Client.Apply] would give it.
type Outcome struct {
	Result *ledger.Result
	Err    error
}

// Batch applies operations in order, each with its own verdict, in as many
// requests as the service's limits call for. It writes a new key into every
// operation that has none, so the same slice can be sent again.
//
// An operation that fails for a passing reason is retried, and may then apply
// after later ones. The refusals that followed it are retried with it.
func (c *Client) Batch(ctx context.Context, operations []ledger.Operation) []Outcome {
	items := make([]*item[ledger.Result], len(operations))
	for i := range operations {
		items[i] = newItem[ledger.Result](&operations[i], prepare(&operations[i]))
	}
	operationBatch.settle(ctx, c, items)

	outcomes := make([]Outcome, len(items))
	for i, it := range items {
		outcomes[i].Result = it.result
		if it.failed != nil {
			outcomes[i].Err = it.failed.verdict(operations[i].Account, operations[i].Key)
		}
	}
	return outcomes
}

// Atomic applies all the operations or none. A refusal's Index says which was
// at fault. Like [Client.Batch], it writes the keys that it makes into the slice.
func (c *Client) Atomic(ctx context.Context, operations []ledger.Operation) ([]ledger.Result, error) {
	if len(operations) == 0 {
		return nil, nil
	}
	for i := range operations {
		if problem := prepare(&operations[i]); problem != nil {
			return nil, problem.At(i)
		}
	}
	bodies := make([]json.RawMessage, len(operations))
	for i := range operations {
		bodies[i] = operations[i].AppendJSON(nil)
	}
	r := post(operationBatch.path, encode(map[string]any{"operations": bodies, "atomic": true}))
	var results []ledger.Result
	last := c.retry(ctx, func() (failed *failure) {
		results, failed = attemptBatch[ledger.Result](ctx, c, r, len(operations))
		return failed
	})
	if last != nil {
		return nil, last.verdict(operations[0].Account, operations[0].Key)
	}
	return results, nil
}

func attemptBatch[T any](ctx context.Context, c *Client, r request, count int) ([]T, *failure) {
	reply := struct {
		Results []T `json:"results"`
	}{make([]T, 0, count)}
	if _, failed := c.attempt(ctx, r, &reply); failed != nil {
		return nil, failed
	}
	if len(reply.Results) != count {
		return nil, lost(fmt.Errorf("a batch of %d got %d results", count, len(reply.Results)))
	}
	return reply.Results, nil
}

// item is one request inside a batch, and what has become of it so far.
type item[T any] struct {
	body   []byte
	result *T
	failed *failure
}

func newItem[T any](request any, problem *ledger.Problem) *item[T] {
	if problem != nil {
		return &item[T]{failed: refused(problem)}
	}
	return &item[T]{body: encode(request)}
}

// batchRoute is a route that answers a list of requests with a list of R, each
// of which holds a T or a problem.
type batchRoute[R, T any] struct {
	path, field string
	split       func(*R) (*T, *ledger.Problem)
}

type operationReply struct {
	ledger.Result
	Error *ledger.Problem `json:"error"`
}

var operationBatch = batchRoute[operationReply, ledger.Result]{"/v1/batch", "operations",
	func(r *operationReply) (*ledger.Result, *ledger.Problem) { return &r.Result, r.Error }}

// settle sends the items until each has a verdict, or the attempts run out.
func (b batchRoute[R, T]) settle(ctx context.Context, c *Client, items []*item[T]) {
	var pending []*item[T]
	for _, it := range items {
		if it.failed == nil {
			pending = append(pending, it)
		}
	}
	for len(pending) > 0 {
		count := fitting(pending)
		if stuck := b.retry(ctx, c, pending[:count]); stuck != nil {
			// The rest would wait as long again, and overtake those before them.
			for _, it := range pending[count:] {
				it.failed = refused(ledger.Refuse(ledger.Unavailable, "not sent, because an earlier part of the batch failed: %v", stuck))
			}
			return
		}
		pending = pending[count:]
	}
}

// fitting counts the leading items that one request can carry.
func fitting[T any](items []*item[T]) int {
	size := envelopeBytes
	for i, it := range items {
		size += len(it.body) + 1
		if i == ledger.MaxBatch || (i > 0 && size > ledger.MaxBatchBytes) {
			return i
		}
	}
	return len(items)
}

// retry returns the cause if it leaves an item with a passing failure.
func (b batchRoute[R, T]) retry(ctx context.Context, c *Client, items []*item[T]) error {
	for tries := 1; ; tries++ {
		b.send(ctx, c, items)
		again, wait := unsettled(items)
		if len(again) == 0 {
			return nil
		}
		if c.config.Attempts > 1 && len(again) < len(items) {
			// A rate limit lets a few through in each round, however many it takes.
			tries = 1
		}
		items = again
		if tries >= c.config.Attempts {
			return items[0].failed.err
		}
		if err := c.pause(ctx, tries, wait); err != nil {
			for _, it := range items {
				it.failed = it.failed.interrupted(err)
			}
			return err
		}
	}
}

// unsettled lists the first passing failure and all failures after it, since a
// debit may have been refused only for want of the credit before it.
func unsettled[T any](items []*item[T]) (again []*item[T], wait time.Duration) {
	for _, it := range items {
		if it.failed != nil && (it.failed.transient || len(again) > 0) {
			again, wait = append(again, it), max(wait, it.failed.wait)
		}
	}
	return again, wait
}

// body lists the items, of which there is at least one.
func (b batchRoute[R, T]) body(items []*item[T]) []byte {
	size := envelopeBytes
	for _, it := range items {
		size += len(it.body) + 1
	}
	body := fmt.Appendf(make([]byte, 0, size), `{%q:[`, b.field)
	for _, it := range items {
		body = append(append(body, it.body...), ',')
	}
	return append(body[:len(body)-1], "]}"...)
}

// send makes one attempt, and records its outcome in each item.
func (b batchRoute[R, T]) send(ctx context.Context, c *Client, items []*item[T]) {
	replies, failed := attemptBatch[R](ctx, c, post(b.path, b.body(items)), len(items))
	for i, it := range items {
		if failed != nil {
			it.failed = failed.after(it.failed)
			continue
		}
		switch result, problem := b.split(&replies[i]); {
		case problem != nil:
			it.failed = refused(problem).after(it.failed)
		case result == nil:
			it.failed = lost(errors.New("a result of the batch is empty"))
		default:
			it.result, it.failed = result, nil
		}
	}
}
