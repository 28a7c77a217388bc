package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// knownAccounts bounds the memory spent on remembering scales.
	knownAccounts = 50_000
	// lookups bounds the accounts that are read at once.
	lookups = 16
)

var (
	operationFields = declared.Of[ledger.Operation]()
	// The currency is no field of an operation, and is only checked.
	operationLayout = layoutOf(append([]*declared.Field{{Name: "currency"}}, operationFields.Fields...), "type", "account", "key")
)

// ImportOperations applies each row in order, and calls refused for each that
// does not apply. A second run replays the rows that applied, and tries the
// refused ones again. The counts hold even when an error stops it.
func ImportOperations(ctx context.Context, c *client.Client, source io.ReadSeeker, options Options, refused func(Refusal)) (Imported, error) {
	var setsBalance bool
	f, err := openImport(ctx, source, operationLayout, options, func(r row) {
		setsBalance = setsBalance || ledger.Type(strings.ToLower(r.get("type"))).Takes("balance")
	})
	if err != nil {
		return Imported{}, err
	}
	// Beside debits and credits it is a running balance, and no part of a request.
	if f.header.has("balance") && !setsBalance {
		f.note(`ignoring the column "balance"`)
		delete(f.header.columns, "balance")
	}
	known := locales{}
	im := importer[ledger.Operation]{file: f, refused: refused}
	im.identity = func(r row) string {
		if r.get("key") == "" {
			return ""
		}
		return fmt.Sprintf("the key %q of %q", undefuse(r.get("key")), r.get("account"))
	}
	im.prepare = func(ctx context.Context, rows []row) error {
		ids := make([]string, len(rows))
		for i, r := range rows {
			ids[i] = r.get("account")
		}
		return known.fetch(ctx, c, ids)
	}
	im.parse = func(r row) (ledger.Operation, error) {
		if r.line == f.totalsLine {
			return ledger.Operation{}, errTotals
		}
		return f.cells(r).operation(known[r.get("account")])
	}
	im.send = func(ctx context.Context, operations []ledger.Operation) []verdict {
		verdicts := make([]verdict, len(operations))
		for i, outcome := range c.Batch(ctx, operations) {
			verdicts[i] = verdict{outcome.Err == nil && outcome.Result.Replayed, outcome.Err}
		}
		return verdicts
	}
	return im.run(ctx)
}

// locales holds nil for an account that does not exist.
type locales map[string]*locale

func (known locales) fetch(ctx context.Context, c *client.Client, ids []string) error {
	if len(known) > knownAccounts {
		clear(known)
	}
	var unknown []string
	for _, id := range ids {
		if _, ok := known[id]; !ok && ledger.CheckID("account", id) == nil {
			// A cell shares its memory with the whole row.
			id = strings.Clone(id)
			known[id], unknown = nil, append(unknown, id)
		}
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookups)
	for _, id := range unknown {
		group.Go(func() error {
			account, err := c.Account(ctx, id)
			if errors.Is(err, ledger.AccountNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			known[id] = new(localeOf(&account.Terms))
			return nil
		})
	}
	return group.Wait()
}

// operation takes nil for the locale of an account that does not exist.
func (c *cells) operation(at *locale) (ledger.Operation, error) {
	var op ledger.Operation
	naming := operationFields.Named("type", "account", "key")
	fill(c, operationFields, &op, naming, locale{})
	op.Type = ledger.Type(c.word("type"))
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
	c.currency(at.denomination)
	fill(c, operationFields, &op, ^naming, *at)
	op.Metadata = c.metadata(op.Metadata)
	// A spreadsheet's tick box is FALSE, not empty, on rows where it means nothing.
	if !op.Type.Takes("final") {
		op.Final = nil
	}

	declaration := op.Type.Declaration()
	if declaration == nil {
		return op, c.err
	}
	for amount := range declaration.Each(declaration.Taken & operationFields.Named("amount")) {
		if text := c.get("amount"); text != "" && op.Amount < amount.Min && amount.Min == 1 {
			c.fail(fmt.Errorf("amount %.40q must be above zero; the type says which way it goes", text))
		}
		// On a capture or refund, no amount means all that is left.
		if (amount.Required || op.Type.Refers()) && !c.header.has("amount") && len(c.header.ignored) > 0 {
			c.fail(fmt.Errorf("there is no column named amount; if it is one of %.40q, rename it, or else add an empty one", c.header.ignored))
		}
	}
	return op, c.err
}
