package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// table reads a statement in CSV.
type table struct {
	*reader
	header *header
	// currency is that of the rows which name none.
	currency string
	// in and out are the words of the direction column.
	in, out []string

	// outPlain and outMinus count the amounts out that are written without and with a minus.
	outPlain, outMinus int
	// sawMinus and sawDebitType show whether the file may keep its directions under "Type".
	sawMinus, sawDebitType bool
	warnedOfRounding       bool
	// ends has the top and bottom rows of each currency. It is nil once a row has lacked a balance.
	ends map[string]*endRows
}

func (s *reader) readTable(ctx context.Context, top string) error {
	if err := s.options.check(); err != nil {
		return err
	}
	h, err := s.options.findHeader(top)
	if err != nil {
		return err
	}
	s.result.Format = h.dialect.name
	s.result.Columns = h.titlesRead()
	t := table{
		reader:   s,
		header:   h,
		currency: cmp.Or(h.currency(), s.options.DefaultCurrency()),
		ends:     map[string]*endRows{},
	}
	switch {
	case len(s.options.In) > 0 && !h.Has("direction"):
		return errors.New("--in and --out need --direction-column")
	case len(s.options.In) > 0:
		t.in, t.out = s.options.In, s.options.Out
	case h.dialect.in != nil:
		t.in, t.out = h.dialect.in, h.dialect.out
	default:
		t.in, t.out = plainIn, plainOut
	}

	if err := s.file.Survey(ctx, h.Header, t.learn); err != nil {
		return err
	}
	if err := t.checkSigns(); err != nil {
		return err
	}
	if err := s.file.Each(ctx, t.take); err != nil {
		return err
	}
	for _, ends := range t.ends {
		s.closeByRows(ends.top, ends.bottom)
	}
	return nil
}

// learn notes what a row shows about the way in which the file writes dates and signs.
func (t *table) learn(r sheet.Row) {
	t.file.Dates.Learn(r.Get("date"))
	text := r.Get("debit")
	isOut := true
	if t.header.Has("amount") {
		text = r.Get("amount")
		isOut = sheet.IsOneOf(r.Get("direction"), t.out...)
	}
	number, err := sheet.ReadNumber(signed(text))
	if err != nil || number.IsZero() {
		return
	}
	t.sawMinus = t.sawMinus || number.Negative
	t.sawDebitType = t.sawDebitType || sheet.IsOneOf(r.Get("type"), plainOut...)
	if isOut && number.Negative {
		t.outMinus++
	} else if isOut {
		t.outPlain++
	}
}

func (t *table) checkSigns() error {
	h := t.header
	onlySigns := h.dialect == plainDialect && h.Has("amount") && !h.Has("direction")
	if onlySigns && t.sawDebitType && !t.sawMinus {
		return fmt.Errorf("the direction %w: no amount has a minus, but the column %.40q names debits; "+
			"if it gives the direction, name it with --direction-column",
			sheet.ErrAmbiguous, h.Titles[h.Columns["type"]])
	}
	if t.outPlain > 0 && t.outMinus > 0 {
		rarer := "a minus"
		if t.outMinus > t.outPlain {
			rarer = "none"
		}
		t.file.Notef("of the amounts out, %d have a minus and %d have none; "+
			"reading those with %s as reversals, which bring money in", t.outMinus, t.outPlain, rarer)
	}
	return nil
}

// outward gives its sign to an amount that the file calls a debit. Some banks write every debit
// with a minus, and others only a reversal.
func (t *table) outward(amount int64) int64 {
	if t.outMinus > t.outPlain {
		return amount
	}
	return -amount
}

var sideSuffix = regexp.MustCompile(`(?i)^(.*\d)\s*(CR|DR)\.?$`)

// signed turns the bookkeeper's 12.50 DR into -12.50, and a dash into an empty cell.
func signed(text string) string {
	parts := sideSuffix.FindStringSubmatch(text)
	switch {
	case text == "-":
		return ""
	case parts == nil:
		return text
	case strings.EqualFold(parts[2], "DR"):
		return "-" + parts[1]
	default:
		return "+" + parts[1]
	}
}

// take adds a row of the file to the statement, unless it is the totals or a remark.
func (t *table) take(r sheet.Row) error {
	if t.file.IsTotals(r) {
		t.file.NoteTotals()
		return nil
	}
	if t.isRemark(r) {
		t.file.Notef("ignoring line %d, which has only the text %.40q", r.Line, r.Cells[0])
		return nil
	}
	movement, err := t.movement(r)
	if err != nil {
		return sheet.AtLine(r.Line, err)
	}
	t.trackEnds(movement, signed(r.Get("balance")))
	return t.add(movement, t.references(r)...)
}

// isRemark reports whether a row has nothing but some text in its first cell.
func (t *table) isRemark(r sheet.Row) bool {
	if t.header.dialect == ownDialect || t.header.Width <= 2 {
		return false
	}
	return sheet.Blank(r.Cells[1:]) && amountText(r) == ""
}

func amountText(r sheet.Row) string { return cmp.Or(r.Get("amount"), r.Get("debit"), r.Get("credit")) }

