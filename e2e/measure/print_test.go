package measure

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// say prints a line with thousands separators. b.Log would cut the output short.
func say(format string, args ...any) { fmt.Println(english.Sprintf(format, args...)) }

// table prints rows whose cells are divided by "|".
type table struct{ writer *tabwriter.Writer }

func newTable(header string) table {
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	t.row("%s", header)
	return t
}

func (t table) row(format string, args ...any) {
	fmt.Fprintln(t.writer, strings.ReplaceAll(english.Sprintf(format, args...), "|", "\t"))
}

func (t table) print() { t.writer.Flush() }

// atLeast prints a figure beside its target. A miss fails nothing, since the
// targets are set for one kind of machine.
func atLeast(what string, value, target float64, unit string) {
	verdict(what, value, unit, "at least", target, value >= target)
}

func atMost(what string, value, target float64, unit string) {
	verdict(what, value, unit, "at most", target, value <= target)
}

func verdict(what string, value float64, unit, bound string, target float64, met bool) {
	say("=> %s: %.2f%s (target %s %v%s: %s)", what, value, unit, bound, target, unit, metOrMissed(met))
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
