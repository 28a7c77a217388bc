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

var titleSuffix = regexp.MustCompile(`\s*\(\s*([^()]*?)\s*\)$`)

// plainTitle turns "Ref. No" into ref_no.
func plainTitle(title string) string {
	return sheet.ColumnName(strings.ReplaceAll(strings.ReplaceAll(width.Fold.String(title), ".", ""), " / ", "/"))
}

// splitTitle turns "Amount (EUR)" into amount, and gives the currency. Any other
// remark stays, since one such as "(cents)" changes what the column means.
func splitTitle(title string) (name, currency string) {
	title = width.Fold.String(title)
	if parts := titleSuffix.FindStringSubmatch(title); parts != nil {
		currency = sheet.CurrencyOf(parts[1])
		if currency != "" || sheet.IsOneOf(parts[1], "$", "UTC", "NC", "GC") {
			title = strings.TrimSuffix(title, parts[0])
		}
	}
	return plainTitle(title), currency
}

// like reports whether a text fits a pattern, in which one * may stand for any text.
func like(text, pattern string) bool {
	before, after, wild := strings.Cut(pattern, "*")
	rest, starts := strings.CutPrefix(text, before)
	return text == pattern || wild && starts && strings.HasSuffix(rest, after)
}

// header is a line read as the header of a statement.
type header struct {
	*sheet.Header
	known *knownLayout
	gross bool
	// wholeNames are the plain titles, and names are those without their currency.
	wholeNames, names []string
	// parts has the indexes of the columns that are read for each part of a row.
	parts map[string][]int
	// missing are the flags whose column is not there.
	missing []string
}

// findHeader picks the line and separator that give the most of a statement.
func (l *Layout) findHeader(top string) (*header, error) {
	var best *header
	for _, candidate := range sheet.Candidates(top) {
		h := l.interpret(candidate)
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
	}
	listed := best.Titles[:min(best.Width, 100)]
	if len(best.missing) > 0 {
		return nil, sheet.AtLine(best.Line, fmt.Errorf("there is no column for %s; the columns are %.40q",
			strings.Join(best.missing, ", "), listed))
	}
	return nil, sheet.AtLine(best.Line, fmt.Errorf("this header is not a known one. Its columns are %.40q. "+
		"Name the amount with --amount-column, or --debit-column and --credit-column; "+
		"and where the file has them, --key-column, --date-column, --currency-column, "+
		"and --direction-column with --in and --out", listed))
}

func (h *header) complete() bool { return len(h.missing) == 0 && (h.Has("amount") || h.Has("debit")) }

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
		return []int{1, len(h.Columns), words}
	}
	return []int{0, -len(h.missing), words}
}

// find gives the index of the first of some alternative titles that the header has, or -1. It also
// says whether that title stands twice.
func (h *header) find(titles string) (index int, twice bool) {
	for title := range strings.SplitSeq(titles, "|") {
		pattern := plainTitle(title)
		for _, names := range [][]string{h.wholeNames, h.names} {
			i := slices.IndexFunc(names, func(name string) bool { return name != "" && like(name, pattern) })
			if i >= 0 {
				return i, slices.Contains(names[i+1:], names[i])
			}
		}
	}
	return -1, false
}

func (h *header) lacks(titles string) bool {
	i, _ := h.find(titles)
	return i < 0
}

// hide makes the columns with some titles impossible to find.
func (h *header) hide(titles []string) {
	for _, title := range titles {
		for i, _ := h.find(title); i >= 0; i, _ = h.find(title) {
			h.wholeNames[i], h.names[i] = "", ""
		}
	}
}

// interpret finds a line's layout, and the columns of each part of a row.
func (l *Layout) interpret(candidate *sheet.Header) *header {
	h := &header{Header: candidate, parts: map[string][]int{}}
	for _, title := range h.Titles {
		name, _ := splitTitle(title)
		h.names = append(h.names, name)
		h.wholeNames = append(h.wholeNames, plainTitle(title))
	}
	fits := func(known *knownLayout) bool { return !slices.ContainsFunc(known.KnownBy, h.lacks) }
	h.known = knownLayouts[slices.IndexFunc(knownLayouts, fits)]
	h.AmountColumns = []string{"amount", "debit", "credit", "fee", "balance"}
	h.LooseQuotes = !h.known.Exact
	h.hide(l.IgnoreColumn)

	var titles map[string][]string
	titles, h.gross = l.over(h.known)
	// A pair gives the direction beyond doubt, which an amount beside it may not.
	if !h.lacks(strings.Join(titles["debit"], "")) && !h.lacks(strings.Join(titles["credit"], "")) {
		delete(titles, "amount")
		delete(titles, "direction")
	} else if l.DebitColumn == "" {
		delete(titles, "debit")
		delete(titles, "credit")
	}
	named := l.titles()
	for _, part := range slices.Sorted(maps.Keys(titles)) {
		for _, title := range titles[part] {
			i, twice := h.find(title)
			if i >= 0 {
				h.parts[part] = append(h.parts[part], i)
				h.Columns[part] = h.parts[part][0]
			} else if named[part] != nil {
				h.missing = append(h.missing, fmt.Sprintf("--%s-column %.40q", part, title))
			}
			if twice {
				h.Repeated = h.Titles[i]
			}
		}
	}
	for _, word := range slices.Concat(l.Skip, l.Count, l.In, l.Out) {
		if title, _, qualified := strings.Cut(word, "="); qualified && h.lacks(title) {
			h.missing = append(h.missing, fmt.Sprintf("%.40q", word))
		}
	}
	return h
}

var sideCell = regexp.MustCompile(`(?im)[,;\t|] *"?(CR|DR)"? *([,;\t|]|$)`)

// adoptSides takes a column with no title after the amounts as their direction, if the top of the
// file has cells that say CR or DR.
func (h *header) adoptSides(top string) {
	next := h.Columns["amount"] + 1
	untitled := next < len(h.Titles) && h.Titles[next] == ""
	if h.Has("amount") && !h.Has("direction") && untitled && sideCell.MatchString(top) {
		h.Columns["direction"] = next
		h.Width = max(h.Width, next+1)
	}
}

// title gives the title of the first column that is read for a part, or "".
func (h *header) title(part string) string {
	if !h.Has(part) {
		return ""
	}
	return h.Titles[h.Columns[part]]
}
