package sheet

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	errNotNumber = errors.New("is not a number")

	// numberParts is what stands before the digits, the digits with their
	// marks, an exponent, and what stands after.
	numberParts = regexp.MustCompile(`^([^\d.,]*)([.,]?\d(?:[\d.,' ]*\d)?)(?:[eE]([-+]?\d{1,3}))?([^\d.,]*)$`)
	// grouped is a whole number with _ for its thousands separator. It allows groups of two
	// before the last, as in India's 12,34,567.
	grouped = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3}|)$`)
	// unclear is a number whose only mark may set off decimals or thousands.
	unclear = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

	// typography replaces typeset minus signs, spaces and apostrophes with plain ones.
	typography = strings.NewReplacer(
		"\u2212", "-", "\u2013", "-",
		"\u00a0", " ", "\u202f", " ", "\u2009", " ",
		"\u2019", "'",
	)
)

// Number is a written number taken apart, before its marks are given a meaning.
type Number struct {
	Negative bool
	// Unit is a currency's code or symbol, if one was written.
	Unit string

	// digits has the digits with the marks between them.
	digits string
	// shift is how many places an exponent moves the decimal mark to the left.
	shift int
}

// ReadNumber takes a cell apart, or fails if it holds no number.
func ReadNumber(text string) (Number, error) {
	parts := numberParts.FindStringSubmatch(typography.Replace(width.Narrow.String(text)))
	if parts == nil {
		return Number{}, errNotNumber
	}
	n := Number{digits: parts[2]}
	if parts[3] != "" {
		exponent, _ := strconv.Atoi(parts[3])
		n.shift = -exponent
	}
	// signs has the signs and brackets in their order, with # in the place of the digits.
	var signs string
	for _, r := range parts[1] + "#" + parts[4] {
		switch r {
		case '+', '-', '(', ')', '#':
			signs += string(r)
		case ' ':
		default:
			n.Unit += string(r)
		}
	}
	switch signs {
	case "#", "+#", "#+":
	case "-#", "#-", "(#)":
		n.Negative = true
	default:
		return n, errNotNumber
	}
	return n, nil
}

// IsZero reports whether all the digits are zeros.
func (n Number) IsZero() bool { return strings.Trim(n.digits, "0.,") == "" }

func (n Number) unclear() bool { return n.shift == 0 && unclear.MatchString(n.digits) }

// mark is the decimal mark that a clear number shows, or zero if it shows none.
func (n Number) mark() byte {
	last := strings.LastIndexAny(n.digits, ".,")
	if last < 0 {
		return 0
	}
	mark := n.digits[last]
	if strings.IndexByte(n.digits, mark) == last {
		return mark
	}
	// A mark that stands twice sets off thousands, so the decimal mark is the other one.
	if mark == ',' {
		return '.'
	}
	return ','
}

// split gives the digits on each side of the decimal mark, if the other marks
// stand where thousands separators belong.
func (n Number) split(mark byte) (whole, fraction string, ok bool) {
	whole, fraction, _ = strings.Cut(n.digits, string(mark))
	if i := strings.IndexAny(whole, ".,' "); i >= 0 {
		whole = strings.ReplaceAll(whole, whole[i:i+1], "_")
	}
	ok = grouped.MatchString(whole) && !strings.ContainsAny(fraction, ".,' ")
	return strings.ReplaceAll(whole, "_", ""), fraction, ok
}
