package bench

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Requests are built by appending to the worker's buffers. An encoder would take as much CPU as
// the service that is being measured.

// compose builds the request that sends an operation of one type for each of the worker's items.
func (w *worker) compose(operation ledger.Type) {
	now := time.Now()
	for i := range w.items {
		it := &w.items[i]
		it.previousKey = it.key
		age := time.Duration(len(w.items)-i) * keyStep
		w.options.Keys.append(it.key[:0], now.Add(-age))
	}
	if w.options.Batch == 1 {
		w.composeSingle(operation, now)
	} else {
		w.composeBatch(operation, now)
	}
}

func (w *worker) composeSingle(operation ledger.Type, now time.Time) {
	it := &w.items[0]
	w.body = append(w.body[:0], '{')
	w.body = w.appendFields(w.body, operation, it, now)
	w.body = append(w.body, '}')

	head := w.conn.begin(w.request[:0], http.MethodPost, "/v1/accounts/", it.account.id, "/", string(operation), "s")
	head = append(head, "Idempotency-Key: "...)
	head = append(head, it.key[:]...)
	head = append(head, "\r\n"...)
	w.request = finish(head, w.body)
}

func (w *worker) composeBatch(operation ledger.Type, now time.Time) {
	body := append(w.body[:0], `{"operations":[`...)
	for i := range w.items {
		if i > 0 {
			body = append(body, ',')
		}
		it := &w.items[i]
		body = append(body, '{')
		body = appendText(body, "type", operation)
		body = appendText(body, "account", it.account.id)
		body = appendText(body, "key", it.key[:])
		body = w.appendFields(body, operation, it, now)
		body = append(body, '}')
	}
	w.body = append(body, "]}"...)
	w.request = finish(w.conn.begin(w.request[:0], http.MethodPost, "/v1/batch"), w.body)
}

// appendFields appends what an operation has both in a batch and on its own route.
func (w *worker) appendFields(body []byte, operation ledger.Type, it *item, now time.Time) []byte {
	if w.workload.metadata {
		// A value that never varied would compress to nothing.
		body = append(body, `"metadata":{"model":"m`...)
		body = strconv.AppendInt(body, rand.Int64N(10), 10)
		body = append(body, `"},`...)
	}
	if w.workload.late {
		occurred := now.Add(-time.Second - rand.N(time.Second)).Truncate(time.Millisecond)
		body = append(body, `"force":true,"occurred_at":"`...)
		body = occurred.UTC().AppendFormat(body, time.RFC3339Nano)
		body = append(body, `",`...)
	}
	switch operation {
	case ledger.Transfer:
		if len(it.account.receivers) > 1 {
			return appendLegs(body, it.account.receivers)
		}
		body = appendText(body, "to", it.account.receivers[0].id)
	case ledger.Capture:
		body = appendText(body, "ref", it.previousKey[:])
	case ledger.Hold:
		// A hold is an estimate, so its capture has something to free.
		return append(body, `"amount":2`...)
	}
	return append(body, `"amount":1`...)
}

func appendLegs(body []byte, receivers []*account) []byte {
	before := `"legs":[{`
	for _, receiver := range receivers {
		body = appendText(append(body, before...), "to", receiver.id)
		body = append(body, `"amount":1`...)
		before = "},{"
	}
	return append(body, "}]"...)
}

// appendText appends a member of a JSON object, and a comma. Ids and our keys need no escaping.
func appendText[Text ~string | ~[]byte](body []byte, name string, value Text) []byte {
	body = append(body, '"')
	body = append(body, name...)
	body = append(body, `":"`...)
	body = append(body, value...)
	return append(body, `",`...)
}
