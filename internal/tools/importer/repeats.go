package importer

import (
	"context"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/internal/tools/spool"
)

// maxRepeatWarnings keeps a file that was pasted in twice from filling the screen.
const maxRepeatWarnings = 20

// warnOfRepeats names the rows that have the identity of an earlier one. The service would take
// an exact copy for a retry, and say nothing.
func warnOfRepeats(ctx context.Context, file *sheet.File, identity func(sheet.Row) string) error {
	type occurrence struct {
		Identity string
		Line     int
	}
	occurrences := spool.New[occurrence]()
	defer occurrences.Close()
	err := file.Each(ctx, func(r sheet.Row) error {
		return occurrences.Add(occurrence{Identity: identity(r), Line: r.Line})
	})
	if err != nil {
		return err
	}

	var repeats int
	byIdentity := func(o occurrence) string { return o.Identity }
	err = occurrences.EachGroup(ctx, byIdentity, func(group []occurrence) error {
		for _, again := range group[1:] {
			repeats++
			if repeats <= maxRepeatWarnings {
				file.Notef("warning: line %d: %s stands twice, first on line %d; only one of its rows can apply",
					again.Line, again.Identity, group[0].Line)
			}
		}
		return nil
	})
	if repeats > maxRepeatWarnings {
		file.Notef("warning: %d more rows repeat an earlier one", repeats-maxRepeatWarnings)
	}
	return err
}
