package journal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// This file reads and writes entries and claims as rows of text. Each has a field, which names it, and
// cells that are split by tabs. No id, key or JSON contains a tab.

// cells takes a row apart. It remembers a bad number instead of stopping.
type cells struct {
	rest string
	bad  bool
}

func (c *cells) until(separator byte) string {
	cell := c.rest
	end := strings.IndexByte(cell, separator)
	if end < 0 {
		c.rest = ""
		return cell
	}
	c.rest = cell[end+1:]
	return cell[:end]
}

func (c *cells) text() string { return c.until('\t') }

func (c *cells) parse(cell string) int64 {
	n, err := strconv.Atoi(cell)
	c.bad = c.bad || err != nil
	return int64(n)
}

func (c *cells) number() int64 { return c.parse(c.text()) }

func (c *cells) check(what, field string) error {
	if c.bad {
		return fmt.Errorf("the %s %.300q is unreadable", what, field)
	}
	return nil
}

// Field is the key as a record has it.
func (id KeyID) Field() string { return id.Account + "\t" + id.Key }

// Field is the claim's name in Redis.
func (id ClaimID) Field() string { return id.Account + "\t" + id.Kind + "\t" + id.Name }

// ParseKeyID undoes KeyID.Field.
func ParseKeyID(field string) KeyID {
	account, key, _ := strings.Cut(field, "\t")
	return KeyID{account, key}
}

// ParseClaimID undoes ClaimID.Field.
func ParseClaimID(field string) ClaimID {
	c := cells{rest: field}
	return ClaimID{c.text(), c.text(), c.text()}
}

// Base36 writes a fingerprint.
func Base36(fingerprint uint64) string { return strconv.FormatUint(fingerprint, 36) }

// rowNumbers lists the numbers of an entry's row in their order.
func (e *Entry) rowNumbers() [8]*int64 {
	return [...]*int64{&e.At, &e.Version, &e.Balance, &e.Delta, &e.Amount, &e.Held, &e.TotalInLow, &e.TotalInHigh}
}

// Parse reads an entry's row.
func (e *Entry) Parse(field, row string) error {
	e.Account, e.Key, _ = strings.Cut(field, "\t")
	c := cells{rest: row}
	e.Fingerprint = c.text()
	e.Type = ledger.Type(c.text())
	for _, number := range e.rowNumbers() {
		*number = c.number()
	}
	e.parseCells(&c)
	return c.check("entry", field)
}

// Row undoes Parse.
func (e *Entry) Row() string {
	row := append(make([]byte, 0, 128), e.Fingerprint...)
	row = append(append(row, '\t'), e.Type...)
	for _, number := range e.rowNumbers() {
		row = appendNumber(append(row, '\t'), *number)
	}
	return string(e.appendCells(row))
}

// parseCells reads the rest of a row, which has a cell for each column up to the last that is not empty.
func (d *Details) parseCells(row *cells) {
	for i := 0; row.rest != "" && i < len(columns); i++ {
		cell := row.text()
		switch {
		case cell == "":
		case columns[i].text:
			*columns[i].textIn(d) = cell
		default:
			*columns[i].numberIn(d) = row.parse(cell)
		}
	}
	row.bad = row.bad || row.rest != ""
}

// appendCells undoes parseCells. It puts a tab before each cell.
func (d *Details) appendCells(row []byte) []byte {
	written := 0
	for i := range columns {
		c := &columns[i]
		if c.emptyIn(d) {
			continue
		}
		for ; written <= i; written++ {
			row = append(row, '\t')
		}
		if c.text {
			row = append(row, *c.textIn(d)...)
		} else {
			row = appendNumber(row, *c.numberIn(d))
		}
	}
	return row
}

// Parse reads a claim's row.
func (claim *Claim) Parse(field, row string) error {
	c := cells{rest: row}
	*claim = Claim{
		ClaimID:      ParseClaimID(field),
		State:        c.text(),
		Amount:       c.number(),
		Remaining:    c.number(),
		At:           c.number(),
		ExpiresAt:    c.number(),
		Counterparty: c.text(),
		More:         c.text(),
	}
	return c.check("claim", field)
}
