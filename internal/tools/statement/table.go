package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// table reads a statement in CSV.
type table struct {
	*reader
	*header
	survey
	statuses, directions, totalsLabels vocabulary
	strip                              *regexp.Regexp
	// currency is that of the rows which name none.
	currency string
	feeSign  string

	// afterTotals says that the row above began with a label of totals.
	afterTotals      bool
	warnedOfRounding bool
	// strange counts the rows that were left out without being understood.
	strange int64
}

func (s *reader) readTable(ctx context.Context, top string) error {
	if err := s.options.check(); err != nil {
		return err
	}
	h, err := s.options.findHeader(top)
	if err != nil {
		return err
	}
	h.adoptSides(top)
	if len(s.options.In) > 0 && !h.Has("direction") {
		return errors.New("--in and --out need --direction-column")
	}
	s.result.Format = h.known.Name
	s.result.Columns = map[string]string{}
	for part := range h.Columns {
		s.result.Columns[part] = h.title(part)
	}
	s.file.Dates.Order = cmp.Or(s.file.Dates.Order, h.known.DateOrder)
	s.file.Amounts.MinorUnits = s.file.MinorUnits || h.known.MinorUnits
	s.exactKeys = h.known.Exact
	_, titled := splitTitle(h.title("amount") + h.title("debit"))
	t := table{reader: s, header: h, currency: cmp.Or(titled, h.known.Currency, s.options.DefaultCurrency())}
	if t.strip, err = regexp.Compile(cmp.Or(s.options.Strip, h.known.Strip)); err != nil {
		return fmt.Errorf("--strip: %w", err)
	}
	if i, _ := h.find("type"); i >= 0 && h.known.Exact {
		h.Columns["type"] = i
	}
	t.learnWords()
	t.findUnread()

	if err := s.file.Survey(ctx, h.Header, t.learn); err != nil {
		return err
	}
	if err := t.checkSurvey(); err != nil {
		return err
	}
	if err := s.file.Each(ctx, t.take); err != nil {
		return err
	}
	if t.strange > 0 && t.strange == s.file.RowCount {
		first := s.result.LeftOutRows[0]
		return sheet.AtLine(first.Line, fmt.Errorf("no row of the file is understood, such as this: %s", first.Reason))
	}
	return nil
}

func (t *table) stripCells(r sheet.Row) {
	for i := 0; i < len(r.Cells) && t.strip.String() != ""; i++ {
		r.Cells[i] = t.strip.ReplaceAllString(r.Cells[i], "")
	}
}

// isTotals reports whether a row has a label of totals, or is the numbers under such a row.
func (t *table) isTotals(r sheet.Row) bool {
	isText := func(cell string) bool {
		_, err := sheet.ReadNumber(cell)
		return cell != "" && err != nil
	}
	under := t.afterTotals && !slices.ContainsFunc(r.Cells, isText)
	t.afterTotals = t.totalsLabels.find(r, r.Cell(0)).meaning == totals
	return t.afterTotals || under || t.file.IsTotals(r)
}

var (
	// rowStart is a date or a reference, which alone on a line is a row cut short and not a remark.
	rowStart     = regexp.MustCompile(`^\d+[-/.]\d|^[\w-]*\d[\w-]*$`)
	balanceLabel = regexp.MustCompile(`(?i)balance|forward|b/f|saldo|solde|kontostand|余额`)
	anyDigit     = regexp.MustCompile(`\d`)
)

// take adds a row of the file to the statement, or says why it is left out.
func (t *table) take(r sheet.Row) error {
	t.stripCells(r)
	if t.isTotals(r) {
		return t.leaveOut(r.Line, "totals")
	}
	alone := !t.known.Exact && t.Width > 2 && sheet.Blank(r.Cells[1:])
	if alone && amountText(r) == "" && !rowStart.MatchString(r.Cells[0]) {
		// A remark with no number, such as "No transactions", cannot be a row that was misread.
		if anyDigit.MatchString(r.Cells[0]) {
			t.strange++
		}
		return t.leaveOut(r.Line, fmt.Sprintf("only the text %.40q", r.Cells[0]))
	}
	t.enter(r.Get("bank-account"))
	movement := Row{Line: r.Line, EntryType: ledger.Type(r.Word("type"))}
	references := t.references(r)
	reason, err := t.read(r, &movement, slices.ContainsFunc(references, t.isReference))
	switch {
	case err != nil:
		return sheet.AtLine(r.Line, err)
	case reason != "":
		return t.leaveOut(r.Line, reason)
	default:
		return t.add(movement, references...)
	}
}

func amountText(r sheet.Row) string {
	return cmp.Or(signed(r.Get("amount")), signed(r.Get("debit")), signed(r.Get("credit")))
}

