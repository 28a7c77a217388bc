package journal

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"

	"github.com/tinylib/msgp/msgp"
)

// keyDigest is the start of the SHA-256 of a key's field. Nobody can find two keys that have the same.
type keyDigest [16]byte

// digestLength is that of a digest's text.
const digestLength = 22

// Digest is the name under which Redis and the scripts know a key. Redis handles a short name much
// faster than a long one.
func (id KeyID) Digest() string {
	d := id.digest()
	return base64.RawURLEncoding.EncodeToString(d[:])
}

func (id KeyID) digest() keyDigest {
	sum := sha256.Sum256(id.appendField(make([]byte, 0, 128)))
	return keyDigest(sum[:])
}

func (id KeyID) appendField(b []byte) []byte {
	return append(append(append(b, id.Account...), '\t'), id.Key...)
}

// pack appends the digest's text in MessagePack.
func (d *keyDigest) pack(b []byte) []byte {
	var text [digestLength]byte
	base64.RawURLEncoding.Encode(text[:], d[:])
	return msgp.AppendStringFromBytes(b, text[:])
}

// namedKeys are the keys that the commands of one call name: their own, and those that they refer to.
type namedKeys struct {
	// own and refs have a digest for each command. refs is nil if no command has a ref.
	own, refs []keyDigest
	// mentions counts them by their first bytes. To take two keys for one only keeps a receipt in vain.
	mentions map[uint64]int
}

func nameKeys(commands []*Command) *namedKeys {
	keys := &namedKeys{own: make([]keyDigest, len(commands)), mentions: make(map[uint64]int, len(commands))}
	for i, c := range commands {
		keys.own[i] = c.ID().digest()
		keys.mentions[keys.own[i].start()]++
		if c.Ref == "" {
			continue
		}
		if keys.refs == nil {
			keys.refs = make([]keyDigest, len(commands))
		}
		keys.refs[i] = c.RefID().digest()
		keys.mentions[keys.refs[i].start()]++
	}
	return keys
}

func (d *keyDigest) start() uint64 { return binary.BigEndian.Uint64(d[:]) }

// isReferredTo reports whether another command has the key of the one in a place, as its own or as its ref.
// Only of such a key does the script keep a receipt during the call.
func (k *namedKeys) isReferredTo(place int) bool { return k.mentions[k.own[place].start()] > 1 }
