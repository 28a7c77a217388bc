package journal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// This file reads and writes the rows of lua/rows.lua. Each has a field, which
// names it, and columns that are split by tabs.

// cells takes a row apart. It remembers a bad number instead of stopping.
type cells struct {
	rest string
	bad  bool
}

func (c *cells) until(separator byte) string {
	cell := c.rest
	if i := strings.IndexByte(cell, separator); i >= 0 {
		cell, c.rest = cell[:i], cell[i+1:]
	} else {
		c.rest = ""
	}
	return cell
}

func (c *cells) text() string { return c.until('\t') }

func (c *cells) parse(cell string) int64 {
	n, err := strconv.ParseInt(cell, 10, 64)
	c.bad = c.bad || err != nil
	return n
}

func (c *cells) number() int64 { return c.parse(c.text()) }

func (c *cells) check(what, field string) error {
	if c.bad {
		return fmt.Errorf("the %s %.300q is unreadable", what, field)
	}
	return nil
}

// Field is the key's name in Redis.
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

// Parse reads an entry's row.
func (e *Entry) Parse(field, row string) error {
	e.Account, e.Key, _ = strings.Cut(field, "\t")
	c := cells{rest: row}
	e.Fingerprint, e.Type, e.At, e.Version, e.Balance = c.text(), ledger.Type(c.text()), c.number(), c.number(), c.number()
	e.Delta, e.Amount, e.Held, e.Inflow, e.Laps = c.number(), c.number(), c.number(), c.number(), c.number()
	for i := 0; c.rest != "" && i < len(columns); i++ {
		if cell := c.text(); columns[i].text {
			*columns[i].textIn(&e.Details) = cell
		} else if cell != "" {
			*columns[i].numberIn(&e.Details) = c.parse(cell)
		}
	}
	c.bad = c.bad || c.rest != ""
	return c.check("entry", field)
}

// Row undoes Parse.
func (e *Entry) Row() string {
	row := append(append(append(make([]byte, 0, 128), e.Fingerprint...), '\t'), e.Type...)
	for _, n := range [...]int64{e.At, e.Version, e.Balance, e.Delta, e.Amount, e.Held, e.Inflow, e.Laps} {
		row = strconv.AppendInt(append(row, '\t'), n, 10)
	}
	end := len(row)
	for i := range columns {
		switch c := &columns[i]; {
		case c.emptyIn(&e.Details):
			row = append(row, '\t')
			continue
		case c.text:
			row = append(append(row, '\t'), *c.textIn(&e.Details)...)
		default:
			row = strconv.AppendInt(append(row, '\t'), *c.numberIn(&e.Details), 10)
		}
		end = len(row)
	}
	return string(row[:end])
}

// Parse reads an account's row: a JSON array of figures, a tab, and its terms.
func (s *State) Parse(id, row string) error {
	figures, terms, _ := strings.Cut(row, "\t")
	c := cells{rest: strings.TrimSuffix(strings.TrimPrefix(figures, "["), "]")}
	next := func() int64 { return c.parse(c.until(',')) }
	s.Balance, s.Held, s.Version, s.At = next(), next(), next(), next()
	s.ID, s.Counters, s.Settings = id, c.rest, terms
	return c.check("account", id)
}

// Row undoes Parse.
func (s *State) Row() string {
	return fmt.Sprintf("[%d,%d,%d,%d,%s]\t%s", s.Balance, s.Held, s.Version, s.At, s.Counters, s.Settings)
}

func (claim *Claim) parse(field, row string) error {
	c := cells{rest: row}
	*claim = Claim{ClaimID: ParseClaimID(field), State: c.text(), Amount: c.number(), Remaining: c.number(),
		At: c.number(), ExpiresAt: c.number(), Counterparty: c.text(), More: c.text()}
	return c.check("claim", field)
}

// Row writes a claim's row.
func (claim *Claim) Row() string {
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%s\t%s",
		claim.State, claim.Amount, claim.Remaining, claim.At, claim.ExpiresAt, claim.Counterparty, claim.More)
}

func (e *Event) parse(account, row string) error {
	c := cells{rest: row}
	*e = Event{Account: account, Version: c.number(), Type: c.text(), Data: c.text()}
	// Format 1 has one type of event, whose figures stand in place of the type and the data.
	if _, err := strconv.ParseInt(e.Type, 10, 64); err == nil {
		e.Type, e.Data = "balance.low", fmt.Sprintf(`{"balance":%s,"low_balance":%d}`, e.Type, c.parse(e.Data))
	}
	return c.check("event", account)
}

// parseRows adds the items of a section, whose lines hold a field and its row in turn.
func parseRows[T any](items []T, section string, parse func(item *T, field, row string) error) ([]T, error) {
	for lines := (cells{rest: section}); lines.rest != ""; {
		items = append(items, *new(T))
		if err := parse(&items[len(items)-1], lines.until('\n'), lines.until('\n')); err != nil {
			return nil, err
		}
	}
	return items, nil
}
