// Package importer turns the rows of a CSV file, or the arguments of a command, into accounts and
// operations. The columns are the fields that package ledger declares.
package importer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// batchRows is small enough for the embedded stores to answer well within a request's time limit.
// Batches go one at a time, since a row may need the one before.
const batchRows = 1000

// Counts says what became of a file's rows.
type Counts struct {
	// Applied rows changed the ledger. Replayed ones were there already.
	Applied, Replayed, Refused int64
}

// Refusal is a row that was not imported. Err is a *ledger.Problem if the ledger refused it.
type Refusal struct {
	Line int
	Err  error
}

func (r Refusal) String() string { return sheet.AtLine(r.Line, r.Err).Error() }

// outcome is what the service said about one request.
type outcome struct {
	replayed bool
	err      error
}

// errTotals is what Parse returns for a row of totals, which is passed over.
var errTotals = errors.New("a row of totals")

// kind is what differs between importing accounts and operations. T is the request.
type kind[T any] interface {
	// Identity names what a row may share with no other, or is empty.
	Identity(sheet.Row) string
	// Prepare fetches what Parse will need for these rows.
	Prepare(context.Context, []sheet.Row) error
	Parse(sheet.Row) (T, error)
	Send(context.Context, []T) []outcome
}

// importer sends the rows of a file as requests of type T.
type importer[T any] struct {
	kind    kind[T]
	file    *sheet.File
	refused func(Refusal)
	counts  Counts
}

func (im *importer[T]) run(ctx context.Context) (Counts, error) {
	// Whether a value is ambiguous depends on its row's scale, and must be known before any is sent.
	if im.file.Amounts.Doubtful() || im.file.Dates.Doubtful() {
		if err := im.eachBatch(ctx, im.checkAmbiguity); err != nil {
			return Counts{}, err
		}
	}
	if err := warnOfRepeats(ctx, im.file, im.kind.Identity); err != nil {
		return Counts{}, err
	}
	err := im.eachBatch(ctx, im.submit)
	return im.counts, err
}

func (im *importer[T]) eachBatch(ctx context.Context, handle func(context.Context, []sheet.Row) error) error {
	var batch []sheet.Row
	var bytes int
	flush := func() error {
		if err := im.kind.Prepare(ctx, batch); err != nil {
			return err
		}
		err := handle(ctx, batch)
		batch, bytes = batch[:0], 0
		return err
	}
	err := im.file.Each(ctx, func(r sheet.Row) error {
		batch = append(batch, r)
		for _, cell := range r.Cells {
			bytes += len(cell) + 1
		}
		if len(batch) == batchRows || bytes > sheet.MaxRowBytes {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

func (im *importer[T]) checkAmbiguity(_ context.Context, rows []sheet.Row) error {
	for _, r := range rows {
		if _, err := im.kind.Parse(r); errors.Is(err, sheet.ErrAmbiguous) {
			return sheet.AtLine(r.Line, err)
		}
	}
	return nil
}

// submit sends the rows that can be read, and then counts every row in the file's order.
func (im *importer[T]) submit(ctx context.Context, rows []sheet.Row) error {
	parseErrors := make([]error, len(rows))
	requests := make([]T, 0, len(rows))
	for i, r := range rows {
		request, err := im.kind.Parse(r)
		parseErrors[i] = err
		if err == nil {
			requests = append(requests, request)
		}
	}
	outcomes := im.kind.Send(ctx, requests)

	var stopped error
	for i, r := range rows {
		result := outcome{err: parseErrors[i]}
		if result.err == nil {
			result, outcomes = outcomes[0], outcomes[1:]
		}
		switch {
		case result.replayed:
			im.counts.Replayed++
		case result.err == nil:
			im.counts.Applied++
		case errors.Is(result.err, errTotals):
			im.file.Notef("ignoring the totals on line %d", r.Line)
		case parseErrors[i] != nil || Refused(result.err):
			im.counts.Refused++
			im.refused(Refusal{Line: r.Line, Err: result.err})
		case stopped == nil:
			stopped = fmt.Errorf("stopped at line %d, and safe to run again: %w", r.Line, result.err)
		}
	}
	im.file.Progress.Report(im.counts.Applied+im.counts.Replayed+im.counts.Refused, im.file.RowCount)
	return stopped
}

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
