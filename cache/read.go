package cache

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/lua"
)

var readScript = newScript(lua.Read)

// Rows is what Redis holds of the accounts and keys that were wanted, in their
// order, with nil for each that it lacks.
type Rows struct {
	Relation Relation
	Accounts []*journal.State
	Keys     []*journal.Entry
}

// Read returns rows, if the cursor is on Redis's chain. offline says that no rows
// were read from SQL with the cursor, so that it cannot be Stale.
func (p *Partition) Read(ctx context.Context, cursor *journal.Cursor, wanted journal.Wanted, offline bool) (Rows, error) {
	fields := make([]string, len(wanted.Keys))
	for i, id := range wanted.Keys {
		fields[i] = id.Field()
	}
	call, err := json.Marshal(map[string]any{"offline": offline, "accounts": wanted.Accounts, "keys": fields})
	if err != nil {
		return Rows{}, err
	}
	relation, reply, err := p.run(ctx, readScript, cursor, call)
	rows := Rows{Relation: relation}
	if relation != OK {
		return rows, err
	}
	rows.Accounts, rows.Keys = make([]*journal.State, len(wanted.Accounts)), make([]*journal.Entry, len(wanted.Keys))
	for i, row := range texts(reply[0]) {
		if row != "" && err == nil {
			rows.Accounts[i] = &journal.State{}
			err = rows.Accounts[i].Parse(wanted.Accounts[i], row)
		}
	}
	pointers := pointersOf(reply[2])
	for i, row := range texts(reply[1]) {
		if row != "" && err == nil {
			rows.Keys[i], err = pointers.Entry(wanted.Keys[i], row)
		}
	}
	if err != nil {
		return Rows{}, err
	}
	return rows, nil
}

// pointersOf reads a list of names, each followed by its text.
func pointersOf(reply any) *journal.Pointers {
	pointers := &journal.Pointers{}
	for named := list(reply); len(named) > 1; named = named[2:] {
		if pointers.Texts == nil {
			pointers.Texts = map[string]string{}
		}
		pointers.Texts[text(named[0])] = text(named[1])
	}
	return pointers
}
