package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

var accountLayout = &layout{
	required: []string{"id"},
	optional: append([]string{"currency", "scale", "opening_balance", "kind", "parent", "shards"}, ledger.SettingNames...),
	amounts:  []string{"opening_balance", "overdraft", "low_balance"},
}

// ImportAccounts creates an account for each row, and calls refused for each
// that it cannot. Running it again changes nothing. The counts hold even when
// an error stops it.
func ImportAccounts(ctx context.Context, c *client.Client, source io.ReadSeeker, options Options, refused func(Refusal)) (Imported, error) {
	f, err := survey(ctx, source, accountLayout, options)
	if err != nil {
		return Imported{}, err
	}
	if err := checkOpeningColumn(f.header); err != nil {
		return Imported{}, atLine(f.header.line, err)
	}
	im := importer[ledger.NewAccount]{file: f, parse: f.account, refused: refused}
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

func (f *file) account(r row) (ledger.NewAccount, error) {
	c := f.cells(r)
	if r.line == f.totalsLine {
		c.fail(errors.New("this looks like a row of totals; delete it or, if it is an account, move it up"))
	}
	account := ledger.NewAccount{
		ID:       c.get("id"),
		Currency: strings.ToUpper(c.get("currency")),
		Scale:    c.integer("scale"),
		Kind:     ledger.Kind(c.word("kind")),
		Parent:   c.get("parent"),
		Shards:   orZero(c.integer("shards")),
	}
	terms := account.Terms()
	if terms.Scale < 0 || terms.Scale > ledger.MaxScale {
		return account, account.Check()
	}
	d := denomination{terms.Currency, terms.Scale}
	account.OpeningBalance = orZero(c.amount("opening_balance", d))
	account.Settings = ledger.Settings{
		Status:     ledger.AccountStatus(c.word("status")),
		Overdraft:  orZero(c.amount("overdraft", d)),
		Timezone:   c.get("timezone"),
		RateLimit:  int64(orZero(c.integer("rate_limit"))),
		LowBalance: c.amount("low_balance", d),
		Metadata:   c.metadata(),
	}
	c.json("caps", &account.Caps)
	c.json("posting", &account.Posting)
	return account, c.err
}
