package cache

import (
	"fmt"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func TestOnlyDebitsThatNothingComesBetweenAreMerged(t *testing.T) {
	debit := func(account, key string) ledger.Operation {
		return ledger.Operation{Type: ledger.Debit, Account: account, Key: key, Amount: 1}
	}
	a1, a2, a3 := debit("a", "1"), debit("a", "2"), debit("a", "3")
	for name, c := range map[string]struct {
		ops  []ledger.Operation
		edit func(*Group)
		want string
	}{
		"two roots":        {ops: []ledger.Operation{a1, debit("b", "1"), debit("a~x", "1"), debit("b", "2")}, want: "[[0 2] [1 3]]"},
		"a credit between": {ops: []ledger.Operation{a1, {Type: ledger.Credit, Account: "a", Key: "c", Amount: 1}, a2, a3}, want: "[[0] [1] [2 3]]"},
		"a transfer in":    {ops: []ledger.Operation{a1, {Type: ledger.Transfer, Account: "b", To: "a", Key: "t", Amount: 1}, a2}, want: "[[0] [1] [2]]"},
		"a repeated key":   {ops: []ledger.Operation{a1, a2, a3, a3}, want: "[[0 1] [2] [3]]"},
		"a later refund":   {ops: []ledger.Operation{a1, a2, {Type: ledger.Refund, Account: "a", Key: "r", Ref: "2"}}, want: "[[0] [1] [2]]"},
		"an atomic batch":  {[]ledger.Operation{a1, a2, a3}, func(g *Group) { g.Commands[0].Unit = 2 }, "[[0] [1] [2]]"},
		"a key in SQL": {[]ledger.Operation{a1, a2, a3}, func(g *Group) {
			g.Found.Keys = map[journal.KeyID]*journal.Entry{g.Commands[0].ID(): {}}
		}, "[[0] [1 2]]"},
	} {
		var group Group
		for i := range c.ops {
			group.Commands = append(group.Commands, new(journal.NewCommand(&c.ops[i], "")))
		}
		if c.edit != nil {
			c.edit(&group)
		}
		var places [][]int
		for _, s := range plan(&group) {
			places = append(places, s.places)
		}
		if got := fmt.Sprint(places); got != c.want {
			t.Errorf("%s: the steps are %s, want %s", name, got, c.want)
		}
	}
}

func TestAGroupOverManyRootsMergesOnlyLongStretches(t *testing.T) {
	var group Group
	add := func(account string, debits int) {
		for i := range debits {
			op := &ledger.Operation{Type: ledger.Debit, Account: account, Key: fmt.Sprint(i), Amount: 1}
			group.Commands = append(group.Commands, new(journal.NewCommand(op, "")))
		}
	}
	add("short", 2)
	add("long", worthMerging)
	for i := range manySteps {
		add(fmt.Sprint(i), 1)
	}
	steps := plan(&group)
	if len(steps) != 3+manySteps || steps[0].merged != nil || steps[1].places[0] != 1 || len(steps[2].merged.Commands) != worthMerging {
		t.Errorf("there are %d steps, which start with %+v", len(steps), steps[:3])
	}
}
