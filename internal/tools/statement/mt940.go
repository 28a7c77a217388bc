package statement

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/tools/sheet"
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
	mt940EndToEnd = regexp.MustCompile(`/EREF/(.*?)(?:/+[A-Z]{4}/|/*$)|EREF\+(.*?)(?:[A-Z]{4}\+|\?\d\d|$)`)
)

// mt940Field is a tag with its lines.
type mt940Field struct {
	tag   string
	line  int
	lines []string
}

// mt940Reader holds a movement back until the text that follows it is known.
type mt940Reader struct {
	*reader
	// currency is that of the open page, and is empty between pages.
	currency string
	// pending is the movement that is held back, and customer and bank are its references.
	pending        *Row
	customer, bank string
}

func (s *reader) readMT940(ctx context.Context) error {
	text, err := s.file.Rewind(sheet.MaxRowBytes)
	if err != nil {
		return err
	}
	m := mt940Reader{reader: s}
	var field mt940Field
	lines := bufio.NewScanner(text)
	number := 0
	for ctx.Err() == nil && lines.Scan() {
		number++
		line := strings.TrimLeft(lines.Text(), " \t\x01\x03")
		tag := mt940Tag.FindStringSubmatch(line)
		// The tags from :20: to :28: head a page. Among its movements they are the wrapped end of a time.
		amongMovements := m.currency != "" && !strings.HasPrefix(field.tag, "62")
		if tag != nil && (tag[1][0] != '2' || !amongMovements) {
			if err := m.take(field); err != nil {
				return err
			}
			text.ResetLimit()
			field = mt940Field{tag: tag[1], line: number, lines: []string{line[len(tag[0]):]}}
		} else {
			field.lines = append(field.lines, lines.Text())
		}
	}
	err = lines.Err()
	if errors.Is(err, sheet.ErrTooLong) || errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("after line %d: the field is too long for MT940", field.line)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := m.take(field); err != nil {
		return err
	}
	if m.currency != "" {
		return sheet.AtLine(number, errors.New("the file ends before its closing balance, :62F:; it may be cut short"))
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
	value := strings.TrimSpace(f.lines[0])
	switch f.tag {
	case "25", "25P":
		m.enter(value)
	case "60F", "60M":
		if m.currency != "" {
			return sheet.AtLine(f.line, errors.New("a page starts before the closing balance, :62F:, of the one above"))
		}
		m.currency, err = m.balance(value, m.setOpening)
	case "62F", "62M":
		m.currency = ""
		_, err = m.balance(value, m.setClosing)
	case "61":
		err = m.movement(value, f.line)
	}
	if err != nil {
		return sheet.AtLine(f.line, err)
	}
	return nil
}

// endToEnd finds the payer's reference of a SEPA payment in the text of a movement.
func (f mt940Field) endToEnd() string {
	text := mt940Part.ReplaceAllString(strings.Join(f.lines, ""), "")
	found := mt940EndToEnd.FindStringSubmatch(text)
	if f.tag != "86" || found == nil {
		return ""
	}
	return found[1] + found[2]
}

// balance reads an opening or a closing balance, and passes it to set.
func (m *mt940Reader) balance(value string, set func(string, statedBalance)) (currency string, err error) {
	parts := mt940Balance.FindStringSubmatch(value)
	if parts == nil {
		return "", fmt.Errorf("balance %.40q is not written like C260304EUR1234,56", value)
	}
	direction, date, code, digits := parts[1], parts[2], parts[3], parts[4]
	d := m.options.Denomination(code)
	amount, err := bankAmount(digits, ',', d)
	if direction == "D" {
		amount = -amount
	}
	set(d.Currency, statedBalance{amount, sheet.ParseDate(date, "060102")})
	return d.Currency, err
}

func (m *mt940Reader) movement(value string, line int) error {
	if m.currency == "" {
		return errors.New("a movement, :61:, stands outside a page; an opening balance, :60F:, must come before it")
	}
	parts := mt940Movement.FindStringSubmatch(value)
	if parts == nil {
		return fmt.Errorf("movement %.40q is not written like 2603040304D12,50NTRFREFERENCE", value)
	}
	valued, booked, direction, digits, references := parts[1], parts[2], parts[3], parts[4], parts[5]
	amount, err := bankAmount(digits, ',', m.options.Denomination(m.currency))
	if err != nil {
		return err
	}
	// RC takes a credit back, and RD a debit.
	if direction == "D" || direction == "RC" {
		amount = -amount
	}
	date := mt940Date(valued, strings.TrimSpace(booked))
	if date == "" {
		return fmt.Errorf("%q is not a date written YYMMDD, with the booking day as MMDD", valued+booked)
	}
	m.pending = &Row{Line: line, Amount: amount, Currency: m.currency, Date: date}
	m.customer, m.bank, _ = strings.Cut(references, "//")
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
		return sheet.ParseDate(valued, "060102")
	}
	year := month.Year()
	bookedMonth, _ := strconv.Atoi(booked[:2])
	monthsAhead := bookedMonth - int(month.Month())
	switch {
	case monthsAhead > 6:
		year--
	case monthsAhead < -6:
		year++
	}
	return sheet.ParseDate(fmt.Sprint(year)+booked, "20060102")
}
