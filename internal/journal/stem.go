package journal

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A stem is the number under which SQL finds the run that has a key. The keys of
// an account that carry the same time, to 16 ms, share one, and a row then
// stands for all that a run has of them. Any other key has a stem of its own.
// Stems only narrow the search: the run itself says whether it has the key.
//
// Stored keys depend on these numbers, so they never change.

// Stems is what the index knows of one key.
type Stems struct {
	// Own is negative. Those of keys that carry their time are in its order, to a
	// minute, so that the index needs only its newest pages.
	Own int64
	// Shared is zero for a key that carries no time.
	Shared int64
	// Mark tells the key from nearly all others under Shared.
	Mark uint32
}

const (
	tickMilliseconds = 16
	accountBits      = 24
	// maxTick leaves a shared stem positive. It is in the year 2248.
	maxTick = 1<<(63-accountBits) - 1
)

// Stems hashes a key.
func (id KeyID) Stems() Stems {
	account := xxhash.Sum64String(id.Account)
	// The odd factor keeps an account and a key from cancelling out.
	hash := xxhash.Sum64String(id.Key) ^ account*0x9E3779B97F4A7C15
	tick := timeOf(id.Key) / tickMilliseconds
	if tick <= 0 || tick > maxTick {
		return Stems{Own: int64(1<<63 | hash>>2)}
	}
	return Stems{
		Own: int64(3<<62 | uint64(tick)>>12<<35 | hash>>29), Shared: tick<<accountBits | int64(account>>(64-accountBits)),
		Mark: uint32(hash),
	}
}

// Time is the start of the 16 ms that the keys under a shared stem carry.
func (s Stems) Time() int64 { return s.Shared >> accountBits * tickMilliseconds }

// AppendMark adds the key to the marks of a row under its shared stem.
func (s Stems) AppendMark(marks []byte) []byte { return binary.BigEndian.AppendUint32(marks, s.Mark) }

// MarkSize is the bytes of one mark.
const MarkSize = 4

// MarkAt reads the mark that starts some marks.
func MarkAt(marks []byte) uint32 { return binary.BigEndian.Uint32(marks) }

const (
	uuidLength = 36
	ulidLength = 26
)

var hexDigits, ulidDigits = digitsOf("0123456789ABCDEF"), digitsOf("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// digitsOf gives each letter's value plus one, in either case.
func digitsOf(alphabet string) (values [256]byte) {
	lower := strings.ToLower(alphabet)
	for i := range len(alphabet) {
		values[alphabet[i]], values[lower[i]] = byte(i+1), byte(i+1)
	}
	return values
}

// timeOf returns the Unix milliseconds of the UUIDv7 or ULID in which a key ends,
// or zero. Taking another key for one costs only a probe.
func timeOf(key string) int64 {
	if n := len(key) - uuidLength; n >= 0 && key[n+8] == '-' && key[n+13] == '-' && key[n+14] == '7' {
		return readDigits(readDigits(0, key[n:n+8], &hexDigits, 4), key[n+9:n+13], &hexDigits, 4)
	}
	if n := len(key) - ulidLength; n == 0 || n > 0 && (key[n-1] == '_' || key[n-1] == '-' || key[n-1] == ':') {
		return readDigits(0, key[n:n+10], &ulidDigits, 5)
	}
	return 0
}

// readDigits adds digits to a number. It is negative from the first that is none.
func readDigits(n int64, text string, digits *[256]byte, bits int) int64 {
	for i := 0; i < len(text) && n >= 0; i++ {
		n = n<<bits | (int64(digits[text[i]]) - 1)
	}
	return n
}
