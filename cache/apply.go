package cache

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/lua"
)

var applyScript = newScript(lua.Apply(journal.ColumnNames()))

// MaxSkew is how far an instance's clock may be from Redis's. It bounds how long a
// jump of Redis's clock can make the ledger's time stand still.
const MaxSkew = time.Minute

// Group is the input of one call of the apply script.
type Group struct {
	Commands []*journal.Command
	// Found is what SQL holds of the commands' own keys, and of Wanted.
	Found  journal.Found
	Wanted journal.Wanted
	// Offline says that there was no look-up: Found has only the last cursor seen.
	Offline bool
	// Zones are names of zones and other questions of the calendar, which are answered as of ZonesAt.
	Zones   []string
	ZonesAt time.Time
	// Now is this instance's clock, against which Redis's is checked.
	Now                         time.Time
	MaxBacklog, MaxBacklogBytes int64
}

// Applied is the reply of the apply script.
type Applied struct {
	Relation Relation

	// With Need: what the script lacks, and its time. With Skewed, At is Redis's clock.
	Lacks journal.Wanted
	Zones []string
	At    time.Time

	// With OK: one verdict for each command, and the head after the call. Record
	// is nil if no command applied. In an atomic batch that is refused, only the
	// command at fault has a verdict.
	Verdicts []journal.Verdict
	Head     journal.Position
	Record   *journal.Record
}

// Apply decides a group. Unless the error is ErrInDoubt, a failure changed nothing.
func (p *Partition) Apply(ctx context.Context, group *Group) (Applied, error) {
	call, err := p.encodeCall(group)
	if err != nil {
		return Applied{}, err
	}
	args, order, err := encodeSteps(group.Commands, plan(group))
	if err != nil {
		return Applied{}, err
	}
	relation, reply, err := p.run(ctx, applyScript, &group.Found.Cursor, append([]any{call}, args...)...)
	switch relation {
	case Need:
		return decodeNeed(reply), nil
	case Skewed:
		return Applied{Relation: Skewed, At: time.UnixMilli(number(reply[0]))}, nil
	case OK:
		applied, err := decodeApplied(group, order, reply)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrInDoubt, err)
		}
		return applied, err
	default:
		return Applied{Relation: relation}, err
	}
}

// encodeCall writes the argument that lua/source.lua reads.
func (p *Partition) encodeCall(group *Group) ([]byte, error) {
	found := &group.Found
	call := struct {
		Now             int64             `json:"now"`
		Clock           int64             `json:"clock,omitzero"`
		MaxSkew         int64             `json:"max_skew"`
		Nonce           string            `json:"nonce"`
		Offline         bool              `json:"offline"`
		Committed       int64             `json:"committed"`
		CommittedBytes  int64             `json:"committed_bytes"`
		MaxBacklog      int64             `json:"max_backlog"`
		MaxBacklogBytes int64             `json:"max_backlog_bytes"`
		Accounts        map[string]string `json:"accounts"`
		Keys            map[string]string `json:"keys"`
		Claims          map[string]string `json:"claims"`
		Zones           map[string]string `json:"zones"`
	}{
		Now: group.Now.UnixMilli(), MaxSkew: MaxSkew.Milliseconds(), Offline: group.Offline,
		Nonce:     strconv.FormatUint(rand.Uint64(), 36) + strconv.FormatUint(rand.Uint64(), 36),
		Committed: found.Cursor.Operations, CommittedBytes: found.Cursor.Bytes, MaxBacklog: group.MaxBacklog, MaxBacklogBytes: group.MaxBacklogBytes,
		Accounts: rowsOf(group.Wanted.Accounts, found.Accounts, func(id string) string { return id }),
		Keys:     rowsOf(group.Wanted.Keys, found.Keys, journal.KeyID.Field),
		Claims:   rowsOf(group.Wanted.Claims, found.Claims, journal.ClaimID.Field),
		Zones:    make(map[string]string, len(group.Zones)),
	}
	if p.Clock != nil {
		call.Clock = p.Clock().UnixMilli()
	}
	for _, question := range group.Zones {
		call.Zones[question] = answer(question, group.ZonesAt)
	}
	return json.Marshal(&call)
}

