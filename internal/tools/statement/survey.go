package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// These are the plain titles of columns that may bear on the money.
var (
	statusTitle    = regexp.MustCompile(`status|^(transaction_|payment_)?state$|^(statut|stato|estado|état)$|状态`)
	feeTitle       = regexp.MustCompile(`(^|_)(fees?|commissions?|charges|frais|comisión)($|_)|gebühr|手续费|服务费`)
	directionTitle = regexp.MustCompile(`direction|debit.+credit|credit.+debit|^(s/h|sens|sign)$|soll.+haben|收/?支|借/?贷`)
	flagTitle      = regexp.MustCompile(`^(is_)?(settled|cleared|booked|posted|paid|completed?|pending|failed|voided)$`)
	cardTitle      = regexp.MustCompile(`(^|_)card|karte`)
	netTitle       = regexp.MustCompile(`(^|_)net(to)?($|_)`)
)

// signs counts the numbers that are written without a minus and with one.
type signs struct{ plus, minus int }

func (s *signs) add(text string) {
	number, err := sheet.ReadNumber(text)
	switch {
	case err != nil || number.IsZero():
	case number.Negative:
		s.minus++
	default:
		s.plus++
	}
}

// survey is what the first reading shows about the way in which a file writes its amounts.
type survey struct {
	// unmarked are the amounts with no word for their direction.
	amountsIn, amountsOut, unmarked, fees signs
	// unread are the columns that are neither read nor said to be harmless. calledDebits has, for
	// each of them, the amounts that it calls debits.
	unread       []int
	calledDebits []signs
	// namesRefunds marks those that name a kind of row which goes the other way than a sale.
	namesRefunds []bool
	// doubt is about the first cell of those columns that bears on the money.
	doubt error
}

func (t *table) findUnread() {
	t.hide(t.known.IgnoreColumn)
	for i, name := range t.names {
		read := false
		for _, columns := range t.parts {
			read = read || slices.Contains(columns, i)
		}
		if !read && name != "" {
			t.unread = append(t.unread, i)
		}
	}
	t.calledDebits = make([]signs, len(t.names))
	t.namesRefunds = make([]bool, len(t.names))
}

// learn notes what a row shows about dates, signs, and the columns that are not read.
func (t *table) learn(r sheet.Row) {
	t.stripCells(r)
	t.file.Dates.Learn(r.Get("date"))
	if reason, _ := t.status(r); reason != "" || t.isTotals(r) {
		return
	}
	amount, side := amountAndSide(r)
	switch direction := t.directions.find(r, side).meaning; {
	case t.Has("debit"):
		t.amountsOut.add(signed(r.Get("debit")))
	case direction == moneyOut:
		t.amountsOut.add(amount)
	case direction == moneyIn:
		t.amountsIn.add(amount)
	case direction == skipped:
		return
	case side == "":
		t.unmarked.add(amount)
	}
	for _, i := range t.parts["fee"] {
		t.fees.add(r.Cell(i))
	}
	for _, i := range t.unread {
		if side == "" && sheet.IsOneOf(r.Cell(i), plainLayout.Out...) {
			t.calledDebits[i].add(amount)
		}
		t.namesRefunds[i] = t.namesRefunds[i] || sheet.IsOneOf(r.Cell(i), "refund", "chargeback", "payout")
		if t.doubt == nil && r.Cell(i) != "" {
			t.doubt = t.doubtCell(r, i)
		}
	}
}

