package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/ledger"
)

// byteOrderMark starts the files that some Windows tools save.
const byteOrderMark = "\ufeff"

// readBody reads the whole body into the call's buffer. It ignores the content
// type, so that a plain "curl -d" works. The request counts against the limits
// only once its body is here, so one that stalls keeps no other waiting.
func (c *call) readBody(kind bodyKind) *ledger.Problem {
	source, most := c.r.Body, c.r.ContentLength
	if most > kind.bytes {
		return ledger.Refuse(ledger.TooLarge, "the body is %d bytes; the limit is %d", most, kind.bytes)
	}
	if most < 0 {
		source, most = http.MaxBytesReader(c.w, source, kind.bytes), kind.bytes
	}
	var held arrival
	defer held.release(c.limits)
	if problem := c.receive(source, most, &held); problem != nil {
		return problem
	}
	c.unread, c.bodySize = false, int64(c.buffer.Len())
	if problem := c.admit(); problem != nil {
		return problem
	}
	if problem := c.reserve(kind.cost(c.bodySize)); problem != nil {
		return problem
	}

	if bytes.HasPrefix(c.buffer.Bytes(), []byte(byteOrderMark)) {
		c.buffer.Next(len(byteOrderMark))
	}
	if len(bytes.TrimSpace(c.buffer.Bytes())) == 0 {
		return ledger.Invalid("the body is empty; it must be a JSON object")
	}
	return nil
}

// receive reads up to most bytes. It makes room in steps, so that a body holds
// memory in proportion to what has come of it, and not to what it announced.
func (c *call) receive(source io.Reader, most int64, held *arrival) *ledger.Problem {
	// One more byte lets the last read see the end.
	size := min(most+1, smallBuffer/2)
	for c.room(int(size)); ; {
		free := c.buffer.AvailableBuffer()[:int(size)-c.buffer.Len()]
		n, err := source.Read(free)
		c.buffer.Write(free[:n])
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return c.bodyProblem(err)
		case n < len(free):
			continue
		case size > most:
			return ledger.Invalid("the body is longer than its Content-Length")
		}
		size = min(most+1, size*4)
		if !held.grow(c, size) {
			return errNoMemory
		}
		c.enlarge(int(size))
	}
}

// arrival is the memory that a body holds until it is admitted, in each of two
// pools. Long bodies that stall can fill only the second, which a batch of
// ordinary size does not need.
type arrival [2]int64

func (a *arrival) grow(c *call, size int64) bool {
	for pool, want := range [2]int64{min(size, ordinaryBody), max(0, size-ordinaryBody)} {
		if want > a[pool] && !c.acquire(c.limits.arriving[pool], want-a[pool], c.timeout/5) {
			return false
		}
		a[pool] = want
	}
	return true
}

func (a *arrival) release(l *limits) {
	for pool, size := range a {
		if size > 0 {
			l.arriving[pool].Release(size)
		}
	}
}

func newArrivalPools() [2]*semaphore.Weighted {
	return [2]*semaphore.Weighted{semaphore.NewWeighted(arrivingMemory), semaphore.NewWeighted(arrivingMemory)}
}

func (c *call) bodyProblem(err error) *ledger.Problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return ledger.Refuse(ledger.TooLarge, "the body is over the limit of %d bytes", tooLarge.Limit)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return ledger.Invalid("the body could not be read: %v", err)
	}
	problem := ledger.Invalid("the body did not arrive within %v", c.timeout)
	problem.Status, problem.Title = http.StatusRequestTimeout, http.StatusText(http.StatusRequestTimeout)
	return problem
}
