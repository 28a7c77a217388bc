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
	Standing Standing
	Accounts []*journal.State
	Keys     []*journal.Line
}

// Read returns rows, if the cursor is on Redis's chain. blind says that no rows
// were read from SQL with the cursor, so that it cannot be Stale.
func (p *Partition) Read(ctx context.Context, cursor *journal.Cursor, wanted journal.Wanted, blind bool) (Rows, error) {
	fields := make([]string, len(wanted.Keys))
	for i, id := range wanted.Keys {
		fields[i] = keyField(id)
	}
	call, err := json.Marshal(map[string]any{"blind": blind, "accounts": wanted.Accounts, "keys": fields})
	if err != nil {
		return Rows{}, err
	}
	standing, reply, err := p.run(ctx, readScript, cursor, call)
	rows := Rows{Standing: standing}
	if standing != OK {
		return rows, err
	}
	if rows.Accounts, err = parseFound(wanted.Accounts, texts(reply[0]), parseState); err != nil {
		return Rows{}, err
	}
	rows.Keys, err = parseFound(fields, texts(reply[1]), parseLine)
	return rows, err
}

func parseFound[T any](fields, rows []string, parse func(item *T, field, row string) error) ([]*T, error) {
	items := make([]*T, len(fields))
	for i, row := range rows {
		if row == "" {
			continue
		}
		items[i] = new(T)
		if err := parse(items[i], fields[i], row); err != nil {
			return nil, err
		}
	}
	return items, nil
}
