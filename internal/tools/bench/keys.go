package bench

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"
)

// Keys is a way to make idempotency keys. Both give 36 characters.
type Keys string

const (
	// RandomKeys are version 4 UUIDs, each of which lands on another index page.
	RandomKeys Keys = "random"
	// OrderedKeys are version 7 UUIDs, which start with the time.
	OrderedKeys Keys = "uuidv7"
)

// keyStep is just over the resolution of an ordered key's time. Taking one step
// for each key keeps a batch in order, as a client's would be.
const keyStep = 250 * time.Nanosecond

func (k Keys) append(text []byte, now time.Time) []byte {
	high, low := rand.Uint64()&^0xf000|0x4000, rand.Uint64()>>2|1<<63
	if k == OrderedKeys {
		fraction := uint64(now.Nanosecond()%1e6) << 12 / 1e6
		high = uint64(now.UnixMilli())<<16 | 0x7000 | fraction
	}
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], high)
	binary.BigEndian.PutUint64(id[8:], low)
	text = hex.AppendEncode(text, id[:4])
	for i := 4; i < 10; i += 2 {
		text = hex.AppendEncode(append(text, '-'), id[i:i+2])
	}
	return hex.AppendEncode(append(text, '-'), id[10:])
}
