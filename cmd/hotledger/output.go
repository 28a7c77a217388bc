package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/hotledger/hotledger/internal/files"
	"github.com/hotledger/hotledger/ledger"
)

// tableRows bounds the rows that wait in memory to be aligned.
const tableRows = 5000

type jsonFlags struct {
	JSON bool `help:"Print JSON, with amounts in minor units."`
}

// show prints a reply as JSON, or as a line for each field.
func (f *jsonFlags) show(reply any, scale int) error {
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(reply)
	}
	return printFields(files.Describe(reply, scale))
}

func printFields(lines [][2]string) error {
	out := newTable()
	for _, line := range lines {
		if err := out.add(line[:]...); err != nil {
			return err
		}
	}
	return out.flush()
}

// table aligns rows on standard output.
type table struct {
	out    *tabwriter.Writer
	titles []string
	rows   int
}

func newTable(titles ...string) *table {
	return &table{out: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0), titles: titles}
}

func (t *table) add(cells ...string) error {
	if t.rows == 0 && t.titles != nil {
		fmt.Fprintln(t.out, strings.ToUpper(strings.Join(t.titles, "\t")))
	}
	shown := slices.Clone(cells)
	for i, cell := range cells {
		// A dash keeps the columns countable, for awk.
		if shown[i] = printable(cell); cell == "" {
			shown[i] = "-"
		}
	}
	_, err := fmt.Fprintln(t.out, strings.Join(shown, "\t"))
	if t.rows++; t.rows%tableRows == 0 && err == nil {
		return t.flush()
	}
	return err
}

func (t *table) flush() error { return t.out.Flush() }

// printable quotes text that would break a line or drive the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// ifAny gives a further count of a summary, unless it is zero.
func ifAny(count int64, what string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", count, what)
}

func warn(text string) { fmt.Fprintln(os.Stderr, "hotledger:", text) }

// reportRefusal ends a command with exit code 1 if the ledger has said no, so
// that a script can tell that from a failure to ask.
func reportRefusal(err error) error {
	if !files.Refused(err) || errors.Is(err, ledger.InvalidRequest) {
		return err
	}
	warn(err.Error())
	return errDifferences
}
