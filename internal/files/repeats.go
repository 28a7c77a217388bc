package files

import "context"

// maxRepeatWarnings keeps a file that was pasted in twice from filling the screen.
const maxRepeatWarnings = 20

// warnOfRepeats names the rows that have the identity of an earlier one. The
// service would take an exact copy for a retry, and say nothing.
func (f *file) warnOfRepeats(ctx context.Context, identity func(row) string) error {
	type sighting struct {
		Identity string
		Line     int
	}
	sightings := newPile[sighting]()
	defer sightings.close()
	err := f.each(ctx, func(r row) error { return sightings.add(sighting{identity(r), r.line}) })
	if err != nil {
		return err
	}
	var repeats int
	err = sightings.eachGroup(ctx, func(s sighting) string { return s.Identity }, func(group []sighting) error {
		for _, again := range group[1:] {
			if repeats++; repeats <= maxRepeatWarnings {
				f.note("warning: line %d: %s stands twice, first on line %d; only one of its rows can apply", again.Line, again.Identity, group[0].Line)
			}
		}
		return nil
	})
	if repeats > maxRepeatWarnings {
		f.note("warning: %d more rows repeat an earlier one", repeats-maxRepeatWarnings)
	}
	return err
}
