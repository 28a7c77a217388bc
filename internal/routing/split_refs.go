package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A refund or a void must run on the shard that has its ref, which is seldom the home of its own
// key. So a key may be on any shard, and two things keep it one key of one account:
//
//   - A void marks its ref as voided on every shard, and on the ref's home last.
//   - An operation that applies away from its key's home leaves a pointer there. A debit or a
//     credit with the same key then finds the key used.

// followsRef reports whether an operation runs on the shard of its ref.
func followsRef(op *ledger.Operation) bool { return op.Type == ledger.Refund || op.Type == ledger.Void }

// isOperation reports whether a shard's entry for a key is the operation itself, and not the mark
// of a void or a pointer. A pointer that has been retired has no type, only its fingerprint.
func isOperation(entry *journal.Entry) bool {
	if entry == nil || entry.Type == ledger.Delivery {
		return false
	}
	return entry.Fingerprint != journal.Voided && entry.Fingerprint != journal.Own
}

// shardWith returns the shard on which a key has applied, or "".
func (s *Split) shardWith(key string, found journal.Found) string {
	for _, shard := range s.Shards {
		if isOperation(found.Keys[journal.KeyID{Account: shard, Key: key}]) {
			return shard
		}
	}
	return ""
}

// followRefs sends each refund and void of a step to the shard on which it must run. A void whose
// ref has not applied first marks that ref on the other shards.
func (r *Router) followRefs(ctx context.Context, step *shardedStep) error {
	var wanted journal.Wanted
	for _, i := range step.followers {
		for _, shard := range step.splits[i].Shards {
			wanted.Keys = append(wanted.Keys,
				journal.KeyID{Account: shard, Key: step.commands[i].Key},
				journal.KeyID{Account: shard, Key: step.commands[i].Ref})
		}
	}
	found, err := r.Engine.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}

	// voids has the caller's void that each mark is for.
	var marks []journal.Command
	var voids []*journal.Command
	for _, i := range step.followers {
		// The operation is a copy that no engine has seen yet, so it can be changed in place.
		split, command := step.splits[i], &step.commands[i]
		command.Account = split.Home(command.Ref)
		withKey := split.shardWith(command.Key, found)
		withRef := split.shardWith(command.Ref, found)
		switch {
		case withKey != "":
			// There it is a replay, or a key that is reused.
			command.Account = withKey
		case withRef != "":
			command.Account = withRef
		case command.Type == ledger.Void && found.Keys[command.ID()] == nil:
			for _, shard := range split.Shards {
				if shard != command.Account {
					marks = append(marks, voidMark(shard, command.Ref))
					voids = append(voids, command)
				}
			}
		}
	}
	for i, verdict := range r.submit(ctx, marks, ledger.AckDatabase) {
		if hasCode(verdict.Problem, ledger.AlreadyApplied) {
			// The ref has applied there since the look-up, and the void must report that.
			voids[i].Account = marks[i].Account
		} else if verdict.Problem != nil {
			return verdict.Problem
		}
	}
	return nil
}

func voidMark(shard, ref string) journal.Command {
	return journal.OwnCommand(ledger.Operation{Type: ledger.Void, Account: shard, Key: "§void/" + ref, Ref: ref}, nil)
}

// leavePointers leaves a pointer at the home of each key that has applied on another shard.
func (r *Router) leavePointers(ctx context.Context, step *shardedStep, verdicts []journal.Verdict) {
	var pointers []journal.Command
	var places []int
	for _, i := range step.followers {
		if verdicts[i].Problem != nil {
			continue
		}
		entry := verdicts[i].Entry
		home := step.splits[i].Home(entry.Key)
		if entry.Account == home {
			continue
		}
		op := ledger.Operation{Type: journal.Accept, Account: home, Key: entry.Key}
		args := &journal.Extra{
			EntryType:    ledger.Delivery,
			ShownKey:     "§pointer/" + entry.Key,
			Counterparty: entry.Account,
		}
		pointers = append(pointers, journal.OwnCommand(op, args))
		places = append(places, i)
	}
	// Without its pointer a key could apply again at its home. So the caller is told to send the
	// operation again, and the replay leaves the pointer.
	for i, verdict := range r.submit(ctx, pointers, ledger.AckDatabase) {
		if verdict.Problem != nil && verdict.Problem.Status >= 500 {
			verdicts[places[i]] = journal.Verdict{Problem: engine.InDoubt("not every shard has answered")}
		}
	}
}

// KeyOf returns a split account's entry for a key, or else the mark of its void, or nil.
func (r *Router) KeyOf(ctx context.Context, s *Split, key string) (entry *journal.Entry, committed bool, err error) {
	// The home comes first, because most keys are there. It also comes last, because a void is
	// complete only once the home has its mark.
	home := []string{s.Home(key)}
	for _, shard := range slices.Concat(home, s.Shards, home) {
		entry, committed, err = r.Engine.Of(shard).Key(ctx, journal.KeyID{Account: shard, Key: key})
		if err != nil || isOperation(entry) {
			break
		}
	}
	return entry, committed, err
}
