package cache

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
)

var recordsScript = newScript("records")

// Records returns the records that come after a sequence, until they pass so many
// bytes. One that cannot be read is among them, with its Fault.
func (p *Partition) Records(ctx context.Context, after int64, size int) ([]*journal.Record, error) {
	_, reply, err := p.run(ctx, recordsScript, &journal.Cursor{}, fmt.Sprintf("%d-0", after+1), max(1, size))
	if err != nil {
		return nil, err
	}
	var records []*journal.Record
	for _, item := range list(reply[0]) {
		message := list(item)
		number, _, _ := strings.Cut(text(message[0]), "-")
		sequence, _ := strconv.ParseInt(number, 10, 64)
		records = append(records, parseStoredRecord(sequence, texts(message[1])))
	}
	return records, nil
}

func parseStoredRecord(sequence int64, fields []string) *journal.Record {
	if legacy.IsRecord(fields) {
		return legacy.ParseRecord(sequence, fields)
	}
	record := journal.ParseRecord(sequence, fields)
	if err := journal.CheckToken(fields); err != nil && record.Fault == nil {
		return journal.Unreadable(sequence, fields, err)
	}
	return record
}

// Journaled is the entry that a recent key stands for. It is nil if the journal no longer has the
// record that the pointer names, which is then committed, or was lost.
type Journaled struct {
	Pointer journal.Pointer
	Entry   *journal.Entry
}

// Follow reads the entries of recent keys from the records that their pointers name.
func (p *Partition) Follow(
	ctx context.Context, pointers map[journal.KeyID]journal.Pointer,
) (map[journal.KeyID]Journaled, error) {
	byRecord := map[journal.Pointer][]journal.KeyID{}
	for id, pointer := range pointers {
		byRecord[pointer] = append(byRecord[pointer], id)
	}
	found := make(map[journal.KeyID]Journaled, len(pointers))
	for pointer, ids := range byRecord {
		records, err := p.Records(ctx, pointer.Sequence()-1, 1)
		if err != nil {
			return nil, err
		}
		var uses map[journal.KeyID]*journal.Entry
		if len(records) > 0 && records[0].Pointer() == pointer {
			uses = records[0].Uses()
		}
		for _, id := range ids {
			found[id] = Journaled{Pointer: pointer, Entry: uses[id].Detached()}
		}
	}
	return found, nil
}
