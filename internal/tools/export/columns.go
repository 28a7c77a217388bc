package export

import (
	"encoding/csv"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// timeLayout has a fixed width, so that the column sorts as text.
const timeLayout = "2006-01-02T15:04:05.000Z07:00"

var (
	entryFields = declared.Of[ledger.Entry]()
	// firstColumns keep their places, for programs that count cells.
	firstColumns = []string{
		"version", "at", "key", "type", "delta", "balance", "held", "ref", "counterparty", "code", "metadata",
	}
)

// columns writes entries as rows of CSV.
type columns struct {
	titles []string
	fields []*declared.Field
	// scale is that of the amounts. At zero they are minor units.
	scale int
	cells []string
}

// newColumns follows the first columns with every other field of an entry but those left out.
func newColumns(first, leftOut []string) *columns {
	c := &columns{titles: first}
	for _, f := range entryFields.Fields {
		if !slices.Contains(first, f.Name) && !slices.Contains(leftOut, f.Name) {
			c.titles = append(c.titles, f.Name)
		}
	}
	for _, title := range c.titles {
		c.fields = append(c.fields, entryFields.Field(title))
	}
	return c
}

func (c *columns) write(out *csv.Writer, entry *ledger.Entry) error {
	c.cells = c.cells[:0]
	for _, f := range c.fields {
		cell, err := c.cell(f, reflect.ValueOf(entry).Elem())
		if err != nil {
			return err
		}
		c.cells = append(c.cells, cell)
	}
	return out.Write(c.cells)
}

func (c *columns) cell(f *declared.Field, entry reflect.Value) (string, error) {
	value, set := f.In(entry)
	switch {
	case !set && !showsZero(f):
		return "", nil
	case f.Kind == declared.Text:
		return sheet.EscapeFormulas(value.String()), nil
	case f.Kind == declared.Time:
		return declared.TimeOf(value).UTC().Format(timeLayout), nil
	case f.Kind < declared.List:
		return describeValue(f, value, c.scale), nil
	default:
		// JSON starts with a bracket, so with no semicolon no part of it can be a formula.
		text, err := json.Marshal(
			value.Interface(),
			json.Deterministic(true),
			jsonv1.OmitEmptyWithLegacySemantics(true),
		)
		return strings.ReplaceAll(string(text), ";", `\u003b`), err
	}
}
