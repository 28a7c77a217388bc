package statement

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// Columns names the columns of a CSV statement by their titles. What it leaves
// empty is taken from the header.
type Columns struct {
	Key, Amount, Debit, Credit, Direction, Date, CurrencyColumn string
	// In and Out are the words of the direction column.
	In, Out []string
	// Gross reads a provider's amount before fees.
	Gross bool
}

// named gives the titles that the user has named.
func (c Columns) named() titles {
	named := titles{
		"key":       c.Key,
		"amount":    c.Amount,
		"debit":     c.Debit,
		"credit":    c.Credit,
		"direction": c.Direction,
		"date":      c.Date,
		"currency":  c.CurrencyColumn,
	}
	maps.DeleteFunc(named, func(_, title string) bool { return title == "" })
	return named
}

func (c Columns) check() error {
	switch {
	case (c.Debit == "") != (c.Credit == ""):
		return errors.New("--debit-column and --credit-column go together")
	case c.Debit != "" && (c.Amount != "" || c.Direction != ""):
		return errors.New("--debit-column and --credit-column stand in place of --amount-column and --direction-column")
	case (len(c.In) == 0) != (len(c.Out) == 0):
		return errors.New("--in and --out go together")
	case slices.ContainsFunc(c.In, func(word string) bool { return sheet.IsOneOf(word, c.Out...) }):
		return errors.New("--in and --out name the same word")
	default:
		return nil
	}
}

var titleSuffix = regexp.MustCompile(`\s*\(\s*([^()]*?)\s*\)$`)

// plainTitle turns "Amount (EUR)" into amount, and gives the currency. Any other
// remark stays, since one such as "(cents)" changes what the column means.
func plainTitle(title string) (name, currency string) {
	title = width.Fold.String(title)
	if parts := titleSuffix.FindStringSubmatch(title); parts != nil {
		currency = sheet.CurrencyOf(parts[1])
		if currency != "" || sheet.IsOneOf(parts[1], "$", "UTC", "NC", "GC") {
			title = strings.TrimSuffix(title, parts[0])
		}
	}
	return sheet.ColumnName(strings.NewReplacer(".", "", " / ", "/").Replace(title)), currency
}

// header is a line read as the header of a statement.
type header struct {
	*sheet.Header
	dialect *dialect
	// names are the plain titles.
	names []string
	// references has the indexes of the columns that hold references, the likeliest first.
	references []int
	// missing are the flags whose column is not there.
	missing []string
}

// findHeader picks the line and separator that give the most of a statement.
func (c Columns) findHeader(top string) (*header, error) {
	var best *header
	for _, candidate := range sheet.Candidates(top) {
		h := c.interpret(candidate)
		if best == nil || slices.Compare(h.rank(), best.rank()) > 0 {
			best = h
		}
	}
	switch {
	case best != nil && best.complete():
		return best, best.CheckRepeats()
	case best == nil || strings.ContainsRune(top, 0) || strings.HasPrefix(top, "%PDF"):
		return nil, fmt.Errorf("the file is not CSV text, camt.053, MT940 or OFX, and starts with %.20q; "+
			"save a workbook as CSV, and name UTF-16 with --encoding", top)
	case !utf8.ValidString(strings.Join(best.Titles, "")):
		return nil, sheet.AtLine(best.Line, errors.New("the text is not UTF-8; "+
			"name its encoding with --encoding, such as gb18030 or windows-1252"))
	case len(best.missing) > 0:
		return nil, sheet.AtLine(best.Line, fmt.Errorf("there is no column for %s; the columns are %s",
			strings.Join(best.missing, ", "), best.listed()))
	default:
		return nil, sheet.AtLine(best.Line, fmt.Errorf("this header is not a known one. Its columns are %s. "+
			"Name the amount with --amount-column, or --debit-column and --credit-column; "+
			"and where the file has them, --key-column, --date-column, --currency-column, "+
			"and --direction-column with --in and --out", best.listed()))
	}
}

func (h *header) listed() string {
	return fmt.Sprintf("%.40q", h.Titles[:min(h.Width, 100)])
}

func (h *header) complete() bool {
	return len(h.missing) == 0 && (h.Has("amount") || h.Has("debit"))
}

// rank orders the candidates: complete ones first, by the columns that they give. Among the others
// the line with the most words wins, as the one to show in an error.
func (h *header) rank() []int {
	words := 0
	for _, title := range h.Titles {
		if title != "" && !strings.ContainsAny(title, "0123456789") {
			words++
		}
	}
	if h.complete() {
		return []int{1, len(h.Columns) + len(h.references), words}
	}
	return []int{0, -len(h.missing), words}
}

