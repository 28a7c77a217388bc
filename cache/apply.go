package cache

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/lua"
)

var applyScript = newScript(lua.Apply)

// Group is the input of one call of the apply script.
type Group struct {
	Commands []journal.Command
	// Found is what SQL holds of the commands' keys and claims, and of Accounts.
	Found    journal.Found
	Accounts []string
	// Blind says that there was no look-up: Found has only the last cursor seen.
	Blind bool
	// Zones are given with their windows at ZonesAt.
	Zones      []string
	ZonesAt    time.Time
	Now        time.Time
	MaxBacklog int64
}

// Applied is the reply of the apply script.
type Applied struct {
	Standing Standing

	// With Need: what the script lacks, and its time.
	Accounts, Zones []string
	At              time.Time

	// With OK: one verdict for each command, and the head after the call. Record
	// is nil if no command applied. In an atomic unit that is refused, only the
	// command at fault has a verdict.
	Verdicts []journal.Verdict
	Head     journal.Position
	Record   *journal.Record
}

// Apply decides a group. Unless the error is ErrInDoubt, a failure changed nothing.
func (p *Partition) Apply(ctx context.Context, group *Group) (Applied, error) {
	call, err := encodeCall(group)
	if err != nil {
		return Applied{}, err
	}
	fields, commands, err := encodeCommands(group.Commands)
	if err != nil {
		return Applied{}, err
	}
	standing, reply, err := p.run(ctx, applyScript, &group.Found.Cursor, call, fields, commands)
	switch standing {
	case Need:
		return Applied{Standing: Need, At: time.UnixMilli(number(reply[0])), Accounts: texts(reply[1]), Zones: texts(reply[2])}, nil
	case OK:
		applied, err := decodeApplied(group, reply)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrInDoubt, err)
		}
		return applied, err
	default:
		return Applied{Standing: standing}, err
	}
}

// encodeCall writes the argument that lua/source.lua reads.
func encodeCall(group *Group) ([]byte, error) {
	call := struct {
		Now        int64             `json:"now"`
		Nonce      string            `json:"nonce"`
		Blind      bool              `json:"blind"`
		Committed  int64             `json:"committed"`
		MaxBacklog int64             `json:"max_backlog"`
		Accounts   map[string]string `json:"accounts"`
		Keys       map[string]string `json:"keys"`
		Claims     map[string]string `json:"claims"`
		Zones      map[string]string `json:"zones"`
	}{
		Now: group.Now.UnixMilli(), Nonce: strconv.FormatUint(rand.Uint64(), 36) + strconv.FormatUint(rand.Uint64(), 36),
		Blind: group.Blind, Committed: group.Found.Cursor.Operations, MaxBacklog: group.MaxBacklog,
		Accounts: map[string]string{}, Keys: map[string]string{}, Claims: map[string]string{}, Zones: map[string]string{},
	}
	for _, id := range group.Accounts {
		call.Accounts[id] = ""
	}
	for id, state := range group.Found.Accounts {
		call.Accounts[id] = stateRow(state)
	}
	for id, line := range group.Found.Keys {
		call.Keys[keyField(id)] = lineRow(line)
	}
	for i := range group.Found.Claims {
		claim := &group.Found.Claims[i]
		call.Claims[claimField(claim.ClaimID)] = claimRow(claim)
	}
	for _, name := range group.Zones {
		zone, windows := (&ledger.Settings{Timezone: name}).Location(), "{"
		for _, period := range ledger.CapPeriods {
			start, end := period.Window(group.ZonesAt, zone)
			windows += fmt.Sprintf("%q:[%d,%d],", period, start.UnixMilli(), end.UnixMilli())
		}
		call.Zones[name] = windows[:len(windows)-1] + "}"
	}
	return json.Marshal(&call)
}

// encodeCommands writes the two arrays that lua/apply.lua reads. Types and
// account ids need no escaping.
func encodeCommands(commands []journal.Command) (fields, out []byte, err error) {
	fields, out = append(make([]byte, 0, 80*len(commands)), '['), append(make([]byte, 0, 64*len(commands)), '[')
	var field []byte
	for i := range commands {
		c := &commands[i]
		field = append(append(append(field[:0], c.Account...), '\t'), c.Key...)
		if fields, err = jsontext.AppendQuote(fields, field); err != nil {
			return nil, nil, err
		}
		fields = append(fields, ',')
		out = append(append(append(out, '"'), c.Type...), `","`...)
		out = append(append(out, c.Account...), `","`...)
		out = append(strconv.AppendUint(out, c.Fingerprint, fingerprintBase), `",`...)
		out = strconv.AppendInt(out, c.Amount, 10)
		if c.Args == nil {
			out = append(out, ",false,"...)
			continue
		}
		args, err := json.Marshal(c.Args)
		if err != nil {
			return nil, nil, err
		}
		out = append(append(append(out, ','), args...), ',')
	}
	fields[len(fields)-1], out[len(out)-1] = ']', ']'
	return fields, out, nil
}

func decodeApplied(group *Group, reply []any) (applied Applied, err error) {
	applied = Applied{
		Standing: OK, Verdicts: make([]journal.Verdict, len(group.Commands)),
		Head: journal.Position{Generation: group.Found.Cursor.Generation, Sequence: number(reply[0]), Token: text(reply[1])},
	}
	for said := list(reply[2]); len(said) > 1; said = said[2:] {
		i := number(said[0])
		if applied.Verdicts[i], err = parseVerdict(&group.Commands[i], text(said[1])); err != nil {
			return applied, err
		}
	}
	fields := texts(reply[3])
	if len(fields) == 0 {
		return applied, nil
	}
	if applied.Record, err = parseRecord(applied.Head.Sequence, fields); err != nil {
		return applied, err
	}
	return applied, assignLines(group.Commands, applied.Verdicts, applied.Record.Lines)
}

// assignLines gives each command that applied its entry. Each wrote exactly one
// named entry, in order.
func assignLines(commands []journal.Command, verdicts []journal.Verdict, lines []journal.Line) error {
	for first, end := 0, 0; first < len(commands); first = end {
		end = first + 1
		if args := commands[first].Args; args != nil && args.Span > 0 {
			end = first + args.Span
		}
		applied := true
		for _, verdict := range verdicts[first:end] {
			applied = applied && verdict.Problem == nil && !verdict.Replayed
		}
		for i := first; applied && i < end; i++ {
			for len(lines) > 0 && !lines[0].Named {
				lines = lines[1:]
			}
			if len(lines) == 0 || lines[0].Key != commands[i].Key || lines[0].Account != commands[i].Account {
				return fmt.Errorf("the record has no entry for key %q", commands[i].Key)
			}
			verdicts[i].Line, lines = &lines[0], lines[1:]
		}
	}
	return nil
}
