package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

var (
	operationFields = declared.Of[ledger.Operation]()
	// currencyColumn is no field of an operation. It is only checked against the account's.
	currencyColumn  = []*declared.Field{{Name: "currency"}}
	operationLayout = layoutOf(append(currencyColumn, operationFields.Fields...), "type", "account", "key")
)

// Operations applies each row in order, and calls refused for each that does not apply. A second
// run replays the rows that applied, and tries the refused ones again. The counts hold even when
// an error stops it.
func Operations(
	ctx context.Context, service *client.Client, source io.ReadSeeker, options sheet.Options, refused func(Refusal),
) (Counts, error) {
	var setsBalance bool
	file, err := operationLayout.open(ctx, source, options, func(r sheet.Row) {
		operation := ledger.Type(strings.ToLower(r.Get("type")))
		setsBalance = setsBalance || operation.Takes("balance")
	})
	if err != nil {
		return Counts{}, err
	}
	// In a file of debits and credits this column is a running balance, and no part of a request.
	if file.Header.Has("balance") && !setsBalance {
		file.Notef(`ignoring the column "balance"`)
		delete(file.Header.Columns, "balance")
	}
	rows := &operationRows{service: service, file: file, known: locales{}}
	im := importer[ledger.Operation]{kind: rows, file: file, refused: refused}
	return im.run(ctx)
}

// operationRows is the kind of import whose rows are operations.
type operationRows struct {
	service *client.Client
	file    *sheet.File
	known   locales
}

func (*operationRows) Identity(r sheet.Row) string {
	if r.Get("key") == "" {
		return ""
	}
	return fmt.Sprintf("the key %q of %q", sheet.UnescapeFormulas(r.Get("key")), r.Get("account"))
}

func (o *operationRows) Prepare(ctx context.Context, rows []sheet.Row) error {
	return o.known.fetch(ctx, o.service, column(rows, "account"))
}

func (o *operationRows) Parse(r sheet.Row) (ledger.Operation, error) {
	if o.file.IsTotals(r) {
		return ledger.Operation{}, errTotals
	}
	return cellsOf(o.file, r).operation(o.known[r.Get("account")])
}

func (o *operationRows) Send(ctx context.Context, operations []ledger.Operation) []outcome {
	outcomes := make([]outcome, len(operations))
	for i, sent := range o.service.Batch(ctx, operations) {
		outcomes[i] = outcome{replayed: sent.Err == nil && sent.Result.Replayed, err: sent.Err}
	}
	return outcomes
}

// operation reads the row as an operation. The locale is nil if its account does not exist.
func (c *cells) operation(at *locale) (ledger.Operation, error) {
	var op ledger.Operation
	naming := operationFields.Named("type", "account", "key")
	fill(c, operationFields, &op, naming, locale{})
	op.Type = ledger.Type(c.Word("type"))
	if op.Key == "" {
		c.fail(errors.New("key is empty; it is what keeps a second run from applying the row again"))
	}
	if problem := ledger.CheckID("account", op.Account); problem != nil {
		c.fail(problem)
	}
	if at == nil {
		c.fail(ledger.NoAccount(op.Account))
		return op, c.err
	}

	c.fail(c.CheckCurrency(at.Denomination))
	fill(c, operationFields, &op, ^naming, *at)
	op.Metadata = c.metadata(op.Metadata)
	// A spreadsheet's tick box is FALSE, not empty, on rows where it means nothing.
	if !op.Type.Takes("final") {
		op.Final = nil
	}
	c.fail(c.checkAmount(&op))
	return op, c.err
}

// checkAmount refuses an amount that the service would take for one that was left out.
func (c *cells) checkAmount(op *ledger.Operation) error {
	declaration := op.Type.Declaration()
	if declaration == nil {
		return nil
	}
	// This gives the field with the type's own bounds, or nothing if the type takes no amount.
	for amount := range declaration.Each(declaration.Taken & operationFields.Named("amount")) {
		text := c.Get("amount")
		if text != "" && amount.Min == 1 && op.Amount < 1 {
			return fmt.Errorf("amount %.40q must be above zero; the type says which way it goes", text)
		}
		// On a capture or refund no amount means all that is left, so a misnamed column would do harm.
		maybeMisnamed := !c.Header.Has("amount") && len(c.Header.Ignored) > 0
		if maybeMisnamed && op.Type != ledger.Adjustment && op.Legs == nil {
			return fmt.Errorf("there is no column named amount; "+
				"if it is one of %.40q, rename it, or else add an empty one", c.Header.Ignored)
		}
	}
	return nil
}