// read fills in all of a movement but its references, or gives the reason to leave the row out.
func (t *table) read(r sheet.Row, movement *Row, hasReference bool) (reason string, err error) {
	if err := r.CheckAlignment(); err != nil {
		return "", err
	}
	if reason, err = t.status(r); reason != "" || err != nil {
		return reason, err
	}
	d, err := t.denominationOf(r)
	if err != nil {
		return "", err
	}
	movement.Currency = d.Currency
	if movement.Amount, reason, err = t.amount(r, d); reason != "" || err != nil {
		return reason, err
	}
	fee, err := t.fee(r, d)
	if err != nil {
		return "", err
	}
	movement.Amount = t.options.sign()*movement.Amount - fee

	if amountText(r) == "" && fee == 0 {
		// A line may state the opening balance, or carry on the text of the row above.
		statesBalance := r.Get("balance") != "" && slices.ContainsFunc(r.Cells, balanceLabel.MatchString)
		harmless := !hasReference && (statesBalance || t.Has("date") && r.Get("date") == "")
		if !harmless && !t.gross {
			return "", errors.New("the amount is empty; if such rows move no money, name them with --skip TITLE=WORD")
		}
		reason = "no amount"
	}
	if movement.Date, err = t.file.Dates.Read(r.Get("date")); err != nil && movement.Amount != 0 {
		return "", err
	}
	return reason, t.followBalance(r, *movement, d)
}

// amount gives a row's amount before fees, or the reason that it is neither in nor out.
func (t *table) amount(r sheet.Row, d sheet.Denomination) (amount int64, reason string, err error) {
	// Some banks write every debit with a minus, and others only a reversal.
	outward := int64(-1)
	if t.amountsOut.minus > t.amountsOut.plus {
		outward = 1
	}
	if t.Has("debit") {
		credit, creditErr := t.number("credit", signed(r.Get("credit")), d)
		debit, debitErr := t.number("debit", signed(r.Get("debit")), d)
		return credit + outward*debit, "", cmp.Or(creditErr, debitErr)
	}
	text, side := amountAndSide(r)
	direction := t.directions.find(r, side).meaning
	if direction == unknown && len(t.options.In) > 0 {
		t.strange++
		direction = skipped
	}
	if direction == skipped && t.Has("direction") {
		return 0, t.describe(r, t.Columns["direction"]), nil
	}
	amount, err = t.number("amount", text, d)

	// A file that marks only its credits, as cards do, or only its debits, means the rest as the other.
	marksIn, marksOut := t.amountsIn != signs{}, t.amountsOut != signs{}
	unmarked := side == "" && (t.known == plainLayout || !t.Has("direction"))
	switch {
	case direction == moneyOut:
		return outward * amount, "", err
	case direction == moneyIn || amount == 0 || err != nil:
		return amount, "", err
	case unmarked && (t.unmarked.minus > 0 || !marksIn):
		return amount, "", nil
	case unmarked && !marksOut:
		return -amount, "", nil
	default:
		return 0, "", fmt.Errorf("direction %.40q is not a word such as debit or credit; "+
			"name the file's words with --in and --out", side)
	}
}

func (t *table) number(part, text string, d sheet.Denomination) (int64, error) {
	if text == "" {
		return 0, nil
	}
	return t.file.Amounts.Read(part, text, d)
}

// fee gives what a row was charged, which is negative if a fee came back.
func (t *table) fee(r sheet.Row, d sheet.Denomination) (fee int64, err error) {
	for _, i := range t.parts["fee"] {
		part, err := t.number("fee", signed(r.Cell(i)), d)
		if err != nil {
			return 0, err
		}
		fee += part
	}
	direction := t.directions.find(r, r.Get("fee-direction")).meaning
	switch {
	case fee == 0:
		return 0, nil
	case !d.Allows(r.Get("fee-currency")):
		return 0, fmt.Errorf("the fee is in %.40q, and cannot be taken off an amount in %s; --gross leaves fees alone",
			r.Get("fee-currency"), d.Currency)
	case !t.Has("fee-direction") && t.feeSign == "minus":
		return -fee, nil
	case !t.Has("fee-direction"):
		return fee, nil
	case direction == moneyOut:
		return abs(fee), nil
	case direction == moneyIn:
		return -abs(fee), nil
	default:
		return 0, fmt.Errorf("the fee's direction %.40q is not a word such as debit or credit", r.Get("fee-direction"))
	}
}

func (t *table) followBalance(r sheet.Row, movement Row, d sheet.Denomination) error {
	text := signed(r.Get("balance"))
	balance, err := t.number("balance", text, d)
	if err != nil {
		return fmt.Errorf("%w; --ignore-column %q leaves the balances unchecked", err, t.title("balance"))
	}
	// Some files write a balance of zero beside a row that moved nothing.
	if t.Has("balance") && t.wanted() && (movement.Amount != 0 || balance != 0) {
		t.book(d.Currency).running.add(movement, t.options.sign()*balance, text != "")
	}
	return nil
}

var (
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	// keptAsText is how some banks keep a spreadsheet from taking a reference for a number.
	keptAsText = regexp.MustCompile(`^="(\w*)"$`)
)

func (t *table) references(r sheet.Row) []string {
	var references []string
	for _, i := range t.parts["key"] {
		reference := sheet.UnescapeFormulas(keptAsText.ReplaceAllString(r.Cell(i), "$1"))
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
		number, _ := sheet.ReadNumber(cmp.Or(amountText(r), signed(r.Get("balance"))))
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
