package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var (
	newAccountFields = declared.Of[ledger.NewAccount]()
	accountLayout    = layoutOf(newAccountFields.Fields, "id")
)

// ImportAccounts creates an account for each row, and calls refused for each
// that it cannot. Running it again changes nothing. The counts hold even when
// an error stops it.
func ImportAccounts(ctx context.Context, c *client.Client, source io.ReadSeeker, options Options, refused func(Refusal)) (Imported, error) {
	f, err := openImport(ctx, source, accountLayout, options, func(row) {})
	if err != nil {
		return Imported{}, err
	}
	if err := checkOpeningColumn(f.header); err != nil {
		return Imported{}, atLine(f.header.line, err)
	}
	for _, title := range f.header.ignored {
		if problem := ledger.RemovedSetting(columnName(title)); problem != nil {
			return Imported{}, atLine(f.header.line, errors.New(problem.Detail))
		}
	}
	im := importer[ledger.NewAccount]{file: f, refused: refused}
	im.identity = func(r row) string {
		if r.get("id") == "" {
			return ""
		}
		return fmt.Sprintf("the id %q", r.get("id"))
	}
	known := locales{}
	// opened has the accounts that earlier rows of the present batch will create.
	opened := locales{}
	im.prepare = func(ctx context.Context, rows []row) error {
		clear(opened)
		// The batch before may have created what did not exist then.
		maps.DeleteFunc(known, func(_ string, at *locale) bool { return at == nil })
		var ids []string
		for _, r := range rows {
			ids = append(ids, f.cells(r).accountsToRead()...)
		}
		return known.fetch(ctx, c, ids)
	}
	im.parse = func(r row) (ledger.NewAccount, error) {
		if r.line == f.totalsLine {
			return ledger.NewAccount{}, errors.New("this looks like a row of totals; delete it or, if it is an account, move it up")
		}
		parent := cmp.Or(known[r.get("parent")], opened[r.get("parent")])
		account, at, err := f.cells(r).account(parent, known[r.get("id")])
		if err == nil && opened[account.ID] == nil {
			opened[account.ID] = &at
		}
		return account, err
	}
	im.send = func(ctx context.Context, accounts []ledger.NewAccount) []verdict {
		verdicts := make([]verdict, len(accounts))
		for i, creation := range c.CreateAccounts(ctx, accounts) {
			verdicts[i] = verdict{creation.Replayed, creation.Err}
		}
		return verdicts
	}
	return im.run(ctx)
}

// checkOpeningColumn stops a misnamed column from opening every account at
// zero, which no second import could put right.
func checkOpeningColumn(h *header) error {
	for _, title := range h.ignored {
		name := columnName(title)
		if !h.has("opening_balance") && (strings.Contains(name, "balan") || name == "opening" || name == "amount") {
			return fmt.Errorf("the column %.40q would be ignored and every account opened at zero; name it opening_balance, or add an empty column of that name", title)
		}
	}
	return nil
}

// accountsToRead names the accounts on which the meaning of a row may depend: its parent, and
// its own if an earlier release would have created that with another scale or time zone.
func (c *cells) accountsToRead() []string {
	var ids []string
	parent := c.get("parent")
	if parent != "" {
		ids = append(ids, parent)
	}
	unusualScale := ledger.ScaleOf(strings.ToUpper(c.get("currency"))) != ledger.DefaultScale
	hasTimes := c.get("schedule") != "" || c.get("allowance") != ""
	if unusualScale && c.get("scale") == "" || parent != "" && hasTimes && c.get("timezone") == "" {
		ids = append(ids, c.get("id"))
	}
	return ids
}

// account reads the request that creates an account, and says in what it read the amounts and
// times. parent is nil if there is none, and existing unless the account is known to exist.
// An account that exists is read as it was created, so that the same row is a replay.
func (c *cells) account(parent, existing *locale) (ledger.NewAccount, locale, error) {
	var account ledger.NewAccount
	// These say how the others are read.
	first := newAccountFields.Named("currency", "scale", "timezone")
	fill(c, newAccountFields, &account, first, locale{})
	if parent != nil {
		// The request names them, so it is refused if the parent turns out to have others.
		account.Currency = cmp.Or(account.Currency, parent.currency)
		account.Scale = cmp.Or(account.Scale, new(parent.scale))
	}
	at := localeOf(new(account.Terms()))
	if at.scale < 0 || at.scale > ledger.MaxScale {
		return account, at, ledger.Invalid("scale must be from 0 to %d, not %d", ledger.MaxScale, at.scale)
	}
	if account.Scale == nil && existing != nil {
		at.scale = existing.scale
	}
	if account.Timezone == "" && parent != nil {
		at.zone = cmp.Or(existing, parent).zone
	}
	fill(c, newAccountFields, &account, ^first, at)
	account.Metadata = c.metadata(account.Metadata)
	if c.err == nil && account.Parent != "" && parent == nil {
		// If the parent appeared now, the amounts would have been read at the wrong scale.
		return account, at, ledger.NoAccount(account.Parent)
	}
	return account, at, c.err
}
