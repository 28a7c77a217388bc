package files

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	im := importer[ledger.NewAccount]{file: f, refused: refused}
	im.identity = func(r row) string {
		if r.get("id") == "" {
			return ""
		}
		return fmt.Sprintf("the id %q", r.get("id"))
	}
	warned := map[string]bool{"": true}
	im.parse = func(r row) (ledger.NewAccount, error) {
		if r.line == f.totalsLine {
			return ledger.NewAccount{}, errors.New("this looks like a row of totals; delete it or, if it is an account, move it up")
		}
		account, err := f.cells(r).account()
		if warning := ScaleWarning(&account); !warned[warning] {
			warned[warning] = true
			f.note("warning: line %d: %s", r.line, warning)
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

func (c *cells) account() (ledger.NewAccount, error) {
	var account ledger.NewAccount
	// These say how the others are read.
	first := newAccountFields.Named("currency", "scale", "timezone")
	fill(c, newAccountFields, &account, first, locale{})
	terms := account.Terms()
	if terms.Scale < 0 || terms.Scale > ledger.MaxScale {
		return account, ledger.Invalid("scale must be from 0 to %d, not %d", ledger.MaxScale, terms.Scale)
	}
	fill(c, newAccountFields, &account, ^first, localeOf(&terms))
	account.Metadata = c.metadata(account.Metadata)
	return account, c.err
}
