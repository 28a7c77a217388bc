package sheet

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/width"
	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/ledger"
)

func TestAmounts(t *testing.T) {
	comma, semicolon := AmountStyle{separator: ','}, AmountStyle{separator: ';'}
	after := func(texts ...string) AmountStyle {
		s := semicolon
		for _, text := range texts {
			s.learn(text)
		}
		return s
	}
	for _, c := range []struct {
		style AmountStyle
		scale int
		// want is the amount in minor units, or part of the error.
		want  string
		texts []string
	}{
		{comma, 2, "123450", []string{"1234.5", "1,234.50", "1.234,50", "1 234,50", "1\u00a0234,5", "1'234.50", "+1234.5000", "1.23450E+03", "€1,234.50", "1234,50 EUR", "１２３４．５"}},
		{comma, 2, "-1250", []string{"-12.50", "\u221212.50", "(12.50)", "12.50-", "-€12.50", "€ -12,50", "(€12.50)"}},
		{comma, 2, "123456700", []string{"1,234,567", "1.234.567", "12,34,567.00"}},
		{comma, 2, "50", []string{".5", "0,500", "5e-01"}},
		{comma, 2, "123400", []string{"1,234"}},
		{comma, 3, "1234", []string{"1.234"}},
		{comma, 2, "9007199254740991", []string{"90071992547409.91"}},
		{comma, 2, "above the limit", []string{"90071992547409.92", strings.Repeat("9", 40)}},
		{comma, 2, "never rounded", []string{"12.345", "0.001", "1e-30", "1,234.567"}},
		{comma, 2, "not a number", []string{"NaN", "#REF!", "--1", "(-1)", "(1", "1.2.3", "1,23.4", "1,234 567.00", "12 50", "1.50,00", "1-2"}},
		{comma, 2, "currency, EUR", []string{"12 USD", "$12", "12k", "12.50 DR", "5%"}},
		{comma, 2, "scientific", []string{"1.23457E+11"}},
		{comma, 3, "ambiguous", []string{"1,234"}},
		{comma, 2, "ambiguous", []string{"1.000"}},
		{semicolon, 2, "ambiguous", []string{"1,234", "1.234"}},
		{after("0,5"), 3, "1234", []string{"1,234"}},
		{after("0,5"), 3, "1234000", []string{"1.234"}},
		{after("1,000,000"), 3, "1234000", []string{"1,234"}},
		{after("0,5", "0.5"), 3, "ambiguous", []string{"1,234"}},
		{AmountStyle{Mark: ','}, 3, "1234", []string{"1,234"}},
		{AmountStyle{Mark: '.'}, 3, "1234000", []string{"1,234"}},
		{AmountStyle{Mark: ','}, 2, "not a number", []string{"12.50"}},
		{AmountStyle{MinorUnits: true, separator: ','}, 3, "1250", []string{"1250", "1,250"}},
		{AmountStyle{MinorUnits: true, separator: ','}, 2, "whole number", []string{"12.50", "12.00", "12,00"}},
	} {
		for _, text := range c.texts {
			amount, err := c.style.parse(text, Denomination{"EUR", c.scale})
			if err == nil && strconv.FormatInt(amount, 10) != c.want ||
				err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q at scale %d: got %d, %v; want %s", text, c.scale, amount, err, c.want)
			}
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64Range(-ledger.MaxAmount, ledger.MaxAmount).Draw(t, "amount")
		scale := rapid.IntRange(0, ledger.MaxScale).Draw(t, "scale")
		style := AmountStyle{separator: ','}
		if got, err := style.parse(FormatAmount(want, scale), Denomination{Scale: scale}); got != want || err != nil {
			t.Fatalf("%s read as %d, %v", FormatAmount(want, scale), got, err)
		}

		key := rapid.StringMatching(`[-=+@';" a]{1,8}`).Draw(t, "key")
		written := EscapeFormulas(key)
		for cell := range strings.SplitSeq(written, ";") {
			if strings.IndexAny(strings.TrimLeft(cell, `" `), "=+-@") == 0 {
				t.Fatalf("%q has a formula", written)
			}
		}
		if got := UnescapeFormulas(written); got != key {
			t.Fatalf("%q read as %q", written, got)
		}
	})
}

// FuzzAmount holds every accepted amount to exact arithmetic on its own digits.
func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"0", "1,234.50", "1.234,50", "(5)", "5-", "12,34,567.8", "1 234,5 €", "1.5e2", "５．５", "90071992547409.91", ".5"} {
		f.Add(seed, uint8(2), false)
		f.Add(seed, uint8(3), true)
	}
	f.Fuzz(func(t *testing.T, text string, scale uint8, comma bool) {
		d, mark := Denomination{"EUR", int(scale % 10)}, map[bool]rune{false: '.', true: ','}[comma]
		style := AmountStyle{Mark: byte(mark)}
		got, err := style.parse(text, d)
		if err != nil {
			return
		}
		if again, err := (&AmountStyle{Mark: '.'}).parse(FormatAmount(got, d.Scale), d); again != got || err != nil {
			t.Errorf("%q gave %d, which came back as %d, %v", text, got, again, err)
		}
		number := regexp.MustCompile(`[.,]?\d([\d.,' \x{a0}\x{202f}\x{2009}’]*\d)?([eE][-+−–]?\d+)?`).
			FindString(width.Narrow.String(text))
		want, ok := new(big.Rat).SetString(strings.Map(func(r rune) rune {
			switch {
			case r == mark:
				return '.'
			case r == '−' || r == '–':
				return '-'
			case strings.ContainsRune("0123456789eE+-", r):
				return r
			default:
				return -1
			}
		}, number))
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.Scale)), nil)
		if !ok || want.Cmp(new(big.Rat).SetFrac(big.NewInt(max(got, -got)), unit)) != 0 {
			t.Errorf("%q at scale %d gave %d, not %v", text, d.Scale, got, want)
		}
	})
}
