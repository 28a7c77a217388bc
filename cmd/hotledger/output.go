package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/internal/tools/importer"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

type jsonFlags struct {
	JSON bool `help:"Print JSON, with amounts in minor units."`
}

// show prints a reply as JSON, or as a line for each field.
func (f *jsonFlags) show(reply any, scale int) error {
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(reply)
	}
	return printLines(export.Describe(reply, scale))
}

func printLines(lines []export.Line) error {
	table := sheet.NewTable(os.Stdout)
	for _, line := range lines {
		if err := table.Add(line.Name, line.Value); err != nil {
			return err
		}
	}
	return table.Flush()
}

func warn(text string) { fmt.Fprintln(os.Stderr, "hotledger:", text) }

// reportRefusal ends a command with exit code 1 if the ledger has said no, so
// that a script can tell that from a failure to ask.
func reportRefusal(err error) error {
	if !importer.Refused(err) || errors.Is(err, ledger.InvalidRequest) {
		return err
	}
	warn(err.Error())
	return errDifferences
}
