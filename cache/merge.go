package cache

import (
	"strconv"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// step is what the script decides in one go: a command, or merged debits.
type step struct {
	// places are those of its commands in the group.
	places []int
	merged *journal.Merged
}

// plan merges the plain debits of each root, up to the next other command on that
// root. Roots do not affect each other, so the verdicts are those of the given order.
func plan(group *Group) (steps []step) {
	commands := group.Commands
	mentions := make(map[journal.KeyID]int, len(commands))
	for _, c := range commands {
		if mentions[c.ID()]++; c.Ref != "" {
			mentions[journal.KeyID{Account: c.Account, Key: c.Ref}]++
		}
	}
	all, open, unitEnd := make([]int, len(commands)), map[string]int{}, 0
	for i, c := range commands {
		all[i], unitEnd = i, max(unitEnd, i+c.Unit)
		root := ledger.Root(c.Account)
		// The script checks the keys of merged debits only against Redis.
		if !c.Mergeable() || i < unitEnd || mentions[c.ID()] > 1 || group.Found.Keys[c.ID()] != nil {
			delete(open, root)
			delete(open, ledger.Root(c.To))
		} else if at, is := open[root]; is && steps[at].add(commands, i) {
			continue
		} else {
			open[root] = len(steps)
		}
		steps = append(steps, step{places: all[i : i+1 : i+1]})
	}
	if len(steps) > manySteps {
		return unmergeShort(steps)
	}
	return steps
}

// Fewer than worthMerging debits cost the script more merged than one by one.
// That counts in a group that is spread over manySteps, where such chance pairs are many.
const worthMerging, manySteps = 6, 64

func unmergeShort(steps []step) []step {
	kept := make([]step, 0, len(steps)*5/4)
	for _, s := range steps {
		if len(s.places) >= worthMerging {
			kept = append(kept, s)
			continue
		}
		for i := range s.places {
			kept = append(kept, step{places: s.places[i : i+1]})
		}
	}
	return kept
}

func (s *step) add(commands []*journal.Command, place int) bool {
	if s.merged == nil {
		s.merged = &journal.Merged{}
		s.merged.Add(commands[s.places[0]])
	}
	added := len(s.places) < maxMerged && s.merged.Add(commands[place])
	if added {
		s.places = append(s.places, place)
	}
	return added
}

// maxMerged keeps the fields of merged debits within what Lua can unpack.
const maxMerged = 2000

// encodeSteps writes the arguments that lua/apply.lua reads from ARGV[6] on. It
// also returns the places of the commands in the order in which they are decided.
func encodeSteps(commands []*journal.Command, steps []step) (args []any, order []int, err error) {
	var alone []*journal.Command
	args, order = make([]any, 2, 4), make([]int, 0, len(commands))
	// Types and account ids need no escaping.
	b := append(make([]byte, 0, 48*len(steps)), '[')
	for _, s := range steps {
		order = append(order, s.places...)
		if s.merged != nil {
			b = append(b, `"merged","",0,[`...)
			for _, sum := range s.merged.Sums {
				b = strconv.AppendInt(append(append(append(b, '"'), sum.Account...), `",`...), sum.Count, 10)
				b = append(strconv.AppendInt(append(b, ','), sum.Amount, 10), ',')
			}
			b = append(b[:len(b)-1], "],"...)
			args = append(args, journal.AppendKeys(nil, s.merged.Commands), s.merged.Text())
			continue
		}
		c := commands[s.places[0]]
		alone = append(alone, c)
		b = append(append(append(append(append(b, '"'), c.Type...), `","`...), c.Account...), `",`...)
		b = append(strconv.AppendInt(b, c.Amount, 10), ',')
		if c.Bare() {
			b = append(b, "false"...)
		} else if b, err = c.AppendArgs(b); err != nil {
			return nil, nil, err
		}
		b = append(b, ',')
	}
	b[len(b)-1] = ']'
	args[0], args[1] = journal.AppendKeys(nil, alone), b
	return args, order, nil
}
