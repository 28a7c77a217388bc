package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/ledger"
)

// table reads a statement in CSV.
type table struct {
	*statementReader
	head     *statementHeader
	currency string
	in, out  []string
	// outSigns counts the amounts out that are written without and with a minus.
	outSigns struct{ plain, minus int }
	// sawMinus and typedOut show a file that may keep its directions under "Type".
	sawMinus, typedOut bool
	sawRounded         bool
	// ends are the top and bottom rows of each currency, while every row has a balance.
	ends map[string]*[2]runningBalance
}

func (s *statementReader) readTable(ctx context.Context, top string) (err error) {
	if err := s.options.check(); err != nil {
		return err
	}
	t := table{statementReader: s, ends: map[string]*[2]runningBalance{}}
	if t.head, err = s.options.findHeader(top); err != nil {
		return err
	}
	s.header, s.Format, s.Columns = t.head.header, t.head.dialect.name, t.head.described()
	t.currency = cmp.Or(t.head.currency(), s.options.Currency)
	switch {
	case len(s.options.In) > 0 && !t.head.has("direction"):
		return errors.New("--in and --out need --direction-column")
	case len(s.options.In) > 0:
		t.in, t.out = s.options.In, s.options.Out
	case t.head.dialect.in != nil:
		t.in, t.out = t.head.dialect.in, t.head.dialect.out
	default:
		t.in, t.out = plainIn, plainOut
	}
	if err := s.survey(ctx, t.learn); err != nil {
		return err
	}
	if err := t.checkSigns(); err != nil {
		return err
	}
	if err := s.each(ctx, t.take); err != nil {
		return err
	}
	for _, ends := range t.ends {
		s.closeByRows(ends[0], ends[1])
	}
	return nil
}

func (t *table) learn(r row) {
	t.dates.learn(r.get("date"))
	text, isOut := r.get("debit"), true
	if t.head.has("amount") {
		text, isOut = r.get("amount"), among(t.out, r.get("direction"))
	}
	f, err := readFigure(signed(text))
	if err != nil || strings.Trim(f.digits, "0.,") == "" {
		return
	}
	t.sawMinus = t.sawMinus || f.negative
	t.typedOut = t.typedOut || among(plainOut, r.get("type"))
	if isOut && f.negative {
		t.outSigns.minus++
	} else if isOut {
		t.outSigns.plain++
	}
}

func (t *table) checkSigns() error {
	if t.head.dialect == plainDialect && t.head.has("amount") && !t.head.has("direction") && t.typedOut && !t.sawMinus {
		return fmt.Errorf("the direction %w: no amount has a minus, but the column %.40q names debits; if it gives the direction, name it with --direction-column",
			ErrAmbiguous, t.head.titles[t.head.columns["type"]])
	}
	if signs := t.outSigns; signs.plain > 0 && signs.minus > 0 {
		t.note("of the amounts out, %d have a minus and %d have none; reading those with %s as reversals, which bring money in",
			signs.minus, signs.plain, map[bool]string{true: "none", false: "a minus"}[signs.minus > signs.plain])
	}
	return nil
}

