package bench

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// send spends once on each of the worker's items, in the way that the options say.
func (w *worker) send(due time.Time) (err error) {
	sent := time.Now()
	for i := range w.items {
		picked := &w.accounts[w.zipf.pick()]
		picked.used.Store(true)
		w.items[i] = item{account: picked}
	}
	switch {
	case w.options.Capture:
		err = w.holdAndCapture(due)
	case len(w.items) > 1:
		err = w.debitBatch(due)
	default:
		w.key = w.options.Keys.append(w.key[:0], due)
		w.body = w.endOperation(append(w.body[:0], '{'))
		err = w.post("/debits")
	}
	if err == nil {
		w.count(due, sent)
	}
	return err
}

// endOperation appends the fields that every operation has.
func (w *worker) endOperation(body []byte) []byte {
	if w.options.Metadata {
		// Values that never varied would compress to nothing.
		body = strconv.AppendInt(append(body, `"metadata":{"campaign":"c`...), rand.Int64N(100), 10)
		body = strconv.AppendInt(append(body, `","site":"s`...), rand.Int64N(10_000), 10)
		body = append(body, `"},`...)
	}
	return append(body, `"amount":1}`...)
}

// post sends w.body under w.key to a route of the one item's account.
func (w *worker) post(route string) error {
	request := w.conn.begin(w.request[:0], http.MethodPost, "/v1/accounts/", w.items[0].account.id, route)
	request = append(append(request, "Idempotency-Key: "...), w.key...)
	w.request = finish(append(request, "\r\n"...), w.body)
	return w.deliver()
}

func (w *worker) debitBatch(now time.Time) error {
	body := append(w.body[:0], `{"operations":[`...)
	for _, item := range w.items {
		now = now.Add(keyStep)
		body = append(append(body, `{"type":"debit","account":"`...), item.account.id...)
		body = w.options.Keys.append(append(body, `","key":"`...), now)
		body = append(w.endOperation(append(body, `",`...)), ',')
	}
	w.body = append(body[:len(body)-1], "]}"...)
	w.request = finish(w.conn.begin(w.request[:0], http.MethodPost, "/v1/batch"), w.body)
	return w.deliver()
}

// holdAndCapture insists on the capture, so that no hold stays open.
func (w *worker) holdAndCapture(now time.Time) error {
	own := &w.items[0]
	w.key = w.options.Keys.append(w.key[:0], now)
	w.body = w.endOperation(append(w.body[:0], '{'))
	if err := w.post("/holds"); err != nil || own.fate != applied {
		return err
	}
	w.body = append(append(w.body[:0], `{"ref":"`...), w.key...)
	w.body = w.endOperation(append(w.body, `",`...))
	w.key = w.options.Keys.append(w.key[:0], time.Now())
	own.fate = inDoubt
	return w.post("/captures")
}
