package export

import (
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// DescribeState describes an operation, and then how it stands now. Where both have a figure of
// the same name, such as a renewed hold's expiry, only the present one is given.
func DescribeState(state ledger.OperationState, scale int) []Line {
	isFigure := func(line Line) bool { return !slices.Contains([]string{"operation", "entries", "next"}, line.Name) }
	var present []Line
	for _, line := range Describe(state, scale) {
		if isFigure(line) {
			present = append(present, line)
		}
	}
	if state.State == ledger.HoldIsClosed {
		state.Operation.ExpiresAt = time.Time{}
	}
	isOutdated := func(line Line) bool {
		return slices.ContainsFunc(present, func(other Line) bool { return other.Name == line.Name })
	}
	return append(slices.DeleteFunc(Describe(state.Operation, scale), isOutdated), present...)
}

// WriteFollowUps writes the entries that followed from an operation as a table for people.
func WriteFollowUps(to io.Writer, entries []ledger.Entry, scale int) error {
	table := sheet.NewTable(to, "version", "at", "type", "amount", "key", "ref")
	for _, e := range entries {
		version := strconv.FormatInt(e.Version, 10)
		at := e.At.UTC().Format(time.RFC3339)
		amount := sheet.FormatAmount(e.Amount, scale)
		if err := table.Add(version, at, string(e.Type), amount, e.Key, e.Ref); err != nil {
			return err
		}
	}
	return table.Flush()
}
