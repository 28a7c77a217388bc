package reads

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// formatOne stands in place of an epoch for the entries of format 1, which come before every commit.
const formatOne = -1

// position is a place in the feed. Its text is a page's "next", which callers keep for good.
type position struct {
	// ledger tells this ledger from others.
	ledger int64
	// floor is where the kept months began when the reader started. It is owed no entry before that.
	floor int64
	epoch int64
	// at is the time of the commit that was read last, in whole or in part, and partition is its partition.
	at, partition int64
	// stretch and version are the last entry that was read of a commit that is not finished. Otherwise version is 0.
	stretch, version int64
	// sequences has the last commit that was finished in each partition.
	sequences []int64
	// account, with at and version, is the last row that was read in format 1.
	account string
}

func ledgerMark(database string) int64 { return int64(crc32.ChecksumIEEE([]byte(database))) }

// positionFormat is the first number of a position's text.
const positionFormat = 1

func (p *position) figures() []*int64 {
	return []*int64{&p.ledger, &p.floor, &p.epoch, &p.at, &p.partition, &p.stretch, &p.version}
}

func (p *position) String() string {
	b := binary.AppendVarint(nil, positionFormat)
	for _, figure := range p.figures() {
		b = binary.AppendVarint(b, *figure)
	}
	b = binary.AppendVarint(b, int64(len(p.sequences)))
	// Partitions commit at like rates, so the differences are short.
	var last int64
	for _, sequence := range p.sequences {
		b, last = binary.AppendVarint(b, sequence-last), sequence
	}
	b = append(b, p.account...)
	// A cursor that was cut or mistyped must not name another place.
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

var badPosition = ledger.Invalid(`after must be "now", or the "next" of an earlier page of the feed`)

func parsePosition(text string) (*position, error) {
	b, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(b) < crc32.Size {
		return nil, badPosition
	}
	b = b[:len(b)-crc32.Size]
	next := func() int64 {
		n, size := binary.Varint(b)
		b = b[max(0, size):]
		return n
	}
	p, sound := &position{}, next() == positionFormat
	for _, figure := range p.figures() {
		*figure = next()
		sound = sound && (*figure >= 0 || figure == &p.epoch)
	}
	var last int64
	for range min(next(), ledger.MaxPartitions) {
		last += next()
		p.sequences, sound = append(p.sequences, last), sound && last >= 0
	}
	p.account = string(b)
	sound = sound && max(p.at, p.floor) <= persist.End.At && ledger.Storable(p.account) &&
		(p.epoch == formatOne || p.epoch >= 0 && p.partition < int64(len(p.sequences)))
	if !sound || p.String() != text {
		return nil, badPosition
	}
	return p, nil
}
