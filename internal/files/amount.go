package files

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// amountStyle is how one file writes its amounts.
type amountStyle struct {
	minorUnits bool
	given      byte
	separator  rune
	// plain refuses commas, where no other amount can say what they mean.
	plain bool
	// These say what the file's amounts have shown.
	sawPoint, sawComma, sawUnclear bool
}

func (s *amountStyle) learn(text string) {
	if !strings.ContainsAny(text, ".,．，") {
		return
	}
	f, err := readFigure(text)
	if err != nil {
		return
	}
	mark := f.mark()
	if f.unclear() {
		s.sawUnclear = true
	} else if _, _, ok := f.split(mark); ok {
		s.sawPoint = s.sawPoint || mark == '.'
		s.sawComma = s.sawComma || mark == ','
	}
}

// doubtful reports whether some amount may turn out to be ambiguous.
func (s *amountStyle) doubtful() bool {
	return s.sawUnclear && s.given == 0 && s.sawPoint == s.sawComma
}

// markOf gives the decimal mark of a figure, or zero if it could be either.
func (s *amountStyle) markOf(f figure, scale int) byte {
	switch {
	case s.given != 0:
		return s.given
	case !f.unclear():
		return cmp.Or(f.mark(), '.')
	case s.sawPoint && s.sawComma:
		return 0
	case s.sawPoint:
		return '.'
	case s.sawComma:
		return ','
	case f.mark() == ',' && scale < 3 && s.separator != ';':
		// Three decimals do not fit, and semicolons would have hinted at decimal commas.
		return '.'
	case f.mark() == '.' && s.separator == ',' && (scale >= 3 || !strings.HasSuffix(f.digits, "0")):
		// This is the plain form; or else it has too many decimals, and is refused.
		return '.'
	default:
		return 0
	}
}

// read gives an amount in minor units, exactly or not at all.
func (s *amountStyle) read(column, text string, d denomination) (int64, error) {
	amount, err := s.parse(text, d)
	if err != nil {
		return 0, fmt.Errorf("%s %.40q %w", column, text, err)
	}
	return amount, nil
}

func (s *amountStyle) parse(text string, d denomination) (int64, error) {
	if s.minorUnits {
		d.scale = 0
	}
	if s.plain && strings.Contains(text, ",") {
		return 0, errors.New("has a comma; write it like 1234.50")
	}
	f, err := readFigure(text)
	if err != nil {
		return 0, err
	}
	if !d.allows(f.unit) {
		return 0, fmt.Errorf("is not a plain amount in the account's currency, %s", d.currency)
	}
	mark := s.markOf(f, d.scale)
	if mark == 0 {
		return 0, fmt.Errorf("%w: its mark may set off decimals or thousands; name the decimal mark with --decimal point or --decimal comma", ErrAmbiguous)
	}
	whole, fraction, ok := f.split(mark)
	if !ok {
		return 0, fmt.Errorf("is not a number with %q as its decimal mark and thousands in threes", mark)
	}

	// Even 12.00 is refused: it is far more likely to mean 1200 than 12.
	if s.minorUnits && (fraction != "" || f.shift != 0) {
		return 0, errors.New("is not a whole number, as --minor-units requires")
	}

	digits, spare := whole+fraction, len(fraction)+f.shift-d.scale
	if f.shift < 0 && spare < 0 {
		return 0, errors.New("is in scientific notation, and may have lost its last digits; format the column as a number and save it again")
	}
	if spare <= 0 {
		digits += strings.Repeat("0", -spare)
	} else if kept := max(len(digits)-spare, 0); strings.Trim(digits[kept:], "0") == "" {
		digits = "0" + digits[:kept]
	} else {
		return 0, fmt.Errorf("has more decimals than the account's scale of %d, and is never rounded", d.scale)
	}
	amount, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || amount > ledger.MaxAmount {
		return 0, fmt.Errorf("is above the limit of %s", FormatAmount(ledger.MaxAmount, d.scale))
	}
	if f.negative {
		amount = -amount
	}
	return amount, nil
}

// FormatAmount writes minor units at a scale: 1250 at scale 2 is "12.50".
func FormatAmount(amount int64, scale int) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(amount, 10), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}
