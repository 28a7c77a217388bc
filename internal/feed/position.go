package feed

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// formatOne stands in place of an epoch for the entries of format 1, which come before every commit.
const formatOne = -1

// position is a place in the feed. Its text is in a page's "next", which callers keep for good.
type position struct {
	// ledger is a hash that tells this ledger from others.
	ledger int64
	// start is where the kept months began when the reader started. It is owed no earlier entry.
	start int64
	epoch int64
	// sequences has the last commit that was finished in each partition.
	sequences []int64
	// at and partition are those of the commit that was read last, in whole or in part.
	at, partition int64
	// stretch and version name the last entry that was read of an unfinished commit.
	// If there is no such commit, version is 0.
	stretch, version int64
	// account, with at and version, names the last row that was read in format 1.
	account string
}

func ledgerHash(database string) int64 { return int64(crc32.ChecksumIEEE([]byte(database))) }

// withinCommit reports whether a commit has been read only in part.
func (p *position) withinCommit() bool { return p.version > 0 }

func (p *position) clone() position {
	clone := *p
	clone.sequences = slices.Clone(p.sequences)
	return clone
}

// positionFormat is the first number of a position's text.
const positionFormat = 1

// numbers lists the single numbers of a position, in the order of its text.
func (p *position) numbers() []*int64 {
	return []*int64{&p.ledger, &p.start, &p.epoch, &p.at, &p.partition, &p.stretch, &p.version}
}

func (p *position) String() string {
	data := binary.AppendVarint(nil, positionFormat)
	for _, number := range p.numbers() {
		data = binary.AppendVarint(data, *number)
	}

	// Partitions commit at like rates, so the differences of their sequences are short.
	data = binary.AppendVarint(data, int64(len(p.sequences)))
	var previous int64
	for _, sequence := range p.sequences {
		data = binary.AppendVarint(data, sequence-previous)
		previous = sequence
	}
	data = append(data, p.account...)

	// The checksum keeps a cursor that was cut or mistyped from naming another place.
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	return base64.RawURLEncoding.EncodeToString(data)
}

var errBadPosition = ledger.Invalid(`after must be "now", or the "next" of an earlier page of the feed`)

func parsePosition(text string) (position, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(data) < crc32.Size {
		return position{}, errBadPosition
	}
	data = data[:len(data)-crc32.Size]
	nextNumber := func() int64 {
		n, size := binary.Varint(data)
		data = data[max(0, size):]
		return n
	}
	if nextNumber() != positionFormat {
		return position{}, errBadPosition
	}

	var p position
	for _, number := range p.numbers() {
		*number = nextNumber()
	}
	var sequence int64
	for range min(nextNumber(), ledger.MaxPartitions) {
		sequence += nextNumber()
		p.sequences = append(p.sequences, sequence)
	}
	p.account = string(data)

	// Writing it again checks the checksum, and that nothing was left over.
	if !p.isInRange() || p.String() != text {
		return position{}, errBadPosition
	}
	return p, nil
}

// isInRange reports whether every part of the position is safe to use in a query or as an index.
func (p *position) isInRange() bool {
	switch {
	case min(p.ledger, p.start, p.at, p.partition, p.stretch, p.version) < 0:
		return false
	case len(p.sequences) > 0 && slices.Min(p.sequences) < 0:
		return false
	case max(p.at, p.start) > persist.End.At || !ledger.Storable(p.account):
		return false
	default:
		return p.epoch == formatOne || p.epoch >= 0 && p.partition < int64(len(p.sequences))
	}
}
