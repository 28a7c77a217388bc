package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	// mt940Tag knows the tags by name, since a line of free text may start with a time such as :12:30.
	mt940Tag = regexp.MustCompile(`^(?:\{.*\{4:)?:(20|21|25P?|28C?|6[02][FM]|61|64|65|86|NS):`)
	// mt940Movement is the value date, the booking day, the direction, a letter
	// of the currency, the amount, the type and the references.
	mt940Movement = regexp.MustCompile(`^(\d{6})(\d{4}| {4})?(R?[CD])[A-Z]? ?([\d,]+)[A-Z][A-Z0-9 ]{0,3}(.*)$`)
	mt940Balance  = regexp.MustCompile(`^([CD])(\d{6})([A-Z]{3})([\d,]+)$`)

	// German banks cut the text of a payment into numbered parts, wherever they fall.
	mt940Part     = regexp.MustCompile(`\?2\d`)
	mt940EndToEnd = regexp.MustCompile(`/EREF/(.*?)(?:/[A-Z]{4}/|/*$)|EREF\+(.*?)(?:[A-Z]{4}\+|\?\d\d|$)`)
)

// mt940Field is a tag with its lines.
type mt940Field struct {
	tag   string
	line  int
	lines []string
}

// mt940Reader holds a movement back until the text that follows it is known.
type mt940Reader struct {
	*statementReader
	// currency is that of the open page, and is empty between pages.
	currency       string
	pending        *Row
	customer, bank string
}

func (s *statementReader) readMT940(ctx context.Context, text *lineFeed) error {
	m := mt940Reader{statementReader: s}
	var field mt940Field
	lines := bufio.NewScanner(text)
	number := 0
	for ctx.Err() == nil && lines.Scan() {
		number++
		line := strings.TrimLeft(lines.Text(), " \t\x01\x03")
		if tag := mt940Tag.FindStringSubmatch(line); tag != nil {
			if err := m.take(field); err != nil {
				return err
			}
			text.unparsed = 0
			field = mt940Field{tag[1], number, []string{line[len(tag[0]):]}}
		} else {
			field.lines = append(field.lines, lines.Text())
		}
	}
	if err := lines.Err(); errors.Is(err, errLongRow) || errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("after line %d: the field is too long for MT940", field.line)
	} else if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := m.take(field); err != nil {
		return err
	}
	if m.currency != "" {
		return atLine(number, errors.New("the file ends before its closing balance, :62F:; it may have been cut short"))
	}
	return nil
}

func (m *mt940Reader) take(f mt940Field) error {
	if f.tag == "" || f.tag == "NS" {
		return nil
	}
	if r := m.pending; r != nil {
		m.pending = nil
		if err := m.add(*r, m.customer, f.endToEnd(), m.bank); err != nil {
			return err
		}
	}
	var err error
	switch value := strings.TrimSpace(f.lines[0]); f.tag {
	case "25", "25P":
		m.enter(value)
	case "60F", "60M":
		if m.currency != "" {
			return atLine(f.line, errors.New("a page starts before the closing balance, :62F:, of the one above"))
		}
		m.currency, err = m.balance(value, m.opens)
	case "62F", "62M":
		m.currency = ""
		_, err = m.balance(value, m.closes)
	case "61":
		err = m.movement(value, f.line)
	}
	if err != nil {
		return atLine(f.line, err)
	}
	return nil
}

// endToEnd finds the payer's reference of a SEPA payment in the text of a movement.
func (f mt940Field) endToEnd() string {
	found := mt940EndToEnd.FindStringSubmatch(mt940Part.ReplaceAllString(strings.Join(f.lines, ""), ""))
	if f.tag != "86" || found == nil {
		return ""
	}
	return found[1] + found[2]
}

func (m *mt940Reader) balance(value string, state func(string, statedBalance)) (currency string, err error) {
	parts := mt940Balance.FindStringSubmatch(value)
	if parts == nil {
		return "", fmt.Errorf("balance %.40q is not written like C260304EUR1234,56", value)
	}
	d := m.denomination(parts[3])
	amount, err := bankAmount(parts[4], ',', d)
	if parts[1] == "D" {
		amount = -amount
	}
	state(d.currency, statedBalance{amount, parseDate(parts[2], "060102")})
	return d.currency, err
}

func (m *mt940Reader) movement(value string, line int) error {
	if m.currency == "" {
		return errors.New("a movement, :61:, stands outside a page; an opening balance, :60F:, must come before it")
	}
	parts := mt940Movement.FindStringSubmatch(value)
	if parts == nil {
		return fmt.Errorf("movement %.40q is not written like 2603040304D12,50NTRFREFERENCE", value)
	}
	amount, err := bankAmount(parts[4], ',', m.denomination(m.currency))
	if err != nil {
		return err
	}
	// RC takes a credit back, and RD a debit.
	if parts[3] == "D" || parts[3] == "RC" {
		amount = -amount
	}
	date := mt940Date(parts[1], strings.TrimSpace(parts[2]))
	if date == "" {
		return fmt.Errorf("%q is not a date written YYMMDD, with the booking day as MMDD", parts[1]+parts[2])
	}
	m.pending = &Row{Line: line, Amount: amount, Currency: m.currency, Date: date}
	m.customer, m.bank, _ = strings.Cut(parts[5], "//")
	// Some banks pad the reference, and put the other party's name after it.
	m.customer, _, _ = strings.Cut(strings.TrimSpace(m.customer), "  ")
	return nil
}

// mt940Date gives the booking day, in the year that puts it nearest the value
// date. Without one it gives the value date.
func mt940Date(valued, booked string) string {
	month, err := time.Parse("0601", valued[:4])
	switch {
	case err != nil:
		return ""
	case booked == "" && (valued[2:] == "0229" || valued[2:] == "0230"):
		// Interest is reckoned in months of thirty days.
		return month.AddDate(0, 1, -1).Format(time.DateOnly)
	case booked == "":
		return parseDate(valued, "060102")
	}
	year := month.Year()
	switch ahead := int(booked[0]-'0')*10 + int(booked[1]-'0') - int(month.Month()); {
	case ahead > 6:
		year--
	case ahead < -6:
		year++
	}
	return parseDate(fmt.Sprint(year)+booked, "20060102")
}
