package sheet

import (
	"regexp"
	"strings"
)

// A spreadsheet runs a cell that starts with = + - or @ as a formula. One that expects semicolons
// also starts a new cell after each semicolon, whatever the quoting.
var (
	formula        = regexp.MustCompile(`(^|;)('*[\s"]*[-=+@])`)
	escapedFormula = regexp.MustCompile(`(^|;)'('*[\s"]*[-=+@])`)
)

// EscapeFormulas puts an apostrophe wherever a formula would start.
func EscapeFormulas(text string) string { return formula.ReplaceAllString(text, "$1'$2") }

// UnescapeFormulas undoes EscapeFormulas.
func UnescapeFormulas(text string) string {
	if !strings.Contains(text, "'") {
		return text
	}
	return escapedFormula.ReplaceAllString(text, "$1$2")
}
