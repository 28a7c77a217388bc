package match

import (
	"context"
	"strconv"

	"github.com/hotledger/hotledger/internal/tools/spool"
)

// pair takes out of the open movements all that agree, and gives verdicts to those that nearly do.
func (m *matcher) pair(ctx context.Context) error {
	equal := func(bool) pairing { return pairEqual }
	if err := m.addEntriesInside(ctx); err != nil {
		return err
	}
	if err := m.pairByReference(ctx, equal); err != nil {
		return err
	}

	// The rows that are left may have entries outside the range. A look-up by key would not find
	// them all, because an incoming transfer's key belongs to its sender.
	if m.openRows > 0 && (!m.From.IsZero() || !m.To.IsZero()) {
		if err := m.addEntriesOutside(ctx); err != nil {
			return err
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
