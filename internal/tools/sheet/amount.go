package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// AmountStyle is how one file writes its amounts.
type AmountStyle struct {
	MinorUnits bool
	// Mark is the decimal mark, '.' or ','. Zero takes it from the file.
	Mark byte
	// NoCommas refuses commas, where no other amount can say what they mean.
	NoCommas bool

	// separator is the one between the file's cells.
	separator rune
	// These say which decimal marks the file's amounts have shown, and whether any was unclear.
	sawPoint, sawComma, sawUnclear bool
}

func (s *AmountStyle) learn(text string) {
	if !strings.ContainsAny(text, ".,．，") {
		return
	}
	n, err := ReadNumber(text)
	if err != nil {
		return
	}
	if n.unclear() {
		s.sawUnclear = true
		return
	}
	mark := n.mark()
	if _, _, ok := n.split(mark); ok {
		s.sawPoint = s.sawPoint || mark == '.'
		s.sawComma = s.sawComma || mark == ','
	}
}

// Doubtful reports whether some amount may turn out to be ambiguous.
func (s *AmountStyle) Doubtful() bool {
	return s.sawUnclear && s.Mark == 0 && s.sawPoint == s.sawComma
}

// markOf gives the decimal mark of a number, or zero if it could be either.
func (s *AmountStyle) markOf(n Number, scale int) byte {
	switch {
	case s.Mark != 0:
		return s.Mark
	case !n.unclear():
		return cmp.Or(n.mark(), '.')
	case s.sawPoint && s.sawComma:
		return 0
	case s.sawPoint:
		return '.'
	case s.sawComma:
		return ','
	case n.mark() == ',' && scale < 3 && s.separator != ';':
		// The comma of 1,234 sets off thousands: three decimals do not fit the scale, and a file
		// with decimal commas would have semicolons between its cells.
		return '.'
	case n.mark() == '.' && s.separator == ',' && (scale >= 3 || !strings.HasSuffix(n.digits, "0")):
		// 1.234 is the plain form. If the scale has no room for its decimals, it is refused later.
		return '.'
	default:
		return 0
	}
}

// Read gives an amount in minor units, exactly or not at all. The column is named in an error.
func (s *AmountStyle) Read(column, text string, d Denomination) (int64, error) {
	amount, err := s.parse(text, d)
	if err != nil {
		return 0, fmt.Errorf("%s %.40q %w", column, text, err)
	}
	return amount, nil
}

func (s *AmountStyle) parse(text string, d Denomination) (int64, error) {
	if s.MinorUnits {
		d.Scale = 0
	}
	if s.NoCommas && strings.Contains(text, ",") {
		return 0, errors.New("has a comma; write it like 1234.50")
	}
	n, err := ReadNumber(text)
	if err != nil {
		return 0, err
	}
	if !d.Allows(n.Unit) {
		return 0, fmt.Errorf("is not a plain amount in the account's currency, %s", d.Currency)
	}
	mark := s.markOf(n, d.Scale)
	if mark == 0 {
		return 0, fmt.Errorf("%w: its mark may set off decimals or thousands; "+
			"name the decimal mark with --decimal point or --decimal comma", ErrAmbiguous)
	}
	whole, fraction, ok := n.split(mark)
	if !ok {
		return 0, fmt.Errorf("is not a number with %q as its decimal mark and thousands in threes", mark)
	}
	// Even 12.00 is refused: it is far more likely to mean 1200 than 12.
	if s.MinorUnits && (fraction != "" || n.shift != 0) {
		return 0, errors.New("is not a whole number, as --minor-units requires")
	}

	decimals := len(fraction) + n.shift
	if n.shift < 0 && decimals < d.Scale {
		return 0, errors.New("is in scientific notation, and may have lost its last digits; " +
			"format the column as a number and save it again")
	}
	amount, err := toMinorUnits(whole+fraction, decimals, d.Scale)
	if n.Negative {
		amount = -amount
	}
	return amount, err
}

// toMinorUnits reads digits of which the last few are decimals. It drops only zeros.
func toMinorUnits(digits string, decimals, scale int) (int64, error) {
	if decimals <= scale {
		digits += strings.Repeat("0", scale-decimals)
	} else {
		kept := max(len(digits)-(decimals-scale), 0)
		if strings.Trim(digits[kept:], "0") != "" {
			return 0, fmt.Errorf("has more decimals than the account's scale of %d, and is never rounded", scale)
		}
		digits = "0" + digits[:kept]
	}
	amount, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || amount > ledger.MaxAmount {
		return 0, fmt.Errorf("is above the limit of %s", FormatAmount(ledger.MaxAmount, scale))
	}
	return amount, nil
}

// FormatAmount writes minor units at a scale: 1250 at scale 2 is "12.50".
func FormatAmount(amount int64, scale int) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(amount, 10), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		point := len(digits) - scale
		digits = digits[:point] + "." + digits[point:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}