// find gives the index of the first of some plain titles that the header has, or -1.
func (h *header) find(names string) int {
	for name := range strings.SplitSeq(names, "|") {
		if i := slices.Index(h.names, name); i >= 0 && name != "" {
			return i
		}
	}
	return -1
}

// interpret finds a line's dialect, and the column of each part of a row.
func (c Columns) interpret(candidate *sheet.Header) *header {
	h := &header{Header: candidate}
	for _, title := range h.Titles {
		name, _ := plainTitle(title)
		h.names = append(h.names, name)
	}
	// The last dialect has no signature, so one is always found.
	h.dialect = dialects[slices.IndexFunc(dialects, h.fits)]
	h.AmountColumns = []string{"amount", "debit", "credit", "fee", "balance"}
	h.LooseQuotes = h.dialect != ownDialect

	named := c.named()
	for part, names := range c.titles(h.dialect) {
		if i := h.find(names); i >= 0 && named[part] == "" {
			h.Columns[part] = i
		}
	}
	// A pair gives the direction beyond doubt, which an amount beside it may not.
	if h.Has("debit") && h.Has("credit") {
		delete(h.Columns, "amount")
		delete(h.Columns, "direction")
	} else {
		delete(h.Columns, "debit")
		delete(h.Columns, "credit")
	}
	for _, part := range slices.Sorted(maps.Keys(h.Columns)) {
		if i := h.Columns[part]; slices.Contains(h.names[i+1:], h.names[i]) {
			h.Repeated = h.Titles[i]
		}
	}
	for _, part := range slices.Sorted(maps.Keys(named)) {
		h.placeNamed(part, named[part])
	}
	h.placeReferences()
	return h
}

// fits reports whether the header has every title that a dialect is known by.
func (h *header) fits(d *dialect) bool {
	return !slices.ContainsFunc(d.signature, func(names string) bool { return h.find(names) < 0 })
}

// titles gives those of a dialect that the flags leave in force.
func (c Columns) titles(d *dialect) titles {
	all := maps.Clone(d.titles)
	amount, _ := plainTitle(c.Amount)
	debit, _ := plainTitle(c.Debit)
	// A gross column brings its own currency with it.
	if c.Gross || amount != "" && amount == d.gross["amount"] || debit != "" && debit == d.gross["debit"] {
		maps.Copy(all, d.gross)
	}
	if c.Amount != "" || c.Debit != "" {
		for _, part := range []string{"amount", "debit", "credit", "fee"} {
			delete(all, part)
		}
	}
	if c.Debit != "" {
		delete(all, "direction")
	}
	if c.Direction != "" {
		delete(all, "debit")
	}
	return all
}

// placeNamed finds the column that the user has named for a part.
func (h *header) placeNamed(part, title string) {
	same := func(other string) bool {
		return sheet.ColumnName(width.Fold.String(other)) == sheet.ColumnName(width.Fold.String(title))
	}
	i := slices.IndexFunc(h.Titles, same)
	if i < 0 {
		i = slices.Index(h.names, sheet.ColumnName(title))
	}
	if i < 0 {
		h.missing = append(h.missing, fmt.Sprintf("--%s-column %.40q", part, title))
		return
	}
	h.Columns[part] = i
	if slices.ContainsFunc(h.Titles[i+1:], same) {
		h.Repeated = h.Titles[i]
	}
}

func (h *header) placeReferences() {
	if i, named := h.Columns["key"]; named {
		h.references = []int{i}
		delete(h.Columns, "key")
		return
	}
	for _, name := range h.dialect.references {
		if i := h.find(name); i >= 0 {
			h.references = append(h.references, i)
			if slices.Contains(h.names[i+1:], name) {
				h.Repeated = h.Titles[i]
			}
		}
	}
}

// titlesRead gives the title of each part that is read.
func (h *header) titlesRead() map[string]string {
	read := map[string]string{}
	for part, i := range h.Columns {
		read[part] = h.Titles[i]
	}
	delete(read, "type")
	if len(h.references) > 0 {
		read["key"] = h.Titles[h.references[0]]
	}
	return read
}

// currency is the one that the title of the amounts or the provider names, if any.
func (h *header) currency() string {
	for _, part := range []string{"amount", "debit"} {
		if i, ok := h.Columns[part]; ok {
			if _, currency := plainTitle(h.Titles[i]); currency != "" {
				return currency
			}
		}
	}
	return h.dialect.currency
}
