package files

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	errNotNumber = errors.New("is not a number")

	// figureParts is what stands before the digits, the digits with their
	// marks, an exponent, and what stands after.
	figureParts = regexp.MustCompile(`^([^\d.,]*)([.,]?\d(?:[\d.,' ]*\d)?)(?:[eE]([-+]?\d{1,3}))?([^\d.,]*)$`)
	// grouped allows groups of two before the last, as in India's 12,34,567.
	grouped = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3}|)$`)
	// unclear is a number whose only mark may set off decimals or thousands.
	unclear = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

	typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
)

// figure is a written number taken apart, before its marks are given a meaning.
type figure struct {
	negative bool
	digits   string
	// shift is how many places an exponent moves the decimal mark to the left.
	shift int
	// unit is a currency's code or symbol, if one was written.
	unit string
}

func readFigure(text string) (figure, error) {
	parts := figureParts.FindStringSubmatch(typography.Replace(width.Narrow.String(text)))
	if parts == nil {
		return figure{}, errNotNumber
	}
	f := figure{digits: parts[2]}
	if parts[3] != "" {
		exponent, _ := strconv.Atoi(parts[3])
		f.shift = -exponent
	}
	var signs string
	for _, r := range parts[1] + "#" + parts[4] {
		switch r {
		case '+', '-', '(', ')', '#':
			signs += string(r)
		case ' ':
		default:
			f.unit += string(r)
		}
	}
	switch signs {
	case "#", "+#", "#+":
	case "-#", "#-", "(#)":
		f.negative = true
	default:
		return f, errNotNumber
	}
	return f, nil
}

func (f figure) unclear() bool { return f.shift == 0 && unclear.MatchString(f.digits) }

// mark is the decimal mark that a clear figure shows, or zero if it shows none.
func (f figure) mark() byte {
	last := strings.LastIndexAny(f.digits, ".,")
	if last < 0 {
		return 0
	}
	mark := f.digits[last]
	if strings.IndexByte(f.digits, mark) < last {
		return otherMark(mark)
	}
	return mark
}

func otherMark(mark byte) byte {
	if mark == ',' {
		return '.'
	}
	return ','
}

// split gives the digits on each side of the decimal mark, if the other marks
// stand where thousands separators belong.
func (f figure) split(mark byte) (whole, fraction string, ok bool) {
	whole, fraction, _ = strings.Cut(f.digits, string(mark))
	if i := strings.IndexAny(whole, ".,' "); i >= 0 {
		whole = strings.ReplaceAll(whole, whole[i:i+1], "_")
	}
	ok = grouped.MatchString(whole) && !strings.ContainsAny(fraction, ".,' ")
	return strings.ReplaceAll(whole, "_", ""), fraction, ok
}
