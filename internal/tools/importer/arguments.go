package importer

import (
	"context"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// Arguments is a request as a command line gives it. It is read as a row of an import.
type Arguments struct {
	// Values are by the names of the columns, metadata.NAME among them.
	Values     map[string]string
	MinorUnits bool
}

func (a Arguments) cells() *cells {
	r := sheet.Row{Header: &sheet.Header{Columns: map[string]int{}}}
	for name, value := range a.Values {
		r.Header.Columns[name] = len(r.Cells)
		r.Cells = append(r.Cells, value)
	}
	return &cells{
		Row:      r,
		amounts:  &sheet.AmountStyle{MinorUnits: a.MinorUnits, Mark: '.', NoCommas: true},
		dates:    &sheet.DateStyle{},
		verbatim: true,
	}
}

// NewAccount reads the request that creates an account. A budget's amounts and times are in
// its parent's terms, which it asks the service for.
func (a Arguments) NewAccount(ctx context.Context, service *client.Client) (ledger.NewAccount, error) {
	c := a.cells()
	known := locales{}
	if err := known.fetch(ctx, service, accountsToRead(c.Row)); err != nil {
		return ledger.NewAccount{}, err
	}
	account, _, err := c.account(known[c.Get("parent")], known[c.Get("id")])
	return account, err
}

// Operation reads an operation on an account.
func (a Arguments) Operation(account *ledger.Account) (ledger.Operation, error) {
	return a.cells().operation(new(localeOf(&account.Terms)))
}

// Settings reads new settings for an account, and names those that were given.
func (a Arguments) Settings(account *ledger.Account) (settings ledger.Settings, names []string, err error) {
	c := a.cells()
	update := c.update(localeOf(&account.Terms))
	return update.Settings, update.Names, c.err
}
