package journal

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A bucket is the number under which SQL finds the run that has a key. It is the column "stem" of the
// table keys. The keys of an account that carry the same time, to 16 ms, share a bucket, and one row then
// stands for all that a run has of them. Any other key has a bucket of its own. Buckets only narrow the
// search: the run itself says whether it has the key.
//
// Stored keys depend on these numbers, so they never change.

// Buckets is what the index knows of one key.
type Buckets struct {
	// Own is negative. Those of keys that carry their time are in its order, to a
	// minute, so that the index needs only its newest pages.
	Own int64
	// Shared is zero for a key that carries no time.
	Shared int64
	// ShortHash tells the key from nearly all others in the shared bucket.
	ShortHash uint32
}

const (
	// A tick is the span of time whose keys share a bucket.
	tickMilliseconds = 16

	// A shared bucket has the tick in its high bits, and so many bits of a hash of the account.
	accountBits = 24
	// maxTick leaves a shared bucket positive. It is in the year 2248.
	maxTick = 1<<(63-accountBits) - 1

	// A timed key's own bucket starts with two ones. Then comes its tick without the last coarseBits,
	// and then hashBits of a hash. Any other key's own bucket starts with a one and a zero.
	coarseBits = 12
	hashBits   = 35
)

// tickOf returns the tick that a key carries, or 0 if it carries none.
func tickOf(key string) int64 {
	tick := KeyTime(key) / tickMilliseconds
	if tick < 0 || tick > maxTick {
		return 0
	}
	return tick
}

// Buckets hashes a key.
func (id KeyID) Buckets() Buckets {
	account := xxhash.Sum64String(id.Account)
	// The odd factor keeps an account and a key from cancelling out.
	hash := xxhash.Sum64String(id.Key) ^ account*0x9E3779B97F4A7C15
	tick := tickOf(id.Key)
	if tick == 0 {
		return Buckets{Own: int64(1<<63 | hash>>2)}
	}
	return Buckets{
		Own:       int64(3<<62 | uint64(tick)>>coarseBits<<hashBits | hash>>(64-hashBits)),
		Shared:    tick<<accountBits | int64(account>>(64-accountBits)),
		ShortHash: uint32(hash),
	}
}

// Time is the start of the 16 ms that the keys in a shared bucket carry.
func (b Buckets) Time() int64 { return b.Shared >> accountBits * tickMilliseconds }

// ShortHashSize is the bytes of one short hash.
const ShortHashSize = 4

// AppendShortHash adds the key to the short hashes of a row in its shared bucket.
func (b Buckets) AppendShortHash(hashes []byte) []byte {
	return binary.BigEndian.AppendUint32(hashes, b.ShortHash)
}

// FirstShortHash reads the first of some short hashes.
func FirstShortHash(hashes []byte) uint32 { return binary.BigEndian.Uint32(hashes) }

// BucketRange is the buckets of one kind that hold keys which carry a time. They are in the order of that time.
type BucketRange struct {
	// First and Last are the least and the greatest that there can be.
	First, Last int64
	// timeShift is the bits below those of the time, and unit the milliseconds that one step of the time stands for.
	timeShift int
	unit      int64
}

// TimedBuckets has the range of the shared buckets, and that of the buckets which timed keys have to themselves.
var TimedBuckets = [...]BucketRange{
	{First: 0, Last: 1<<63 - 1, timeShift: accountBits, unit: tickMilliseconds},
	{First: -1 << 62, Last: -1, timeShift: hashBits, unit: tickMilliseconds << coarseBits},
}

// After is the least bucket whose keys are all later than a time.
func (r BucketRange) After(time int64) int64 { return r.First + (time/r.unit+1)<<r.timeShift }

// Times returns the times that the keys in a bucket may carry: from the first to just before the second.
func (r BucketRange) Times(bucket int64) (from, to int64) {
	from = (bucket - r.First) >> r.timeShift * r.unit
	return from, from + r.unit
}

const (
	uuidLength = 36
	ulidLength = 26
)

var (
	hexDigits  = digitsOf("0123456789ABCDEF")
	ulidDigits = digitsOf("0123456789ABCDEFGHJKMNPQRSTVWXYZ")
)

// digitsOf gives each letter's value plus one, in either case.
func digitsOf(alphabet string) (values [256]byte) {
	lower := strings.ToLower(alphabet)
	for i := range len(alphabet) {
		values[alphabet[i]] = byte(i + 1)
		values[lower[i]] = byte(i + 1)
	}
	return values
}

// KeyTime returns the Unix milliseconds of the UUIDv7 or ULID in which a key ends. It is not positive
// if there is none. To take some other key for one of those does no harm.
func KeyTime(key string) int64 {
	if start := len(key) - uuidLength; start >= 0 && key[start+8] == '-' && key[start+13:start+15] == "-7" {
		high := readDigits(0, key[start:start+8], &hexDigits, 4)
		return readDigits(high, key[start+9:start+13], &hexDigits, 4)
	}
	start := len(key) - ulidLength
	if start == 0 || start > 0 && strings.IndexByte("_-:", key[start-1]) >= 0 {
		return readDigits(0, key[start:start+10], &ulidDigits, 5)
	}
	return 0
}

// readDigits adds digits of so many bits each to a number. The result is negative if one of them is no digit.
func readDigits(n int64, text string, digits *[256]byte, bits int) int64 {
	for i := 0; i < len(text) && n >= 0; i++ {
		n = n<<bits | (int64(digits[text[i]]) - 1)
	}
	return n
}
