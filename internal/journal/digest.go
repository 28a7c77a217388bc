package journal

import (
	"crypto/sha256"
	"encoding/base64"
)

// digestSize is the bytes of SHA-256 that a digest keeps, and digestLength those of its text.
const digestSize, digestLength = 16, 22

// Digest is the name under which Redis and the scripts know a key. Redis handles a short
// name much faster than a long one, and nobody can find two keys that have the same.
func (id KeyID) Digest() string { return string(id.appendDigest(make([]byte, 0, digestLength))) }

func (id KeyID) appendDigest(b []byte) []byte {
	sum := sha256.Sum256(id.appendField(make([]byte, 0, 128)))
	return base64.RawURLEncoding.AppendEncode(b, sum[:digestSize])
}

func (id KeyID) appendField(b []byte) []byte {
	return append(append(append(b, id.Account...), '\t'), id.Key...)
}
