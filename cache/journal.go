package cache

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/hotledger/hotledger/internal/journal"
)

// recordFormat is the format that lua/store.lua writes.
const recordFormat = "1"

// ErrUnreadable marks a record that this release cannot read. It must never be skipped.
var ErrUnreadable = errors.New("the journal holds a record that this release cannot read")

// Records returns up to count records that come after a sequence.
func (p *Partition) Records(ctx context.Context, after int64, count int) ([]*journal.Record, error) {
	reply, err := p.cache.client.Do(ctx, "xrange", p.journalKey(), fmt.Sprintf("%d-0", after+1), "+", "count", count).Slice()
	if redis.HasErrorPrefix(err, "WRONGTYPE") {
		// Something else took the journal's name, which Inspect reports as damage.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	records := make([]*journal.Record, len(reply))
	for i, item := range reply {
		message := list(item)
		sequence, _ := strconv.ParseInt(strings.TrimSuffix(text(message[0]), "-0"), 10, 64)
		if records[i], err = parseRecord(sequence, texts(message[1])); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func parseRecord(sequence int64, fields []string) (*journal.Record, error) {
	if len(fields) < 2 || fields[0] != "format" || fields[1] != recordFormat {
		return nil, fmt.Errorf("%w: record %d is not in format %s", ErrUnreadable, sequence, recordFormat)
	}
	r := &journal.Record{Fields: fields}
	r.Sequence = sequence
	var parts []string
	for i := 2; i+1 < len(fields); i += 2 {
		// A long section comes in parts, one after another under the same name.
		if parts = append(parts, fields[i+1]); i+2 < len(fields) && fields[i+2] == fields[i] {
			continue
		}
		var err error
		switch value := fields[i+1]; fields[i] {
		case "generation":
			r.Generation, err = strconv.ParseInt(value, 10, 64)
		case "token":
			r.Token = value
		case "previous":
			r.Previous = value
		case "at":
			r.At, err = strconv.ParseInt(value, 10, 64)
		case "operations":
			r.Operations, err = strconv.ParseInt(value, 10, 64)
		case "entries":
			r.Lines, err = parseSection(parts, parseLine)
		case "accounts":
			r.Accounts, err = parseSection(parts, parseState)
		case "voids":
			r.Voids, err = parseSection(parts, parseLine)
		case "claims":
			r.Claims, err = parseSection(parts, parseClaim)
		case "events":
			r.Events, err = parseSection(parts, parseEvent)
		default:
			err = fmt.Errorf("it has a section %q", fields[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%w: record %d: %w", ErrUnreadable, sequence, err)
		}
		parts = parts[:0]
	}
	return r, nil
}
