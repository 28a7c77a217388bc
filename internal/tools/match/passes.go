package match

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/tools/spool"
)

// pair takes out of the open movements all that agree, and gives verdicts to those that nearly do.
func (m *matcher) pair(ctx context.Context) error {
	equal := func(bool) pairing { return pairEqual }
	if err := m.addEntries(ctx, span{from: m.From, to: m.To}); err != nil {
		return err
	}
	if err := m.pairByReference(ctx, equal); err != nil {
		return err
	}

	// The rows that are left may have entries outside the range. A look-up by key would not find
	// them all, because an incoming transfer's key belongs to its sender.
	outside := m.outsideSpans()
	if m.openRows > 0 && len(outside) > 0 {
		for _, within := range outside {
			if err := m.addEntries(ctx, within); err != nil {
				return fmt.Errorf("looking outside the range for the rows with no entry in it: %w", err)
			}
		}
		if err := m.pairByReference(ctx, equal); err != nil {
			return err
		}
	}

	if err := m.pairByReference(ctx, pairUnequal); err != nil {
		return err
	}
	if !m.ByAmount {
		return nil
	}
	return m.pass(ctx, pairNear(m.Days), func(open movement) string {
		if open.Kind != "" {
			return ""
		}
		return strconv.FormatInt(open.amount(), 10)
	})
}

// outsideSpans gives the rest of the history or, in a match by amount alone, as much of it as is
// near a row.
func (m *matcher) outsideSpans() []span {
	var earliest, latest time.Time
	if m.By == "" {
		first, _ := time.Parse(time.DateOnly, m.firstDate)
		last, _ := time.Parse(time.DateOnly, m.lastDate)
		// A further day on each side covers any time zone.
		earliest = first.AddDate(0, 0, -int(m.Days)-1)
		latest = last.AddDate(0, 0, int(m.Days)+2)
	}
	var spans []span
	if !m.From.IsZero() && earliest.Before(m.From) {
		spans = append(spans, span{from: earliest, to: m.From, outside: true})
	}
	if !m.To.IsZero() && (latest.IsZero() || latest.After(m.To)) {
		spans = append(spans, span{from: m.To, to: latest, outside: true})
	}
	return spans
}

// pairByReference makes a pass for each reference of the rows against each reference of the
// entries. The rule is told whether the pass is of the first references of both.
func (m *matcher) pairByReference(ctx context.Context, rule func(firstReferences bool) pairing) error {
	if m.By == "" {
		return nil
	}
	for ofEntry := range max(m.entryReferences, 1) {
		for ofRow := range m.rowReferences {
			reference := func(open movement) string {
				if open.isRow() {
					return open.reference(ofRow)
				}
				return open.reference(ofEntry)
			}
			if err := m.pass(ctx, rule(ofRow == 0 && ofEntry == 0), reference); err != nil {
				return err
			}
		}
	}
	return nil
}

// pass groups the open movements by a key, and applies a pairing to each group.
func (m *matcher) pass(ctx context.Context, pair pairing, key func(movement) string) error {
	if m.openRows == 0 {
		return nil
	}
	before := m.open
	defer before.Close()
	m.open = spool.New[movement]()
	m.openRows = 0
	return before.EachGroup(ctx, key, func(group []movement) error {
		if len(group) > 1 {
			var matched int64
			matched, group = pair(group)
			m.summary.Matched += matched
		}
		for _, left := range group {
			if err := m.keepOpen(left); err != nil {
				return err
			}
		}
		return nil
	})
}
