package cache

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
)

var readScript = newScript("read")

// Rows is what Redis holds of the accounts and keys that were wanted, in their order.
type Rows struct {
	Relation Relation
	// Accounts has nil for each that Redis lacks, and Keys an empty pointer.
	Accounts []*journal.State
	Keys     []journal.Pointer
}

// Read returns rows, if the cursor is on Redis's chain. offline says that no rows
// were read from SQL with the cursor, so that it cannot be Stale.
func (p *Partition) Read(
	ctx context.Context,
	cursor *journal.Cursor,
	wanted journal.Wanted,
	offline bool,
) (Rows, error) {
	digests := make([]string, len(wanted.Keys))
	for i, id := range wanted.Keys {
		digests[i] = id.Digest()
	}
	asked := map[string]any{"accounts": wanted.Accounts, "keys": digests}
	if !offline {
		asked["as_of"] = cursor.Sequence
	}
	askedText, err := json.Marshal(asked)
	if err != nil {
		return Rows{}, err
	}
	relation, reply, err := p.run(ctx, readScript, cursor, askedText)
	rows := Rows{Relation: relation}
	if relation != OK {
		return rows, err
	}

	rows.Accounts = make([]*journal.State, len(wanted.Accounts))
	settings := texts(reply[1])
	for i, row := range texts(reply[0]) {
		if row == "" {
			continue
		}
		rows.Accounts[i] = &journal.State{Settings: settings[i]}
		if err := rows.Accounts[i].Unpack(wanted.Accounts[i], row); err != nil {
			return Rows{}, err
		}
	}
	for _, pointer := range texts(reply[2]) {
		rows.Keys = append(rows.Keys, journal.Pointer(pointer))
	}
	return rows, nil
}
