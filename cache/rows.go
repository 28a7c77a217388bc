package cache

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// This file reads and writes the formats of lua/rows.lua.

// columns takes a row apart. It remembers a bad number instead of stopping.
type columns struct {
	rest string
	bad  bool
}

func (c *columns) until(separator byte) string {
	column := c.rest
	if i := strings.IndexByte(column, separator); i >= 0 {
		column, c.rest = column[:i], column[i+1:]
	} else {
		c.rest = ""
	}
	return column
}

func (c *columns) text() string { return c.until('\t') }

func (c *columns) numberUntil(separator byte) int64 {
	n, err := strconv.ParseInt(c.until(separator), 10, 64)
	c.bad = c.bad || err != nil
	return n
}

func (c *columns) number() int64 { return c.numberUntil('\t') }

func (c *columns) check(what, field string) error {
	if c.bad {
		return fmt.Errorf("the %s %q in Redis is unreadable", what, field)
	}
	return nil
}

func keyField(id journal.KeyID) string { return id.Account + "\t" + id.Key }

func claimField(id journal.ClaimID) string { return id.Account + "\t" + id.Kind + "\t" + id.Name }

const fingerprintBase = 36

func parseLine(line *journal.Line, field, row string) error {
	line.Account, line.Key, _ = strings.Cut(field, "\t")
	c := columns{rest: row}
	if fingerprint := c.text(); fingerprint != "" {
		var err error
		line.Fingerprint, err = strconv.ParseUint(fingerprint, fingerprintBase, 64)
		line.Named, c.bad = true, err != nil
	}
	line.Type, line.At, line.Version, line.Balance = ledger.Type(c.text()), c.number(), c.number(), c.number()
	line.Delta, line.Amount, line.Held, line.Inflow, line.Laps = c.number(), c.number(), c.number(), c.number(), c.number()
	if c.rest != "" {
		line.Detail = &journal.Detail{
			ShownKey: c.text(), Requested: c.number(), Ref: c.text(), Counterparty: c.text(), Code: c.text(),
			ExpiresAt: c.number(), Reserved: c.number(), ReservedAt: c.number(),
			FromVersion: c.number(), ToVersion: c.number(), PeerVersion: c.number(), Metadata: c.text(),
		}
	}
	return c.check("entry", field)
}

func lineRow(l *journal.Line) string {
	row := fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d", strconv.FormatUint(l.Fingerprint, fingerprintBase),
		l.Type, l.At, l.Version, l.Balance, l.Delta, l.Amount, l.Held, l.Inflow, l.Laps)
	if d := l.Detail; d != nil {
		row += fmt.Sprintf("\t%s\t%d\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s", d.ShownKey, d.Requested, d.Ref, d.Counterparty,
			d.Code, d.ExpiresAt, d.Reserved, d.ReservedAt, d.FromVersion, d.ToVersion, d.PeerVersion, d.Metadata)
	}
	return row
}

func parseState(state *journal.State, id, row string) error {
	figures, settings, _ := strings.Cut(row, "\t")
	c := columns{rest: strings.Trim(figures, "[]")}
	state.Balance, state.Held, state.Version, state.At = c.numberUntil(','), c.numberUntil(','), c.numberUntil(','), c.numberUntil(',')
	state.ID, state.Counters, state.Settings = id, c.rest, settings
	return c.check("account", id)
}

func stateRow(s *journal.State) string {
	return fmt.Sprintf("[%d,%d,%d,%d,%s]\t%s", s.Balance, s.Held, s.Version, s.At, s.Counters, s.Settings)
}

func parseClaim(claim *journal.Claim, field, row string) error {
	id, c := columns{rest: field}, columns{rest: row}
	*claim = journal.Claim{
		ClaimID: journal.ClaimID{Account: id.text(), Kind: id.text(), Name: id.text()},
		State:   c.text(), Amount: c.number(), Remaining: c.number(), At: c.number(), ExpiresAt: c.number(), Counterparty: c.text(),
	}
	return c.check("claim", field)
}

func claimRow(c *journal.Claim) string {
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%s", c.State, c.Amount, c.Remaining, c.At, c.ExpiresAt, c.Counterparty)
}

func parseEvent(event *journal.LowBalance, account, row string) error {
	c := columns{rest: row}
	*event = journal.LowBalance{Account: account, Version: c.number(), Balance: c.number(), Limit: c.number()}
	return c.check("event", account)
}

// parseSection reads the parts of a section, whose lines hold a field and its row in turn.
func parseSection[T any](parts []string, parse func(item *T, field, row string) error) ([]T, error) {
	count := 0
	for _, part := range parts {
		count += (strings.Count(part, "\n") + 1) / 2
	}
	items := make([]T, 0, count)
	for _, part := range parts {
		for lines := (columns{rest: part}); lines.rest != ""; {
			items = append(items, *new(T))
			if err := parse(&items[len(items)-1], lines.until('\n'), lines.until('\n')); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}
