package files

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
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

func (c Columns) named() titles {
	named := titles{"key": c.Key, "amount": c.Amount, "debit": c.Debit, "credit": c.Credit,
		"direction": c.Direction, "date": c.Date, "currency": c.CurrencyColumn}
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
	case slices.ContainsFunc(c.In, func(word string) bool { return among(c.Out, word) }):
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
		if currency = currencyOf(parts[1]); currency != "" || among([]string{"$", "UTC", "NC", "GC"}, parts[1]) {
			title = strings.TrimSuffix(title, parts[0])
		}
	}
	return columnName(strings.NewReplacer(".", "", " / ", "/").Replace(title)), currency
}

func among(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(strings.TrimSpace(w), word) })
}

// statementHeader is a line read as the header of a statement.
type statementHeader struct {
	*header
	dialect *dialect
	// names are the plain titles.
	names      []string
	references []int
	// missing are the flags whose column is not there.
	missing []string
}

// findHeader picks the line and separator that give the most of a statement.
func (c Columns) findHeader(top string) (*statementHeader, error) {
	var best *statementHeader
	for _, candidate := range candidates(top) {
		if h := c.place(candidate); best == nil || slices.Compare(h.rank(), best.rank()) > 0 {
			best = h
		}
	}
	switch {
	case best != nil && best.complete() && best.repeated != "":
		return nil, best.repetition()
	case best != nil && best.complete():
		return best, nil
	case best == nil || strings.ContainsRune(top, 0) || strings.HasPrefix(top, "%PDF"):
		return nil, fmt.Errorf("the file is not CSV text, camt.053, MT940 or OFX, and starts with %.20q; save a workbook as CSV, and name UTF-16 with --encoding", top)
	case !utf8.ValidString(strings.Join(best.titles, "")):
		return nil, atLine(best.line, errors.New("the text is not UTF-8; name its encoding with --encoding, such as gb18030 or windows-1252"))
	case len(best.missing) > 0:
		return nil, atLine(best.line, fmt.Errorf("there is no column for %s; the columns are %s", list(best.missing), best.listed()))
	default:
		return nil, atLine(best.line, fmt.Errorf("this header is not a known one. Its columns are %s. Name the amount with --amount-column, "+
			"or --debit-column and --credit-column; and where the file has them, --key-column, --date-column, --currency-column, "+
			"and --direction-column with --in and --out", best.listed()))
	}
}

func (h *statementHeader) listed() string {
	return fmt.Sprintf("%.40q", h.titles[:min(h.named, 100)])
}

func (h *statementHeader) complete() bool {
	return len(h.missing) == 0 && (h.has("amount") || h.has("debit"))
}

// rank falls back on the line with the most words, to show in a message.
func (h *statementHeader) rank() []int {
	words := 0
	for _, title := range h.titles {
		if title != "" && !strings.ContainsAny(title, "0123456789") {
			words++
		}
	}
	if h.complete() {
		return []int{1, len(h.columns) + len(h.references), words}
	}
	return []int{0, -len(h.missing), words}
}

// find gives the place of the first of some plain titles that the header has, or -1.
func (h *statementHeader) find(names string) int {
	for name := range strings.SplitSeq(names, "|") {
		if i := slices.Index(h.names, name); i >= 0 && name != "" {
			return i
		}
	}
	return -1
}

func (c Columns) place(candidate *header) *statementHeader {
	h := &statementHeader{header: candidate}
	for _, title := range h.titles {
		name, _ := plainTitle(title)
		h.names = append(h.names, name)
	}
	h.dialect = dialects[slices.IndexFunc(dialects, func(d *dialect) bool {
		return !slices.ContainsFunc(d.marks, func(mark string) bool { return h.find(mark) < 0 })
	})]
	h.amounts = []string{"amount", "debit", "credit", "fee", "balance"}
	h.looseQuotes = h.dialect != ownDialect

	named := c.named()
	for part, names := range c.titles(h.dialect) {
		if i := h.find(names); i >= 0 && named[part] == "" {
			h.columns[part] = i
		}
	}
	// A pair gives the direction beyond doubt, which an amount beside it may not.
	if h.has("debit") && h.has("credit") {
		delete(h.columns, "amount")
		delete(h.columns, "direction")
	} else {
		delete(h.columns, "debit")
		delete(h.columns, "credit")
	}
	for _, part := range slices.Sorted(maps.Keys(h.columns)) {
		if i := h.columns[part]; slices.Contains(h.names[i+1:], h.names[i]) {
			h.repeated = h.titles[i]
		}
	}
	for _, part := range slices.Sorted(maps.Keys(named)) {
		h.placeNamed(part, named[part])
	}
	h.placeReferences()
	return h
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
		maps.DeleteFunc(all, func(part, _ string) bool { return among([]string{"amount", "debit", "credit", "fee"}, part) })
	}
	if c.Debit != "" {
		delete(all, "direction")
	}
	if c.Direction != "" {
		delete(all, "debit")
	}
	return all
}

func (h *statementHeader) placeNamed(part, title string) {
	same := func(other string) bool {
		return columnName(width.Fold.String(other)) == columnName(width.Fold.String(title))
	}
	i := slices.IndexFunc(h.titles, same)
	if i < 0 {
		i = slices.Index(h.names, columnName(title))
	}
	if i < 0 {
		h.missing = append(h.missing, fmt.Sprintf("--%s-column %.40q", part, title))
		return
	}
	if h.columns[part] = i; slices.ContainsFunc(h.titles[i+1:], same) {
		h.repeated = h.titles[i]
	}
}

func (h *statementHeader) placeReferences() {
	if i, named := h.columns["key"]; named {
		h.references = []int{i}
		delete(h.columns, "key")
		return
	}
	for _, name := range h.dialect.references {
		if i := h.find(name); i >= 0 {
			h.references = append(h.references, i)
			if slices.Contains(h.names[i+1:], name) {
				h.repeated = h.titles[i]
			}
		}
	}
}

// described gives the title of each part that is read.
func (h *statementHeader) described() map[string]string {
	described := map[string]string{}
	for part, i := range h.columns {
		described[part] = h.titles[i]
	}
	delete(described, "type")
	if len(h.references) > 0 {
		described["key"] = h.titles[h.references[0]]
	}
	return described
}

// currency is the one that the title of the amounts or the provider names, if any.
func (h *statementHeader) currency() string {
	for _, part := range []string{"amount", "debit"} {
		if i, ok := h.columns[part]; ok {
			if _, currency := plainTitle(h.titles[i]); currency != "" {
				return currency
			}
		}
	}
	return h.dialect.currency
}
