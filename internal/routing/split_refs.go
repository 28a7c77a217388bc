package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A refund or a void must run where its ref is, which is seldom its own key's home.
// So a key may be on any shard, and two things keep it one key of one account. A void
// marks its ref on every shard, the home last. And an operation away from home leaves
// a pointer there, which a debit or credit with the same key then meets.

func refers(op *ledger.Operation) bool { return op.Type == ledger.Refund || op.Type == ledger.Void }

// applied reports whether a shard's entry for a key is the operation itself, and not a mark or a pointer.
// A pointer that has been retired has no type, and is known by its fingerprint.
func applied(e *journal.Entry) bool {
	return e != nil && e.Fingerprint != journal.Voided && e.Fingerprint != journal.Own && e.Type != ledger.Delivery
}

// holderIn returns the shard on which a key has applied, or nothing.
func (s *Split) holderIn(found journal.Found, key string) string {
	for _, shard := range s.Shards {
		if applied(found.Keys[journal.KeyID{Account: shard, Key: key}]) {
			return shard
		}
	}
	return ""
}

// aim sends each refund and void among some commands to its shard, and marks what the voids are about.
func (r *Router) aim(ctx context.Context, splits []*Split, commands []journal.Command, places []int) error {
	var wanted journal.Wanted
	for _, i := range places {
		for _, shard := range splits[i].Shards {
			wanted.Keys = append(wanted.Keys, journal.KeyID{Account: shard, Key: commands[i].Key}, journal.KeyID{Account: shard, Key: commands[i].Ref})
		}
	}
	found, err := r.Engine.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}
	var marks []journal.Command
	var voids []int
	for _, i := range places {
		// runSplit made the operation a copy, which no engine has seen yet.
		s, c := splits[i], &commands[i]
		c.Account = s.Home(c.Ref)
		switch own, referred := s.holderIn(found, c.Key), s.holderIn(found, c.Ref); {
		case own != "":
			// It is a replay there, or a key that is reused.
			c.Account = own
		case referred != "":
			c.Account = referred
		case c.Type == ledger.Void && found.Keys[c.ID()] == nil:
			for _, shard := range s.Shards {
				if shard != c.Account {
					marks = append(marks, journal.OwnCommand(ledger.Operation{Type: ledger.Void, Account: shard, Key: "§void/" + c.Ref, Ref: c.Ref}, nil))
					voids = append(voids, i)
				}
			}
		}
	}
	for n, verdict := range r.submit(ctx, marks, true) {
		if p := verdict.Problem; p != nil && p.Code == ledger.AlreadyApplied {
			commands[voids[n]].Account = marks[n].Account
		} else if p != nil {
			return p
		}
	}
	return nil
}

// point leaves a pointer at the home of each key that has applied elsewhere.
func (r *Router) point(ctx context.Context, splits []*Split, verdicts []journal.Verdict, places []int) {
	var pointers []journal.Command
	for _, i := range places {
		if e := verdicts[i].Entry; verdicts[i].Problem == nil && e.Account != splits[i].Home(e.Key) {
			pointers = append(pointers, journal.OwnCommand(ledger.Operation{Type: journal.Accept, Account: splits[i].Home(e.Key), Key: e.Key},
				acceptArgs{EntryType: ledger.Delivery, ShownKey: "§pointer/" + e.Key, Counterparty: e.Account}))
		}
	}
	// The verdicts stand whether or not this works, and no void depends on it.
	r.submit(ctx, pointers, true)
}

// KeyOf returns a split account's entry for a key, or else the mark of its void, or nil.
func (r *Router) KeyOf(ctx context.Context, s *Split, key string) (entry *journal.Entry, committed bool, err error) {
	home := s.Home(key)
	// The home comes first, for most keys are there. It also comes last, for only its mark completes a void.
	for _, shard := range slices.Concat([]string{home}, s.Shards, []string{home}) {
		if entry, committed, err = r.Engine.Of(shard).Key(ctx, journal.KeyID{Account: shard, Key: key}); err != nil || applied(entry) {
			break
		}
	}
	return entry, committed, err
}
