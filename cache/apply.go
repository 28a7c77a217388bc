package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

var applyScript = newScript("apply")

// Applied is the reply of the script apply.
type Applied struct {
	Relation Relation
	// Needs comes with Need, and Clock, which is Redis's, with Skewed.
	Needs Needs
	Clock time.Time

	// The rest comes with OK. Verdicts are those of the first commands, as many as one call's work allowed.
	// In an atomic batch that is refused, only the command at fault has a verdict.
	Verdicts []journal.Verdict
	// Head is the partition's position after the call, and Record is nil if no command applied.
	Head   journal.Position
	Record *journal.Record
}

// Apply decides commands in their order. Unless the error is ErrInDoubt, a failure changed nothing.
func (p *Partition) Apply(ctx context.Context, call *Call, commands []*journal.Command) (Applied, error) {
	var isUnproven func(journal.KeyID) bool
	if call.Offline {
		isUnproven = func(id journal.KeyID) bool { return call.Unused == nil || !call.Unused.Covers(id) }
	}
	sent, err := journal.EncodeCommands(commands, isUnproven)
	if err != nil {
		return Applied{}, err
	}
	callText, err := p.encodeCall(call, &sent)
	if err != nil {
		return Applied{}, err
	}

	cursor := &call.Found.Cursor
	relation, reply, err := p.run(ctx, applyScript, cursor,
		callText, sent.Keys, sent.Plan, sent.Ops, sent.Details, sent.LegAmounts)
	switch relation {
	case Need:
		return Applied{Relation: Need, Needs: decodeNeeds(reply, commands)}, nil
	case Skewed:
		return Applied{Relation: Skewed, Clock: time.UnixMilli(number(reply[0]))}, nil
	case OK:
		applied, err := decodeApplied(call, commands, &sent, reply)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrInDoubt, err)
		}
		return applied, err
	default:
		return Applied{Relation: relation}, err
	}
}

// The script leaves out of its reply the two values of the record that it was given. These are their places.
const placeOfKeys, placeOfDetails = 5, 7

func decodeApplied(call *Call, commands []*journal.Command, sent *journal.CommandTexts, reply []any) (Applied, error) {
	applied := Applied{Relation: OK, Verdicts: make([]journal.Verdict, number(reply[2]))}
	applied.Head = journal.Position{
		Generation: call.Found.Cursor.Generation,
		Sequence:   number(reply[0]),
		Token:      text(reply[1]),
	}
	var entries []journal.Entry
	if fields := texts(reply[4]); len(fields) > 0 {
		fields[placeOfKeys] = string(sent.Keys)
		fields[placeOfDetails] = string(sent.Details)
		applied.Record = journal.ParseRecord(applied.Head.Sequence, fields)
		if applied.Record.Fault != nil {
			return applied, applied.Record.Fault
		}
		entries = applied.Record.Entries
	}

	uses := keyUses{call: call, record: applied.Record}
	for said := list(reply[3]); len(said) > refusalSize; said = said[1+refusalSize:] {
		i := number(said[0]) - 1
		// A key that is known may also be where an atomic batch falls. Its own fault comes first.
		if applied.Verdicts[i].Problem == nil {
			applied.Verdicts[i] = uses.verdict(commands[i], decodeRefusal(said[1:]))
		}
	}
	return applied, assignEntries(commands, applied.Verdicts, entries)
}

// keyUses finds the entry of a key that the script has found to be used.
type keyUses struct {
	call   *Call
	record *journal.Record
	// inRecord is made from the record when it is first needed.
	inRecord map[journal.KeyID]*journal.Entry
}

func (u *keyUses) find(id journal.KeyID) *journal.Entry {
	if entry := u.call.Found.Keys[id]; entry != nil {
		return entry
	}
	if u.inRecord == nil && u.record != nil {
		u.inRecord = u.record.Uses()
	}
	if entry := u.inRecord[id]; entry != nil {
		return entry
	}
	return u.call.Journaled[id].Entry
}

// verdict is that of a command that wrote nothing.
func (u *keyUses) verdict(command *journal.Command, said refusal) journal.Verdict {
	switch said.code {
	case known:
		if entry := u.find(command.ID()); entry != nil {
			return Repeat(command, entry)
		}
		// The key was used earlier in the same atomic batch, which has then fallen.
		return journal.Verdict{}
	case ledger.AlreadyApplied:
		return journal.Verdict{Problem: said.problem(command), Entry: u.find(command.RefID())}
	default:
		return journal.Verdict{Problem: said.problem(command)}
	}
}

// assignEntries gives each command that applied its entry. Each that has a key wrote exactly one named entry.
func assignEntries(commands []*journal.Command, verdicts []journal.Verdict, entries []journal.Entry) error {
	for first, end := 0, 0; first < len(verdicts); first = end {
		end = first + max(1, commands[first].Unit)
		if !hasApplied(verdicts[first:end]) || !commands[first].HasKey() {
			continue
		}
		for i := first; i < end; i++ {
			for len(entries) > 0 && !entries[0].Named() {
				entries = entries[1:]
			}
			if len(entries) == 0 || entries[0].ID() != commands[i].ID() {
				return fmt.Errorf("the record has no entry for key %q", commands[i].Key)
			}
			verdicts[i].Entry = &entries[0]
			entries = entries[1:]
		}
	}
	return nil
}

// hasApplied reports whether a unit wrote its entries. If it was refused, only its first refusal is kept.
func hasApplied(unit []journal.Verdict) bool {
	for i, verdict := range unit {
		if verdict.Problem != nil {
			clear(unit)
			unit[i] = verdict
			return false
		}
	}
	return !unit[0].Replayed
}
