package bench

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"
)

// Keys is a way to make idempotency keys.
type Keys string

const (
	// RandomKeys are version 4 UUIDs, each of which lands on another index page.
	RandomKeys Keys = "random"
	// OrderedKeys are version 7 UUIDs, which start with the time.
	OrderedKeys Keys = "uuidv7"
)

// keyLength is that of a UUID as text.
const keyLength = 36

// keyStep is just over the resolution of an ordered key's time. Taking one step
// for each key keeps a batch in order, as a client's would be.
const keyStep = 250 * time.Nanosecond

// append appends a new key for an operation that is made at the given time.
func (k Keys) append(text []byte, now time.Time) []byte {
	const version4, version7, variant = 0x4000, 0x7000, 1 << 63
	high := rand.Uint64()&^0xf000 | version4
	if k == OrderedKeys {
		// The twelve bits after the version hold the fraction of the millisecond.
		fraction := uint64(now.Nanosecond()%1e6) << 12 / 1e6
		high = uint64(now.UnixMilli())<<16 | version7 | fraction
	}
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], high)
	binary.BigEndian.PutUint64(id[8:], variant|rand.Uint64()>>2)

	text = hex.AppendEncode(text, id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		text = append(text, '-')
		text = hex.AppendEncode(text, group)
	}
	return text
}
