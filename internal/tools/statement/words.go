package statement

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// meaning is what a word in a row says about the row.
type meaning int

const (
	unknown meaning = iota
	counts
	skipped
	moneyIn
	moneyOut
	totals
)

// word is one of a layout's words, in lower case.
type word struct {
	pattern string
	// column is where to look for a word that was written TITLE=WORD, and is otherwise -1.
	column  int
	meaning meaning
}

// vocabulary is a list of words, of which the first that fits a row decides.
type vocabulary []word

func (v *vocabulary) add(h *header, m meaning, words []string) {
	for _, text := range words {
		title, pattern, qualified := strings.Cut(text, "=")
		if !qualified {
			*v = append(*v, word{plainWord(text), -1, m})
		} else if column, _ := h.find(title); column >= 0 {
			*v = append(*v, word{plainWord(pattern), column, m})
		}
	}
}

// find gives the first word that fits a cell of a row, or the zero word.
func (v vocabulary) find(r sheet.Row, cell string) word {
	cell = plainWord(cell)
	for _, w := range v {
		inCell := w.column < 0 && cell != "" && like(cell, w.pattern)
		if inCell || w.column >= 0 && like(plainWord(r.Cell(w.column)), w.pattern) {
			return w
		}
	}
	return word{}
}

func plainWord(text string) string {
	return strings.ToLower(width.Fold.String(strings.TrimSpace(text)))
}

// learnWords puts the user's words before those of the known layout, and those before the plain ones.
func (t *table) learnWords() {
	for _, l := range []*Layout{&t.options.Layout, &t.known.Layout, &plainLayout.Layout} {
		t.statuses.add(t.header, counts, l.Count)
		t.statuses.add(t.header, skipped, l.Skip)
		t.directions.add(t.header, moneyOut, l.Out)
		t.directions.add(t.header, moneyIn, l.In)
		t.directions.add(t.header, skipped, l.Skip)
		t.totalsLabels.add(t.header, totals, l.Totals)
	}
}

const statusAdvice = "if such rows moved money name it with --count, and otherwise with --skip"

// status gives the reason for which a row moved no money, or "" if it did. One column that says
// so is enough, whatever the others say.
func (t *table) status(r sheet.Row) (reason string, err error) {
	// The words that name their own column hold in a file with no status too, so a cell past the
	// row's end is looked up as well.
	for _, i := range append(slices.Clip(t.parts["status"]), len(r.Cells)) {
		w := t.statuses.find(r, r.Cell(i))
		switch {
		case w.meaning == skipped && w.column >= 0:
			return t.describe(r, w.column), nil
		case w.meaning == skipped:
			return t.describe(r, i), nil
		case w.meaning == unknown && r.Cell(i) != "":
			err = fmt.Errorf("%s, which is not a known status; %s", t.describe(r, i), statusAdvice)
		}
	}
	return "", err
}

// describe says what a row has in a column.
func (t *table) describe(r sheet.Row, column int) string {
	return fmt.Sprintf("%.40q is %.40q", t.Titles[column], r.Cell(column))
}
