package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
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
// An operation that fails for a transient reason is retried, and may then apply
// after later ones. The refusals that followed it are retried with it.
func (c *Client) Batch(ctx context.Context, operations []ledger.Operation) []Outcome {
	items := make([]*item[ledger.Result], len(operations))
	for i := range operations {
		if problem := prepare(&operations[i]); problem != nil {
			items[i] = &item[ledger.Result]{failed: refused(problem)}
		} else {
			items[i] = operationItem(&operations[i])
		}
	}
	operationBatch.settle(ctx, c, items)

	outcomes := make([]Outcome, len(items))
	for i, it := range items {
		outcomes[i] = Outcome{Result: it.result, Err: it.err()}
	}
	return outcomes
}

// Atomic applies all the operations or none. A refusal's Index says which was
// at fault. Like [Client.Batch], it writes the keys that it makes into the slice.
func (c *Client) Atomic(ctx context.Context, operations []ledger.Operation) ([]ledger.Result, error) {
	if len(operations) == 0 {
		return nil, nil
	}
	bodies := make([]json.RawMessage, len(operations))
	subjects := make([]subject, len(operations))
	for i := range operations {
		if problem := prepare(&operations[i]); problem != nil {
			return nil, problem.At(i)
		}
		bodies[i] = operations[i].AppendJSON(nil)
		subjects[i] = subjectOf(&operations[i])
	}
	r := post(operationBatch.path, encode(map[string]any{"operations": bodies, "atomic": true}))
	return write(ctx, c, subjects[0], func() ([]ledger.Result, *failure) {
		results, _, failed := attemptBatch[ledger.Result](ctx, c, r, len(subjects))
		if failed != nil {
			return nil, failed.unlessMisdirected(subjects...)
		}
		for i, about := range subjects {
			if !about.matchesResult(&results[i]) {
				return nil, lost(errMisdirected)
			}
		}
		return results, nil
	})
}

// attemptBatch sends a batch once, and returns one reply for each of its count items.
func attemptBatch[T any](
	ctx context.Context, c *Client, r request, count int,
) (replies []T, requestID string, failed *failure) {
	var reply struct {
		Results []T `json:"results"`
	}
	reply.Results = make([]T, 0, count)
	header, failed := c.attempt(ctx, r, &reply)
	if failed != nil {
		return nil, "", failed
	}
	requestID = header.Get(requestIDHeader)
	if len(reply.Results) != count {
		return nil, "", lost(fmt.Errorf("a batch of %d got %d results", count, len(reply.Results))).ofRequest(requestID)
	}
	return reply.Results, requestID, nil
}

// item is one request inside a batch, and what has become of it so far.
type item[T any] struct {
	subject subject
	body    []byte
	result  *T
	failed  *failure
}

// err is the item's failure as its caller gets it, or nil.
func (it *item[T]) err() error {
	if it.failed == nil {
		return nil
	}
	return it.failed.writeError(it.subject)
}

func operationItem(op *ledger.Operation) *item[ledger.Result] {
	return &item[ledger.Result]{subject: subjectOf(op), body: encode(op)}
}

// batchRoute is a route that answers a list of requests with a list of R, each
// of which holds a T or a problem.
type batchRoute[R, T any] struct {
	method, path string
	// field is the member of the body that has the requests.
	field string
	split func(*R) (*T, *ledger.Problem)
	// matches reports whether a result is about an item's subject.
	matches func(subject, *T) bool
}

type operationReply struct {
	ledger.Result
	Error *ledger.Problem `json:"error"`
}

var operationBatch = batchRoute[operationReply, ledger.Result]{
	method:  http.MethodPost,
	path:    "/v1/batch",
	field:   "operations",
	split:   func(r *operationReply) (*ledger.Result, *ledger.Problem) { return &r.Result, r.Error },
	matches: subject.matchesResult,
}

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
			unsent := ledger.Refuse(
				ledger.Unavailable,
				"not sent, because an earlier part of the batch failed: %v",
				stuck,
			)
			for _, it := range pending[count:] {
				it.failed = refused(unsent)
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

// retry sends one request's items until none has a transient failure. If it gives up before that,
// it returns the cause.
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

// unsettled lists the first transient failure and all failures after it, since a
// debit may have been refused only for want of the credit before it.
func unsettled[T any](items []*item[T]) (again []*item[T], wait time.Duration) {
	for _, it := range items {
		if it.failed != nil && (it.failed.transient || len(again) > 0) {
			again = append(again, it)
			wait = max(wait, it.failed.wait)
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
		body = append(body, it.body...)
		body = append(body, ',')
	}
	// The end of the list takes the place of the last comma.
	return append(body[:len(body)-1], "]}"...)
}

// send makes one attempt, and records its outcome in each item.
func (b batchRoute[R, T]) send(ctx context.Context, c *Client, items []*item[T]) {
	r := request{method: b.method, path: b.path, body: b.body(items)}
	replies, requestID, failed := attemptBatch[R](ctx, c, r, len(items))
	if failed == nil && !b.allMatch(items, replies) {
		failed = lost(errMisdirected)
	}
	for i, it := range items {
		if failed != nil {
			it.failed = failed.after(it.failed)
			continue
		}
		result, problem := b.split(&replies[i])
		if problem != nil {
			it.failed = refused(problem).ofRequest(requestID).after(it.failed)
			continue
		}
		it.result = result
		it.failed = nil
	}
}

// allMatch reports whether each reply is about its item. One that is not shows that all of them,
// the refusals included, are another request's.
func (b batchRoute[R, T]) allMatch(items []*item[T], replies []R) bool {
	for i, it := range items {
		result, problem := b.split(&replies[i])
		if problem != nil && !it.subject.matchesRefusal(problem) {
			return false
		}
		if problem == nil && !b.matches(it.subject, result) {
			return false
		}
	}
	return true
}
