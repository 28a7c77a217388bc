package importer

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
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

var (
	newAccountFields = declared.Of[ledger.NewAccount]()
	accountLayout    = layoutOf(newAccountFields.Fields, "id")
)

// Accounts creates an account for each row, and calls refused for each that it cannot. Running it
// again changes nothing. The counts hold even when an error stops it.
func Accounts(
	ctx context.Context, service *client.Client, source io.ReadSeeker, options sheet.Options, refused func(Refusal),
) (Counts, error) {
	file, err := accountLayout.open(ctx, source, options, func(sheet.Row) {})
	if err != nil {
		return Counts{}, err
	}
	if err := checkIgnoredColumns(file.Header); err != nil {
		return Counts{}, sheet.AtLine(file.Header.Line, err)
	}
	rows := &accountRows{service: service, file: file, known: locales{}, opened: locales{}}
	im := importer[ledger.NewAccount]{kind: rows, file: file, refused: refused}
	return im.run(ctx)
}

// checkIgnoredColumns stops a misnamed column from opening every account at zero, which no second
// import could put right. It also refuses a setting that no longer exists.
func checkIgnoredColumns(h *sheet.Header) error {
	for _, title := range h.Ignored {
		name := sheet.ColumnName(title)
		if problem := ledger.RemovedSetting(name); problem != nil {
			return errors.New(problem.Detail)
		}
		likeOpening := strings.Contains(name, "balan") || name == "opening" || name == "amount"
		if likeOpening && !h.Has("opening_balance") {
			return fmt.Errorf("the column %.40q would be ignored and every account opened at zero; "+
				"name it opening_balance, or add an empty column of that name", title)
		}
	}
	return nil
}

// accountRows is the kind of import whose rows are accounts.
type accountRows struct {
	service *client.Client
	file    *sheet.File
	known   locales
	// opened has the accounts that earlier rows of the present batch will create.
	opened locales
}

func (*accountRows) Identity(r sheet.Row) string {
	if r.Get("id") == "" {
		return ""
	}
	return fmt.Sprintf("the id %q", r.Get("id"))
}

func (a *accountRows) Prepare(ctx context.Context, rows []sheet.Row) error {
	clear(a.opened)
	// The batch before may have created what did not exist then.
	maps.DeleteFunc(a.known, func(_ string, at *locale) bool { return at == nil })
	var ids []string
	for _, r := range rows {
		ids = append(ids, accountsToRead(r)...)
	}
	return a.known.fetch(ctx, a.service, ids)
}

func (a *accountRows) Parse(r sheet.Row) (ledger.NewAccount, error) {
	if a.file.IsTotals(r) {
		return ledger.NewAccount{},
			errors.New("this looks like a row of totals; delete it or, if it is an account, move it up")
	}
	parent := cmp.Or(a.known[r.Get("parent")], a.opened[r.Get("parent")])
	account, at, err := cellsOf(a.file, r).account(parent, a.known[r.Get("id")])
	if err == nil && a.opened[account.ID] == nil {
		a.opened[account.ID] = &at
	}
	return account, err
}

func (a *accountRows) Send(ctx context.Context, accounts []ledger.NewAccount) []outcome {
	outcomes := make([]outcome, len(accounts))
	for i, creation := range a.service.CreateAccounts(ctx, accounts) {
		outcomes[i] = outcome{replayed: creation.Replayed, err: creation.Err}
	}
	return outcomes
}

// accountsToRead names the accounts on which the meaning of a row may depend: its parent, and
// its own if an earlier release would have created that with another scale or time zone.
func accountsToRead(r sheet.Row) []string {
	var ids []string
	parent := r.Get("parent")
	if parent != "" {
		ids = append(ids, parent)
	}
	unusualScale := ledger.ScaleOf(strings.ToUpper(r.Get("currency"))) != ledger.DefaultScale
	hasTimes := r.Get("schedule") != "" || r.Get("allowance") != ""
	if unusualScale && r.Get("scale") == "" || parent != "" && hasTimes && r.Get("timezone") == "" {
		ids = append(ids, r.Get("id"))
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
		account.Currency = cmp.Or(account.Currency, parent.Currency)
		account.Scale = cmp.Or(account.Scale, new(parent.Scale))
	}
	at := localeOf(new(account.Terms()))
	if at.Scale < 0 || at.Scale > ledger.MaxScale {
		return account, at, ledger.Invalid("scale must be from 0 to %d, not %d", ledger.MaxScale, at.Scale)
	}
	if account.Scale == nil && existing != nil {
		at.Scale = existing.Scale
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
