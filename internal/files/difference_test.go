package files

import (
	"fmt"
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	line := func(amount int64) movement { return movement{Line: 2, Amount: amount} }
	entry := func(amount int64) movement { return movement{Version: 2, Amount: amount} }
	outside := func(amount int64) movement { return movement{Version: 9, Amount: amount, Outside: true} }
	for _, c := range []struct {
		movements []movement
		matched   int64
		want      []Kind
	}{
		{[]movement{line(5), entry(5)}, 1, nil},
		{[]movement{line(5), outside(5)}, 1, nil},
		{[]movement{outside(5)}, 0, nil},
		{[]movement{line(5), line(7), entry(7), entry(5)}, 2, nil},
		{[]movement{line(5), entry(5), outside(5)}, 1, nil},
		{[]movement{line(5), entry(-5)}, 0, []Kind{AmountDiffers}},
		{[]movement{line(5), outside(6)}, 0, []Kind{AmountDiffers}},
		{[]movement{line(6), line(5), entry(5)}, 1, []Kind{Duplicate}},
		{[]movement{line(5), line(5)}, 0, []Kind{MissingInLedger, Duplicate}},
		{[]movement{line(5), entry(5), entry(5)}, 1, []Kind{MissingInStatement}},
	} {
		matched, differences := compare(c.movements)
		var kinds []Kind
		for _, d := range differences {
			kinds = append(kinds, d.Kind)
		}
		if matched != c.matched || !slices.Equal(kinds, c.want) {
			t.Errorf("%+v: got %d and %v", c.movements, matched, kinds)
		}
	}
}

func TestASpillKeepsAKeyTogetherAcrossReadings(t *testing.T) {
	s, err := newSpill(5 * bucketMovements)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	const keys = 1000
	for round := 1; round <= 2; round++ {
		for i := range keys {
			if err := s.add(movement{Key: fmt.Sprint(i), Line: round}); err != nil {
				t.Fatal(err)
			}
		}
		var whole int
		err := s.eachKey(func(movements []movement) {
			if len(movements) == round && movements[round-1].Line == round {
				whole++
			}
		})
		if err != nil || whole != keys {
			t.Fatalf("round %d: %d whole keys, %v", round, whole, err)
		}
	}
}
