package importer

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

var (
	updateFields = declared.Of[ledger.AccountUpdate]()
	changeLayout = layoutOf(slices.Concat(currencyColumn, updateFields.Fields), "id")
)

// Changes replaces the settings that each row has a value for, and calls refused for each row that
// it cannot apply. The counts hold even when an error stops it.
func Changes(
	ctx context.Context, service *client.Client, source io.ReadSeeker, options sheet.Options, refused func(Refusal),
) (Counts, error) {
	file, err := changeLayout.open(ctx, source, options, func(sheet.Row) {})
	if err != nil {
		return Counts{}, err
	}
	rows := &changeRows{service: service, file: file, known: locales{}}
	im := importer[ledger.AccountUpdate]{kind: rows, file: file, refused: refused}
	return im.run(ctx)
}

// changeRows is the kind of import whose rows are changes of accounts.
type changeRows struct {
	service *client.Client
	file    *sheet.File
	known   locales
}

// Identity is empty, because several rows of one account all apply, in their order.
func (*changeRows) Identity(sheet.Row) string { return "" }

func (c *changeRows) Prepare(ctx context.Context, rows []sheet.Row) error {
	return c.known.fetch(ctx, c.service, column(rows, "id"))
}

func (c *changeRows) Parse(r sheet.Row) (ledger.AccountUpdate, error) {
	if c.file.IsTotals(r) {
		return ledger.AccountUpdate{}, errTotals
	}
	row, id := cellsOf(c.file, r), r.Get("id")
	if problem := ledger.CheckID("id", id); problem != nil {
		row.fail(problem)
	}
	at := c.known[id]
	if at == nil {
		row.fail(ledger.NoAccount(id))
		return ledger.AccountUpdate{}, row.err
	}
	row.fail(row.CheckCurrency(at.Denomination))
	update := row.update(*at)
	if len(update.Names) == 0 {
		row.fail(errors.New("the row has no setting to change"))
	}
	return update, row.err
}

func (c *changeRows) Send(ctx context.Context, updates []ledger.AccountUpdate) []outcome {
	outcomes := make([]outcome, len(updates))
	for i, sent := range c.service.ChangeAccounts(ctx, updates) {
		outcomes[i].err = sent.Err
		// The rows of later batches are read in the zone that this one has set.
		if sent.Err == nil && slices.Contains(updates[i].Names, "timezone") {
			delete(c.known, updates[i].ID)
		}
	}
	return outcomes
}

// update reads a change of the settings whose cells are not empty. Its times are in the zone that
// it sets, or else in the account's.
func (c *cells) update(at locale) (update ledger.AccountUpdate) {
	if zone := c.Get("timezone"); zone != "" {
		at.zone = (&ledger.Settings{Timezone: zone}).Location()
	}
	fill(c, updateFields, &update, ^declared.Set(0), at)
	update.Metadata = c.metadata(update.Metadata)
	for _, name := range ledger.AllSettingNames {
		if c.Get(name) != "" || name == "metadata" && update.Metadata != nil {
			update.Names = append(update.Names, name)
		}
	}
	return update
}

// column gives one cell of each row.
func column(rows []sheet.Row, name string) []string {
	cells := make([]string, len(rows))
	for i, r := range rows {
		cells[i] = r.Get(name)
	}
	return cells
}