// rowsOf gives the rows that were found by their fields, and "" for the others that were wanted.
func rowsOf[ID comparable, Item interface{ Row() string }](wanted []ID, found map[ID]Item, field func(ID) string) map[string]string {
	if len(wanted)+len(found) == 0 {
		return nil
	}
	rows := make(map[string]string, len(wanted)+len(found))
	for _, id := range wanted {
		rows[field(id)] = ""
	}
	for id, item := range found {
		rows[field(id)] = item.Row()
	}
	return rows
}

func decodeNeed(reply []any) Applied {
	need := Applied{Relation: Need, At: time.UnixMilli(number(reply[0])), Lacks: journal.Wanted{Accounts: texts(reply[1])}, Zones: texts(reply[4])}
	for _, field := range texts(reply[2]) {
		need.Lacks.Keys = append(need.Lacks.Keys, journal.ParseKeyID(field))
	}
	for _, field := range texts(reply[3]) {
		need.Lacks.Claims = append(need.Lacks.Claims, journal.ParseClaimID(field))
	}
	return need
}

func decodeApplied(group *Group, order []int, reply []any) (Applied, error) {
	applied := Applied{
		Relation: OK, Verdicts: make([]journal.Verdict, len(group.Commands)),
		Head: journal.Position{Generation: group.Found.Cursor.Generation, Sequence: number(reply[0]), Token: text(reply[1])},
	}
	pointers := pointersOf(reply[3])
	for said := list(reply[2]); len(said) > 1; said = said[2:] {
		// A key that is known may also be where an atomic batch falls. Its own fault comes first.
		if i := order[number(said[0])]; applied.Verdicts[i].Problem == nil {
			verdict, err := parseVerdict(group.Commands[i], text(said[1]), pointers)
			if err != nil {
				return applied, err
			}
			if entry := verdict.Entry; entry != nil && group.Found.Keys[entry.ID()] != nil {
				// A row does not say that its entry has been retired.
				verdict.Entry = group.Found.Keys[entry.ID()]
			}
			applied.Verdicts[i] = verdict
		}
	}
	var entries []journal.Entry
	if fields := texts(reply[4]); len(fields) > 0 {
		if applied.Record = journal.ParseRecord(applied.Head.Sequence, fields, false); applied.Record.Fault != nil {
			return applied, applied.Record.Fault
		}
		entries = applied.Record.Entries
	}
	return applied, assignEntries(group.Commands, order, applied.Verdicts, entries)
}

// assignEntries gives each command that applied its entry. Each but an upkeep wrote
// exactly one named entry, in the order in which they were decided.
func assignEntries(commands []*journal.Command, order []int, verdicts []journal.Verdict, entries []journal.Entry) error {
	for len(order) > 0 {
		first, count := order[0], max(1, commands[order[0]].Unit)
		order = order[count:]
		if !applied(verdicts[first:first+count]) || commands[first].Type == journal.Upkeep {
			continue
		}
		for i := first; i < first+count; i++ {
			for len(entries) > 0 && !entries[0].Named() {
				entries = entries[1:]
			}
			if len(entries) == 0 || entries[0].ID() != commands[i].ID() {
				return fmt.Errorf("the record has no entry for key %q", commands[i].Key)
			}
			verdicts[i].Entry, entries = &entries[0], entries[1:]
		}
	}
	return nil
}

// applied reports whether a unit wrote its entries. If it was refused, only its first refusal is kept.
func applied(unit []journal.Verdict) bool {
	for i, verdict := range unit {
		if verdict.Problem != nil {
			clear(unit)
			unit[i] = verdict
			return false
		}
	}
	return !unit[0].Replayed
}
