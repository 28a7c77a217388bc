package files

import (
	"context"
	"strings"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var settingsFields = declared.Of[ledger.Settings]()

// Typed is a request as a command line gives it. It is read as a row of an import.
type Typed struct {
	// Values are by the names of the columns, metadata.NAME among them.
	Values     map[string]string
	MinorUnits bool
}

func (t Typed) cells() *cells {
	r := row{header: &header{columns: map[string]int{}, metadata: map[string]int{}}}
	for name, value := range t.Values {
		if label, ok := strings.CutPrefix(name, metadataPrefix); ok {
			r.header.metadata[label] = len(r.cells)
		} else {
			r.header.columns[name] = len(r.cells)
		}
		r.cells = append(r.cells, value)
	}
	return &cells{row: r, amounts: &amountStyle{minorUnits: t.MinorUnits, given: '.', plain: true}, dates: &dateStyle{}, typed: true}
}

// NewAccount reads the request that creates an account. A budget's amounts and times are in
// its parent's terms, which it asks the service for.
func (t Typed) NewAccount(ctx context.Context, service *client.Client) (ledger.NewAccount, error) {
	c, known := t.cells(), locales{}
	if err := known.fetch(ctx, service, c.accountsToRead()); err != nil {
		return ledger.NewAccount{}, err
	}
	account, _, err := c.account(known[c.get("parent")], known[c.get("id")])
	return account, err
}

// Operation reads an operation on an account.
func (t Typed) Operation(account *ledger.Account) (ledger.Operation, error) {
	return t.cells().operation(new(localeOf(&account.Terms)))
}

// Settings reads new settings for an account, and names those that were given.
func (t Typed) Settings(account *ledger.Account) (settings ledger.Settings, names []string, err error) {
	c, terms := t.cells(), account.Terms
	if zone := c.get("timezone"); zone != "" {
		terms.Timezone = zone
	}
	fill(c, settingsFields, &settings, ^declared.Set(0), localeOf(&terms))
	settings.Metadata = c.metadata(settings.Metadata)
	for _, name := range settingsFields.Names() {
		if c.header.has(name) || name == "metadata" && settings.Metadata != nil {
			names = append(names, name)
		}
	}
	return settings, names, c.err
}
