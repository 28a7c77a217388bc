package files

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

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

// cells reads the values of one row, and keeps the first error.
type cells struct {
	row
	style *amountStyle
	err   error
}

func (f *file) cells(r row) *cells { return &cells{row: r, style: &f.amounts, err: r.misaligned()} }

func (c *cells) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cells) key(column string) string {
	text := c.get(column)
	if !strings.Contains(text, "'") {
		return text
	}
	return defused.ReplaceAllString(text, "$1$2")
}

func (c *cells) word(column string) string { return strings.ToLower(c.get(column)) }

// amount, like integer and boolean, is nil for an empty cell.
func (c *cells) amount(column string, d denomination) *int64 {
	text := c.get(column)
	if text == "" || c.err != nil {
		return nil
	}
	amount, err := c.style.read(column, text, d)
	c.fail(err)
	return &amount
}

func (c *cells) integer(column string) *int {
	text := c.get(column)
	if text == "" {
		return nil
	}
	// A data frame writes 2.0 in a column that has gaps.
	number, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil {
		c.fail(fmt.Errorf("%s %.40q is not a whole number in plain digits", column, text))
	}
	return &number
}

func (c *cells) boolean(column string) *bool {
	switch c.word(column) {
	case "":
	case "true", "yes", "y", "1":
		return new(true)
	case "false", "no", "n", "0":
		return new(false)
	default:
		c.fail(fmt.Errorf("%s %.40q is not true or false", column, c.get(column)))
	}
	return nil
}

func (c *cells) json(column string, into any) {
	if text := c.get(column); text != "" {
		if err := json.Unmarshal([]byte(text), into, json.RejectUnknownMembers(true)); err != nil {
			c.fail(fmt.Errorf("%s %.40q is not JSON as the API takes it: %w", column, text, err))
		}
	}
}

// metadata joins the JSON column with the metadata.NAME columns.
func (c *cells) metadata() ledger.Metadata {
	var metadata ledger.Metadata
	c.json("metadata", &metadata)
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