// outward gives an amount that the file calls a debit its sign. Some banks
// write every debit with a minus, and others only a reversal.
func (t *table) outward(amount int64) int64 {
	if t.outSigns.minus > t.outSigns.plain {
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

func (t *table) take(r row) error {
	if t.skipsTotals(r) {
		return nil
	}
	if t.head.dialect != ownDialect && t.head.named > 2 && blank(r.cells[1:]) && r.get("amount")+r.get("debit")+r.get("credit") == "" {
		t.note("ignoring line %d, which has only the text %.40q", r.line, r.cells[0])
		return nil
	}
	c := t.cells(r)
	d := t.rowDenomination(c)
	movement := Row{Line: r.line, Currency: d.currency, Amount: t.amount(c, d)}
	if movement.Amount != 0 {
		var err error
		movement.Date, err = t.dates.read(r.get("date"))
		c.fail(err)
	}
	if c.err != nil {
		return atLine(r.line, c.err)
	}
	if t.head.dialect == ownDialect {
		movement.entryType, movement.exact = ledger.Type(c.word("type")), true
	}
	t.follow(movement, signed(r.get("balance")), d)
	references := make([]string, len(t.head.references))
	for i, at := range t.head.references {
		references[i] = reference(r.cell(at))
		if !t.sawRounded && roundedNumber.MatchString(references[i]) {
			t.sawRounded = true
			t.note("warning: line %d: the reference %q looks like a long number that a spreadsheet has rounded; use the file as it was downloaded", r.line, references[i])
		}
	}
	return t.add(movement, references...)
}

var (
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	// keptAsText is how some banks keep a spreadsheet from taking a reference for a number.
	keptAsText = regexp.MustCompile(`^="(\w*)"$`)
)

func reference(cell string) string {
	if parts := keptAsText.FindStringSubmatch(cell); parts != nil {
		return parts[1]
	}
	return undefuse(cell)
}

var currencyCode = regexp.MustCompile(`^[A-Za-z0-9_]{1,16}$`)

// rowDenomination goes by the currency column, then by a unit beside the amount.
func (t *table) rowDenomination(c *cells) denomination {
	usual := t.denomination(t.currency)
	unit := width.Fold.String(c.get("currency"))
	if currencyCode.MatchString(unit) && (usual.currency == ledger.DefaultCurrency || !usual.allows(unit)) {
		return t.denomination(unit)
	}
	if unit == "" {
		f, _ := readFigure(signed(cmp.Or(c.get("amount"), c.get("debit"), c.get("credit"))))
		unit = f.unit
	}
	if code := currencyOf(unit); code != "" && (usual.currency == ledger.DefaultCurrency || !usual.allows(unit)) {
		return t.denomination(code)
	}
	// An account with no currency takes rows in any.
	if c.currency(usual); t.fixed == nil && !usual.allows(c.get("currency")) {
		c.fail(fmt.Errorf("currency %.40q is not a code such as USD", c.get("currency")))
	}
	return usual
}

// amount is zero for a row that is neither in nor out.
func (t *table) amount(c *cells, d denomination) int64 {
	read := func(column string) int64 {
		text := signed(c.get(column))
		if text == "" {
			return 0
		}
		amount, err := t.amounts.read(column, text, d)
		c.fail(err)
		return amount
	}
	direction := c.get("direction")
	switch {
	case slices.Contains(t.head.dialect.idle, c.word("status")):
		return 0
	case t.head.has("debit"):
		return read("credit") + t.outward(read("debit"))
	case t.head.has("direction") && !among(t.in, direction) && !among(t.out, direction):
		if len(t.options.In) == 0 && t.head.dialect.in == nil && read("amount") != 0 {
			c.fail(fmt.Errorf("direction %.40q is not a word such as debit or credit; name the file's words with --in and --out", direction))
		}
		return 0
	}
	// A provider lists items and notices with no amount. Elsewhere only a stated balance goes without.
	if signed(c.get("amount")) == "" && (t.head.has("direction") || t.head.dialect == ownDialect || t.head.dialect == plainDialect && c.get("balance") == "") {
		c.fail(errors.New("amount is empty"))
	}
	if among(t.out, direction) {
		return t.outward(read("amount"))
	}
	return read("amount") - read("fee")
}

// follow keeps the rows at both ends, whose balances are the file's opening and closing ones.
func (t *table) follow(r Row, balance string, d denomination) {
	if t.ends == nil || !t.head.has("balance") || r.Amount == 0 {
		return
	}
	after, err := t.amounts.read("balance", balance, d)
	if err != nil {
		t.note("line %d: %v, so the closing balance is not checked", r.Line, err)
		t.ends = nil
		return
	}
	if t.ends[r.Currency] == nil {
		t.ends[r.Currency] = &[2]runningBalance{{r, after}}
	}
	t.ends[r.Currency][1] = runningBalance{r, after}
}