// doubtCell refuses a cell that is not read, if it looks like a fee or like the status of a row
// that may have moved no money.
func (t *table) doubtCell(r sheet.Row, i int) error {
	doubt := func(kind, advice string) error {
		return sheet.AtLine(r.Line, fmt.Errorf("%s, which looks like a %s; %s with --%[2]s-column %[4]q, "+
			"or else pass --ignore-column %[4]q", t.describe(r, i), kind, advice, t.Titles[i]))
	}
	isStatus := statusTitle.MatchString(t.names[i]) && t.statuses.find(r, r.Cell(i)).meaning != counts
	isFlag := flagTitle.MatchString(t.names[i]) && sheet.IsOneOf(r.Cell(i), "yes", "no", "y", "n", "true", "false")
	if isStatus || isFlag || sheet.IsOneOf(r.Cell(i), plainLayout.Skip...) {
		return doubt("status", "if it says whether money moved, read it")
	}
	if !feeTitle.MatchString(t.names[i]) || t.gross {
		return nil
	}
	isNet := netTitle.MatchString(plainTitle(t.title("amount") + t.title("debit")))
	if fee, err := sheet.ReadNumber(r.Cell(i)); err == nil && !fee.IsZero() && fee.Unit != "%" && !isNet {
		return doubt("fee", "if the amount does not include it, take it off")
	}
	return nil
}

// checkSurvey refuses a file whose money could be read in another way.
func (t *table) checkSurvey() error {
	if out := t.amountsOut; out.plus > 0 && out.minus > 0 {
		t.file.Notef("of the amounts out, %d have a minus and %d have none; "+
			"reading the rarer kind as reversals, which bring money in", out.minus, out.plus)
	}
	t.feeSign = cmp.Or(t.options.FeeSign, t.known.FeeSign)
	if t.feeSign == "" && t.fees.minus > 0 && !t.Has("fee-direction") {
		if t.fees.plus > 0 {
			return fmt.Errorf("the sign of the fees %w: %d have a minus and %d have none; say how a charge "+
				"is written with --fee-sign plus or --fee-sign minus", sheet.ErrAmbiguous, t.fees.minus, t.fees.plus)
		}
		t.feeSign = "minus"
	}
	// Only where the signs alone give the direction can it be mistaken.
	if t.doubt != nil || t.unmarked.plus == 0 || t.amountsIn.plus+t.amountsOut.plus > 0 || t.options.Invert != nil {
		return t.doubt
	}
	for _, i := range t.unread {
		debits := t.calledDebits[i]
		looksLikeDirection := t.namesRefunds[i] || directionTitle.MatchString(t.names[i])
		if debits.plus > debits.minus || t.unmarked.minus == 0 && looksLikeDirection {
			return fmt.Errorf("the direction %w: the amounts' signs do not follow the column %.40q; if it gives the "+
				"direction, name it with --direction-column, and otherwise with --ignore-column; "+
				"if the signs are the wrong way round, pass --invert", sheet.ErrAmbiguous, t.Titles[i])
		}
	}
	if t.known != plainLayout {
		return nil
	}
	// Most rows of a card are charges. A bank account with a card has a balance, and some money out.
	isCard := slices.ContainsFunc(t.names, cardTitle.MatchString) && (t.unmarked.minus == 0 || !t.Has("balance"))
	if isCard && t.unmarked.plus > t.unmarked.minus {
		return fmt.Errorf("the direction %w: this looks like a card's file, and its amounts mostly have no minus; "+
			"pass --invert if those are charges, or --no-invert if they are money in", sheet.ErrAmbiguous)
	}
	if t.unmarked.minus == 0 {
		t.file.Notef("no amount has a minus, so every row is money in; pass --invert if they are charges")
	}
	return nil
}

var sideSuffix = regexp.MustCompile(`(?i)^(.*\d)\s*(CR|DR)\.?$`)

// amountAndSide gives a row's amount, and the word for its direction: that of its own column, or
// the bookkeeper's DR or CR after the number.
func amountAndSide(r sheet.Row) (amount, side string) {
	if parts := sideSuffix.FindStringSubmatch(r.Get("amount")); parts != nil {
		return parts[1], parts[2]
	}
	return signed(r.Get("amount")), r.Get("direction")
}

// signed turns 12.50 DR into -12.50, and a dash into an empty cell.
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
		return parts[1]
	}
}
