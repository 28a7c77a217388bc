package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hotledger/hotledger/internal/declared"
)

// maxKeysFile is far above any real file; it stops a wrong path from filling memory.
const maxKeysFile = 1 << 20

// Keys are the API keys that a server accepts.
type Keys struct{ keys []apiKey }

// apiKey holds a digest, so that comparing takes the same time for secrets of any length.
type apiKey struct {
	digest [sha256.Size]byte
	role   role
	line   int
}

// ReadKeys reads a file with a line "NAME ROLE SECRET" for each key. Blank
// lines are skipped, and # starts a comment before or after a key. Errors quote
// nothing from the file, since any word in it might be a secret.
func ReadKeys(path string) (*Keys, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("API keys: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxKeysFile+1))
	if err != nil {
		return nil, fmt.Errorf("API keys: %w", err)
	}
	keys, err := parseKeys(string(text))
	if err != nil {
		return nil, fmt.Errorf("API keys in %s: %w", path, err)
	}
	return keys, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseKeys(text string) (*Keys, error) {
	if len(text) > maxKeysFile {
		return nil, fmt.Errorf("the file is over %d bytes", maxKeysFile)
	}
	k := new(Keys)
	for i, line := range strings.Split(lineEnds.Replace(text), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if err := k.add(words, i+1); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(k.keys) == 0 {
		return nil, errors.New("the file has no key; each is a line NAME ROLE SECRET")
	}
	return k, nil
}

func (k *Keys) add(words []string, line int) error {
	if len(words) > 3 && strings.HasPrefix(words[3], "#") {
		words = words[:3]
	}
	if len(words) != 3 {
		return fmt.Errorf("a key is three words, NAME ROLE SECRET, and this line has %d", len(words))
	}
	granted := role(slices.Index(declared.RoleNames[:], strings.ToLower(words[1])))
	if granted < read {
		return errors.New("the second word must be a role: read, spend or admin")
	}
	secret := words[2]
	switch {
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the secret must be printable ASCII, as it is sent in a header")
	case strings.ContainsAny(secret[:1], `#"'`):
		return errors.New("the secret must not start with # or a quote")
	}
	key := apiKey{digest: sha256.Sum256([]byte(secret)), role: granted, line: line}
	for _, earlier := range k.keys {
		if earlier.digest == key.digest {
			return fmt.Errorf("the secret is the same as on line %d", earlier.line)
		}
	}
	k.keys = append(k.keys, key)
	return nil
}

// roleOf gives anyone for an unknown secret. It looks at every key, whichever matches.
func (k *Keys) roleOf(secret string) role {
	digest := sha256.Sum256([]byte(secret))
	found := int(anyone)
	for i := range k.keys {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest[:], k.keys[i].digest[:]), int(k.keys[i].role), found)
	}
	return role(found)
}
