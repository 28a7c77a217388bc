package match

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func rowOf(amount int64) movement {
	return movement{Difference: Difference{Line: 2, StatementAmount: amount}}
}

func entryOf(amount int64) movement {
	return movement{Difference: Difference{Version: 2, LedgerAmount: amount}}
}

func TestTheMovementsOfOneKey(t *testing.T) {
	outside := func(amount int64) movement { return movement{Difference: entryOf(amount).Difference, Outside: true} }
	for _, c := range []struct {
		movements []movement
		matched   int64
		want      []Kind
	}{
		{[]movement{rowOf(5), entryOf(5)}, 1, nil},
		{[]movement{rowOf(5), outside(5)}, 1, nil},
		{[]movement{rowOf(5), rowOf(7), entryOf(7), entryOf(5)}, 2, nil},
		{[]movement{rowOf(5), entryOf(5), outside(5)}, 1, nil},
		{[]movement{rowOf(5), entryOf(-5)}, 0, []Kind{AmountDiffers}},
		{[]movement{rowOf(5), outside(6)}, 0, []Kind{AmountDiffers}},
		{[]movement{rowOf(6), rowOf(5), entryOf(5)}, 1, []Kind{Duplicate}},
		{[]movement{rowOf(5), rowOf(5)}, 0, []Kind{MissingInLedger, Duplicate}},
		{[]movement{rowOf(5), entryOf(5), entryOf(5)}, 1, []Kind{MissingInStatement}},
	} {
		matched, rest := pairEqual(c.movements)
		_, rest = pairUnequal(true)(rest)
		var kinds []Kind
		for _, m := range rest {
			if !m.Outside {
				kinds = append(kinds, m.verdict().Kind)
			}
		}
		if matched != c.matched || !slices.Equal(kinds, c.want) {
			t.Errorf("%+v: got %d and %v", c.movements, matched, kinds)
		}
	}
}

func TestOnlyEachOthersOneCandidateIsPairedByAmount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		within := rapid.Int64Range(0, 4).Draw(t, "within")
		days := rapid.SliceOfN(rapid.Int64Range(1, 28), 0, 8).Draw(t, "days")
		group := make([]movement, len(days))
		for i, day := range days {
			group[i] = rapid.SampledFrom([]movement{rowOf(5), entryOf(5)}).Draw(t, "side")
			group[i].Date, group[i].Key = fmt.Sprintf("2026-03-%02d", day), fmt.Sprint(i)
		}
		near := func(i int) (others []int) {
			for j := range group {
				if group[i].isRow() != group[j].isRow() && max(days[i]-days[j], days[j]-days[i]) <= within {
					others = append(others, j)
				}
			}
			return others
		}
		var want, got []string
		for i, m := range group {
			if others := near(i); len(others) != 1 || len(near(others[0])) != 1 {
				want = append(want, fmt.Sprint(m.Key, len(others) > 0, len(others)))
			}
		}
		matched, rest := pairNear(within)(group)
		for _, m := range rest {
			got = append(got, fmt.Sprint(m.Key, m.Kind == Ambiguous, m.Candidates))
		}
		if !slices.Equal(got, want) || int(2*matched)+len(rest) != len(group) {
			t.Errorf("got %d pairs and %q, want %q", matched, got, want)
		}
	})
}
