package match

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hotledger/hotledger/internal/tools/statement"
)

// Report writes the differences as they come, since there may be millions, and then the summary.
type Report interface {
	Add(Difference)
	Finish(Summary) error
}

// NewTextReport returns a report for people, with amounts at a scale.
func NewTextReport(to io.Writer, scale int) Report {
	return &textReport{out: bufio.NewWriter(to), scale: scale}
}

type textReport struct {
	out   *bufio.Writer
	scale int
}

func (r *textReport) Add(d Difference) { fmt.Fprintln(r.out, d.Describe(r.scale)) }

func (r *textReport) Finish(s Summary) error {
	for _, omission := range s.LeftOutRows {
		fmt.Fprintln(r.out, omission)
	}
	if s.Closing != nil {
		fmt.Fprintln(r.out, s.Closing.Describe(r.scale))
	}
	fmt.Fprintf(r.out, "%d matched, %d different", s.Matched, s.Differences)
	if s.OtherCurrency > 0 {
		fmt.Fprintf(r.out, ", %d skipped in another currency", s.OtherCurrency)
	}
	fmt.Fprintln(r.out, statement.DescribeLeftOut(s.LeftOut))
	return r.out.Flush()
}

// NewJSONReport returns a report that is one object, with a line for each difference.
func NewJSONReport(to io.Writer) Report {
	r := &jsonReport{out: bufio.NewWriter(to)}
	fmt.Fprint(r.out, `{"findings":[`)
	return r
}

type jsonReport struct {
	out       *bufio.Writer
	separator string
}

func (r *jsonReport) Add(d Difference) {
	finding, _ := json.Marshal(d) // Text and numbers always encode.
	fmt.Fprintf(r.out, "%s\n%s", r.separator, finding)
	r.separator = ","
}

func (r *jsonReport) Finish(s Summary) error {
	// The summary's members follow the findings in the same object, so its opening brace goes.
	summary, _ := json.Marshal(s)
	fmt.Fprintf(r.out, "],%s\n", summary[1:])
	return r.out.Flush()
}
