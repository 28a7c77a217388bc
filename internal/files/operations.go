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
	"github.com/hotledger/hotledger/ledger"
)

const (
	// knownAccounts bounds the memory spent on remembering scales.
	knownAccounts = 50_000
	// lookups bounds the accounts that are read at once.
	lookups = 16
)

var operationLayout = &layout{
	required: []string{"type", "account", "key"},
	optional: []string{"amount", "currency", "to", "ref", "code", "partial", "force", "final", "expires_in", "metadata"},
	amounts:  []string{"amount"},
}

// ImportOperations applies each row in order, and calls refused for each that
// does not apply. A second run replays the rows that applied, and tries the
// refused ones again. The counts hold even when an error stops it.
func ImportOperations(ctx context.Context, c *client.Client, source io.ReadSeeker, options Options, refused func(Refusal)) (Imported, error) {
	f, err := survey(ctx, source, operationLayout, options)
	if err != nil {
		return Imported{}, err
	}
	known := denominations{}
	im := importer[ledger.Operation]{file: f, refused: refused}
	im.prepare = func(ctx context.Context, rows []row) error { return known.fetch(ctx, c, rows) }
	im.parse = func(r row) (ledger.Operation, error) { return f.operation(r, known[r.get("account")]) }
	im.send = func(ctx context.Context, operations []ledger.Operation) []verdict {
		verdicts := make([]verdict, len(operations))
		for i, outcome := range c.Batch(ctx, operations) {
			verdicts[i] = verdict{outcome.Err == nil && outcome.Result.Replayed, outcome.Err}
		}
		return verdicts
	}
	return im.run(ctx)
}

// denominations holds nil for an account that does not exist.
type denominations map[string]*denomination

func (known denominations) fetch(ctx context.Context, c *client.Client, rows []row) error {
	if len(known) > knownAccounts {
		clear(known)
	}
	var unknown []string
	for _, r := range rows {
		id := r.get("account")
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
			known[id] = &denomination{account.Currency, account.Scale}
			return nil
		})
	}
	return group.Wait()
}

func (f *file) operation(r row, d *denomination) (ledger.Operation, error) {
	if r.line == f.totalsLine {
		return ledger.Operation{}, errTotals
	}
	c := f.cells(r)
	op := ledger.Operation{
		Type:     ledger.Type(c.word("type")),
		Account:  c.get("account"),
		Key:      c.key("key"),
		To:       c.get("to"),
		Ref:      c.key("ref"),
		Code:     c.key("code"),
		Partial:  orZero(c.boolean("partial")),
		Force:    orZero(c.boolean("force")),
		Metadata: c.metadata(),
	}
	// A spreadsheet's tick box is FALSE, not empty, on rows where it means nothing.
	if final := c.boolean("final"); op.Type == ledger.Capture {
		op.Final = final
	}
	if text := c.get("expires_in"); text != "" {
		if err := op.ExpiresIn.UnmarshalText([]byte(text)); err != nil {
			c.fail(fmt.Errorf("expires_in %w", err))
		}
	}
	if op.Key == "" {
		c.fail(errors.New("key is empty; it is what keeps a second run from applying the row again"))
	}
	if problem := ledger.CheckID("account", op.Account); problem != nil {
		c.fail(problem)
	}
	if d == nil {
		c.fail(ledger.NoAccount(op.Account))
		return op, c.err
	}
	c.currency(*d)
	// A zero must not get through: on a capture or refund it means all that is left.
	if amount := c.amount("amount", *d); amount != nil {
		if op.Amount = *amount; op.Amount <= 0 {
			c.fail(fmt.Errorf("amount %.40q must be above zero; the type says which way it goes", c.get("amount")))
		}
	} else if !r.header.has("amount") && len(r.header.ignored) > 0 && op.Type.Takes("amount") {
		c.fail(fmt.Errorf("there is no column named amount; if it is one of %.40q, rename it, or else add an empty one", r.header.ignored))
	}
	return op, c.err
}
