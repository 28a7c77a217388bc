package cache

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/lua"
)

var recordsScript = newScript(lua.Records)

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
		records = append(records, journal.ParseRecord(sequence, texts(message[1]), true))
	}
	return records, nil
}
