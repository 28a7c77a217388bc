package files

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hotledger/hotledger/ledger"
)

// batchRows is small enough for the embedded stores to answer well within a
// request's time limit. Batches go one at a time, since a row may need the one before.
const batchRows = 1000

// Imported counts what became of a file's rows.
type Imported struct {
	// Applied rows changed the ledger. Replayed ones were there already.
	Applied, Replayed, Refused int64
}

// Refusal is a row that was not imported. Err is a *ledger.Problem if the
// ledger refused it.
type Refusal struct {
	Line int
	Err  error
}

func (r Refusal) String() string { return atLine(r.Line, r.Err).Error() }

// verdict is what the service said about one request.
type verdict struct {
	replayed bool
	err      error
}

// importer sends the rows of a file as requests of type T.
type importer[T any] struct {
	*file
	// prepare, if set, fetches what parse will need for these rows.
	prepare func(context.Context, []row) error
	// identity names what a row may share with no other, or is empty.
	identity func(row) string
	parse    func(row) (T, error)
	send     func(context.Context, []T) []verdict
	refused  func(Refusal)
	count    Imported
}

func (im *importer[T]) run(ctx context.Context) (Imported, error) {
	if im.amounts.doubtful() || im.dates.doubtful() {
		// That depends on each row's scale, and must be known before any is sent.
		if err := im.batches(ctx, im.rehearse); err != nil {
			return im.count, err
		}
	}
	if err := im.warnOfRepeats(ctx, im.identity); err != nil {
		return im.count, err
	}
	err := im.batches(ctx, im.submit)
	return im.count, err
}

func (im *importer[T]) batches(ctx context.Context, handle func(context.Context, []row) error) error {
	var batch []row
	var size int
	flush := func() error {
		rows := batch
		batch, size = batch[:0], 0
		if im.prepare != nil {
			if err := im.prepare(ctx, rows); err != nil {
				return err
			}
		}
		return handle(ctx, rows)
	}
	err := im.each(ctx, func(r row) error {
		batch = append(batch, r)
		for _, cell := range r.cells {
			size += len(cell) + 1
		}
		if len(batch) == batchRows || size > maxRowBytes {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

func (im *importer[T]) rehearse(_ context.Context, rows []row) error {
	for _, r := range rows {
		if _, err := im.parse(r); errors.Is(err, ErrAmbiguous) {
			return atLine(r.line, err)
		}
	}
	return nil
}

func (im *importer[T]) submit(ctx context.Context, rows []row) error {
	unread := make([]error, len(rows))
	requests := make([]T, 0, len(rows))
	for i, r := range rows {
		var request T
		if request, unread[i] = im.parse(r); unread[i] == nil {
			requests = append(requests, request)
		}
	}
	verdicts := im.send(ctx, requests)

	var stopped error
	for i, r := range rows {
		v := verdict{err: unread[i]}
		if v.err == nil {
			v, verdicts = verdicts[0], verdicts[1:]
		}
		switch {
		case v.replayed:
			im.count.Replayed++
		case v.err == nil:
			im.count.Applied++
		case errors.Is(v.err, errTotals) && im.skipsTotals(r):
		case unread[i] != nil || Refused(v.err):
			im.count.Refused++
			im.refused(Refusal{r.line, v.err})
		case stopped == nil:
			stopped = fmt.Errorf("stopped at line %d, and safe to run again: %w", r.line, v.err)
		}
	}
	im.Progress.report(im.count.Applied+im.count.Replayed+im.count.Refused, im.rows)
	return stopped
}

// errTotals is what parse returns for a row that is to be passed over.
var errTotals = errors.New("a row of totals")

// Refused tells a refusal of one request from a failure that the next would meet too.
func Refused(err error) bool {
	problem, ok := errors.AsType[*ledger.Problem](err)
	if !ok {
		return false
	}
	switch problem.Code {
	case ledger.Unauthorized, ledger.Forbidden, ledger.RouteNotFound, ledger.MethodNotAllowed, ledger.RateLimited:
		return false
	default:
		return problem.Status < http.StatusInternalServerError && problem.Status != http.StatusRequestTimeout
	}
}