// movement reads all of a row but its references.
func (t *table) movement(r sheet.Row) (Row, error) {
	if err := r.CheckAlignment(); err != nil {
		return Row{}, err
	}
	d, err := t.denominationOf(r)
	if err != nil {
		return Row{}, err
	}
	amount, err := t.amount(r, d)
	if err != nil {
		return Row{}, err
	}
	movement := Row{Line: r.Line, Currency: d.Currency, Amount: amount}
	if t.header.dialect == ownDialect {
		movement.EntryType = ledger.Type(r.Word("type"))
		movement.exactKey = true
	}
	if amount != 0 {
		movement.Date, err = t.file.Dates.Read(r.Get("date"))
	}
	return movement, err
}

var (
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	// keptAsText is how some banks keep a spreadsheet from taking a reference for a number.
	keptAsText = regexp.MustCompile(`^="(\w*)"$`)
)

func (t *table) references(r sheet.Row) []string {
	var references []string
	for _, i := range t.header.references {
		reference := sheet.UnescapeFormulas(r.Cell(i))
		if parts := keptAsText.FindStringSubmatch(r.Cell(i)); parts != nil {
			reference = parts[1]
		}
		if !t.warnedOfRounding && roundedNumber.MatchString(reference) {
			t.warnedOfRounding = true
			t.file.Notef("warning: line %d: the reference %q looks like a long number that a spreadsheet "+
				"has rounded; use the file as it was downloaded", r.Line, reference)
		}
		references = append(references, reference)
	}
	return references
}

var currencyCode = regexp.MustCompile(`^[A-Za-z0-9_]{1,16}$`)

// denominationOf goes by the currency column, then by a unit beside the amount.
func (t *table) denominationOf(r sheet.Row) (sheet.Denomination, error) {
	usual := t.options.Denomination(t.currency)
	isOther := func(unit string) bool {
		return usual.Currency == ledger.DefaultCurrency || !usual.Allows(unit)
	}
	unit := width.Fold.String(r.Get("currency"))
	if currencyCode.MatchString(unit) && isOther(unit) {
		return t.options.Denomination(unit), nil
	}
	if unit == "" {
		number, _ := sheet.ReadNumber(signed(amountText(r)))
		unit = number.Unit
	}
	if code := sheet.CurrencyOf(unit); code != "" && isOther(unit) {
		return t.options.Denomination(code), nil
	}
	if err := r.CheckCurrency(usual); err != nil {
		return usual, err
	}
	// An account with no currency takes rows in any, since its scale is known.
	if t.options.ownScale() == nil && !usual.Allows(r.Get("currency")) {
		return usual, fmt.Errorf("currency %.40q is not a code such as USD", r.Get("currency"))
	}
	return usual, nil
}

// amount is zero for a row that is neither in nor out.
func (t *table) amount(r sheet.Row, d sheet.Denomination) (int64, error) {
	h := t.header
	read := func(column string) (int64, error) {
		text := signed(r.Get(column))
		if text == "" {
			return 0, nil
		}
		return t.file.Amounts.Read(column, text, d)
	}
	direction := r.Get("direction")
	isIn := sheet.IsOneOf(direction, t.in...)
	isOut := sheet.IsOneOf(direction, t.out...)

	switch {
	case slices.Contains(h.dialect.idle, r.Word("status")):
		return 0, nil
	case h.Has("debit"):
		credit, creditErr := read("credit")
		debit, debitErr := read("debit")
		return credit + t.outward(debit), cmp.Or(creditErr, debitErr)
	case h.Has("direction") && !isIn && !isOut:
		// If the user or the provider has named the words, any other one means that no money moved.
		if len(t.options.In) > 0 || h.dialect.in != nil {
			return 0, nil
		}
		if amount, err := read("amount"); err != nil || amount == 0 {
			return 0, err
		}
		return 0, fmt.Errorf("direction %.40q is not a word such as debit or credit; "+
			"name the file's words with --in and --out", direction)
	case signed(r.Get("amount")) == "" && t.needsAmount(r):
		return 0, errors.New("amount is empty")
	case isOut:
		amount, err := read("amount")
		return t.outward(amount), err
	default:
		amount, amountErr := read("amount")
		fee, feeErr := read("fee")
		return amount - fee, cmp.Or(amountErr, feeErr)
	}
}

// needsAmount reports whether an empty amount is a fault. A provider lists items and notices with
// none. In other files only a row that states a balance may go without.
func (t *table) needsAmount(r sheet.Row) bool {
	h := t.header
	return h.Has("direction") || h.dialect == ownDialect || h.dialect == plainDialect && r.Get("balance") == ""
}

// endRows are the rows whose running balances give a table's opening and closing ones.
type endRows struct{ top, bottom runningBalance }

func (t *table) trackEnds(r Row, balance string) {
	if t.ends == nil || !t.header.Has("balance") || r.Amount == 0 {
		return
	}
	after, err := t.file.Amounts.Read("balance", balance, t.options.Denomination(r.Currency))
	if err != nil {
		t.file.Notef("line %d: %v, so the closing balance is not checked", r.Line, err)
		t.ends = nil
		return
	}
	row := runningBalance{Row: r, after: after}
	if t.ends[r.Currency] == nil {
		t.ends[r.Currency] = &endRows{top: row}
	}
	t.ends[r.Currency].bottom = row
}
