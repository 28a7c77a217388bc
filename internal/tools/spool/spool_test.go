package spool

import (
	"fmt"
	"testing"
)

func TestALongListKeepsAKeyTogetherAndInOrder(t *testing.T) {
	type item struct{ Key, Round int }
	p := New[item]()
	defer p.Close()
	const keys = inMemory + 7
	for round := 1; round <= 2; round++ {
		for key := range keys {
			if err := p.Add(item{key, round}); err != nil {
				t.Fatal(err)
			}
		}
		var whole int
		err := p.EachGroup(t.Context(), func(i item) string { return fmt.Sprint(i.Key) }, func(group []item) error {
			if len(group) == round && group[round-1].Round == round {
				whole++
			}
			return nil
		})
		if err != nil || whole != keys || p.file == nil {
			t.Fatalf("round %d: %d whole keys, %v", round, whole, err)
		}
	}
}
