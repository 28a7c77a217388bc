package files

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/ledger"
)

// A spreadsheet runs a cell that starts with = + - or @. One that expects
// semicolons also starts a cell after each of those, whatever the quoting.
var (
	formula = regexp.MustCompile(`(^|;)('*[\s"]*[-=+@])`)
	defused = regexp.MustCompile(`(^|;)'('*[\s"]*[-=+@])`)
)

// defuse puts an apostrophe where a formula would start. Reading a key undoes it.
func defuse(text string) string { return formula.ReplaceAllString(text, "$1'$2") }

func undefuse(text string) string {
	if !strings.Contains(text, "'") {
		return text
	}
	return defused.ReplaceAllString(text, "$1$2")
}

// cells reads the values of one row, and keeps the first error.
type cells struct {
	row
	amounts *amountStyle
	dates   *dateStyle
	// typed is set for a command line, whose keys no spreadsheet has touched.
	typed bool
	err   error
}

func (f *file) cells(r row) *cells {
	return &cells{row: r, amounts: &f.amounts, dates: &f.dates, err: r.misaligned()}
}

func (c *cells) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cells) word(column string) string { return strings.ToLower(width.Fold.String(c.get(column))) }

// metadata adds the metadata.NAME columns to what the JSON column gave.
func (c *cells) metadata(metadata ledger.Metadata) ledger.Metadata {
	for name, i := range c.header.metadata {
		value := c.cell(i)
		if value == "" {
			continue
		}
		if !ledger.Storable(name + value) {
			c.fail(fmt.Errorf("metadata %.40q has a NUL or is not UTF-8; name the file's encoding with --encoding", value))
		}
		if _, taken := metadata[name]; taken {
			c.fail(fmt.Errorf("metadata %.40q is given twice", name))
		}
		if metadata == nil {
			metadata = ledger.Metadata{}
		}
		metadata[name] = value
	}
	return metadata
}

// currency refuses a row that says it is in another currency than its account.
func (c *cells) currency(d denomination) {
	if text := c.get("currency"); d.currency != ledger.DefaultCurrency && !d.allows(text) {
		c.fail(fmt.Errorf("currency %.40q is not the account's, %s", text, d.currency))
	}
}

func orZero[T any](value *T) T {
	if value == nil {
		return *new(T)
	}
	return *value
}
