package legacy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
)

// IsRecord reports whether the fields of a record in the journal are in format 1 or 2.
func IsRecord(fields []string) bool {
	return len(fields) >= 2 && fields[0] == "format" && (fields[1] == "1" || fields[1] == "2")
}

// ParseRecord reads a record of format 1 or 2, which has finished rows. In each section but those of
// merged debits, the lines hold a field and its row in turn.
func ParseRecord(sequence int64, fields []string) *journal.Record {
	// The token of format 1 does not depend on the contents.
	if err := journal.CheckToken(fields); err != nil && fields[1] != "1" {
		return journal.Unreadable(sequence, fields, err)
	}
	return journal.ParseRecordWith(sequence, fields, readSections)
}

func readSections(r *journal.Record, sections []journal.Section) (err error) {
	var merged string
	for _, section := range sections {
		switch section.Name {
		case "entries":
			r.Entries, err = appendRows(r.Entries, section.Text, (*journal.Entry).Parse)
		case "merged":
			merged = section.Text
		case "keys":
			r.Entries, err = appendMergedDebits(r.Entries, merged, section.Text)
		case "accounts":
			r.Accounts, err = appendRows(r.Accounts, section.Text, parseAccount)
		case "voids":
			r.Voids, err = appendRows(r.Voids, section.Text, (*journal.Entry).Parse)
		case "claims":
			r.Claims, err = appendRows(r.Claims, section.Text, (*journal.Claim).Parse)
		case "events":
			r.Events, err = appendRows(r.Events, section.Text, parseEvent)
		default:
			err = fmt.Errorf("it has a section %.40q", section.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func appendRows[T any](items []T, section string, parse func(item *T, field, row string) error) ([]T, error) {
	for section != "" {
		var item T
		var field, row string
		field, section, _ = strings.Cut(section, "\n")
		row, section, _ = strings.Cut(section, "\n")
		if err := parse(&item, field, row); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// parseAccount reads a JSON list of figures, and after a tab the settings, if they have changed.
func parseAccount(state *journal.State, id, row string) error {
	figures, settings, _ := strings.Cut(row, "\t")
	rest := strings.TrimSuffix(strings.TrimPrefix(figures, "["), "]")
	for _, number := range []*int64{&state.Balance, &state.Held, &state.Version, &state.At} {
		var cell string
		var err error
		cell, rest, _ = strings.Cut(rest, ",")
		if *number, err = strconv.ParseInt(cell, 10, 64); err != nil {
			return fmt.Errorf("the account %.300q is unreadable", id)
		}
	}
	state.ID = id
	state.Counters = Counters(rest)
	state.Settings = settings
	return nil
}

// parseEvent reads a version, a type and the event's data.
func parseEvent(event *journal.Event, account, row string) error {
	cells := strings.Split(row, "\t")
	version, err := strconv.ParseInt(cells[0], 10, 64)
	if err != nil || len(cells) != 3 {
		return fmt.Errorf("an event of %.300q is unreadable", account)
	}
	*event = journal.Event{Account: account, Version: version, Type: cells[1], Data: cells[2]}

	// Format 1 has one type of event, whose two figures stand in place of the type and the data.
	if _, err := strconv.ParseInt(cells[1], 10, 64); err == nil {
		event.Type = "balance.low"
		event.Data = fmt.Sprintf(`{"balance":%s,"low_balance":%s}`, cells[1], cells[2])
	}
	return nil
}
