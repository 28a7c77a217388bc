package httpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/hotledger/hotledger/ledger"
)

// ordinaryBody is more than a batch of 1,000 debits takes.
const ordinaryBody = 128 << 10

// ReadBody reads a body of at most limit bytes. It then admits the request, and
// reserves what cost says that a body of that size needs. A request counts against
// those limits only once its body is here, so one that stalls keeps no other waiting.
//
// The buffer is good until ReplyBuffer or End.
func (e *Exchange) ReadBody(
	ctx context.Context, limit int64, cost func(size int64) int64,
) (*bytes.Buffer, *ledger.Problem) {
	source, size := e.r.Body, e.r.ContentLength
	if size > limit {
		return nil, ledger.Refuse(ledger.TooLarge, "the body is %d bytes; the limit is %d", size, limit)
	}
	if size < 0 {
		source, size = http.MaxBytesReader(e.w, source, limit), limit
	}
	body := upload{exchange: e}
	defer body.release()
	if problem := body.receive(ctx, source, size); problem != nil {
		return nil, problem
	}
	e.unread = false
	if problem := e.Admit(ctx); problem != nil {
		return nil, problem
	}
	return e.buffer, e.Reserve(ctx, cost(int64(e.buffer.Len())))
}

// upload is a body on its way into the buffer of an Exchange.
type upload struct {
	exchange *Exchange
	// ordinary and long are what it holds of the two pools for uploads.
	ordinary, long int64
}

// receive reads up to limit bytes. It makes room in steps, so that a body holds
// memory in proportion to what has come of it, and not to what it announced.
func (u *upload) receive(ctx context.Context, source io.Reader, limit int64) *ledger.Problem {
	e := u.exchange
	// One more byte lets the last read see the end.
	room := min(limit+1, smallBuffer/2)
	e.clearBuffer(int(room))
	for {
		free := e.buffer.AvailableBuffer()[:int(room)-e.buffer.Len()]
		setWaitingSince(e.r, ticks(e.started))
		n, err := source.Read(free)
		setWaitingSince(e.r, 0)
		e.buffer.Write(free[:n])
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return u.problemOf(err)
		case n < len(free):
			continue
		case room > limit:
			return ledger.Invalid("the body is longer than its Content-Length")
		}
		room = min(limit+1, room*4)
		if problem := u.reserve(ctx, room); problem != nil {
			return problem
		}
		u.enlarge(int(room))
	}
}

// reserve raises what the upload holds to size bytes in all.
func (u *upload) reserve(ctx context.Context, size int64) *ledger.Problem {
	e := u.exchange
	raise := func(pool *Pool, held *int64, wanted int64) *ledger.Problem {
		if wanted <= *held {
			return nil
		}
		if problem := e.take(ctx, pool, wanted-*held, e.limits.waitForMemory()); problem != nil {
			return problem
		}
		*held = wanted
		return nil
	}
	if problem := raise(e.limits.ordinaryUploads, &u.ordinary, min(size, ordinaryBody)); problem != nil {
		return problem
	}
	return raise(e.limits.longUploads, &u.long, size-ordinaryBody)
}

func (u *upload) release() {
	e := u.exchange
	if u.ordinary > 0 {
		e.limits.ordinaryUploads.Release(e.caller, u.ordinary)
	}
	if u.long > 0 {
		e.limits.longUploads.Release(e.caller, u.long)
	}
}

// enlarge makes the buffer able to hold size bytes in all, and keeps what it has.
func (u *upload) enlarge(size int) {
	e := u.exchange
	switch {
	case e.buffer == &e.small && size > smallBuffer:
		e.clearBuffer(size)
		e.buffer.Write(e.small.Bytes())
	case size > e.buffer.Cap():
		// The buffer's own Grow would double it, past what was reserved.
		exact := append(make([]byte, 0, size), e.buffer.Bytes()...)
		*e.buffer = *bytes.NewBuffer(exact)
	}
}

func (u *upload) problemOf(err error) *ledger.Problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return ledger.Refuse(ledger.TooLarge, "the body is over the limit of %d bytes", tooLarge.Limit)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return ledger.Invalid("the body could not be read: %v", err)
	}
	problem := ledger.Invalid("the body did not arrive within %v", u.exchange.limits.deadlines.timeout)
	problem.Status = http.StatusRequestTimeout
	problem.Title = http.StatusText(problem.Status)
	return problem
}
