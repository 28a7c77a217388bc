package importer

import (
	"fmt"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// cells reads the values of one row, and keeps the first error.
type cells struct {
	sheet.Row
	amounts *sheet.AmountStyle
	dates   *sheet.DateStyle
	// verbatim is set for text that no spreadsheet has touched, so that its keys have no escapes.
	verbatim bool
	err      error
}

func cellsOf(file *sheet.File, r sheet.Row) *cells {
	return &cells{Row: r, amounts: &file.Amounts, dates: &file.Dates, err: r.CheckAlignment()}
}

// fail keeps an error, unless there has been one before. It ignores nil.
func (c *cells) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// metadata adds the metadata.NAME columns to what the JSON column gave.
func (c *cells) metadata(metadata ledger.Metadata) ledger.Metadata {
	for column, i := range c.Header.Columns {
		name, isPair := strings.CutPrefix(column, metadataPrefix)
		value := c.Cell(i)
		if !isPair || value == "" {
			continue
		}
		if !ledger.Storable(name + value) {
			c.fail(fmt.Errorf("metadata %.40q has a NUL or is not UTF-8; "+
				"name the file's encoding with --encoding", value))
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
