package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// maxKeysFile is far above any real file; it stops a wrong path from filling memory.
const maxKeysFile = 1 << 20

// Keys are the API keys of a file.
type Keys struct {
	path      string
	reloading sync.Mutex
	current   atomic.Pointer[keySet]
}

// keySet is by the digest of the secret, so that the time of a look-up tells nothing of it.
type keySet map[[sha256.Size]byte]*key

type key struct {
	Principal
	// words are those of its line but the secret.
	words []string
	line  int
	// signing gives the secret of its tokens.
	signing func() ([]byte, error)
	// inForce ends when a reload removes or changes its line.
	inForce context.Context
	end     context.CancelFunc
}

// ReadKeys reads a file with a line "NAME ROLE SECRET" for each key, which may
// go on with accounts=, allow= and deny=. Blank lines are skipped, and # starts
// a comment before or after a key. Errors quote nothing from the file, since any
// word in it might be a secret.
func ReadKeys(path string) (*Keys, error) {
	k := &Keys{path: path}
	k.current.Store(&keySet{})
	if err := k.Reload(); err != nil {
		return nil, err
	}
	return k, nil
}

// Reload reads the file again. After an error the keys are as they were.
func (k *Keys) Reload() error {
	k.reloading.Lock()
	defer k.reloading.Unlock()
	file, err := os.Open(k.path)
	if err != nil {
		return fmt.Errorf("API keys: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxKeysFile+1))
	if err != nil {
		return fmt.Errorf("API keys: %w", err)
	}
	next, err := parseKeys(string(text))
	if err != nil {
		return fmt.Errorf("API keys in %s: %w", k.path, err)
	}
	for digest, was := range *k.current.Load() {
		if is := next[digest]; is != nil && slices.Equal(is.words, was.words) {
			next[digest] = was
		} else {
			defer was.end() // Its callers must meet the new keys when they come back.
		}
	}
	k.current.Store(&next)
	return nil
}

// Count is the number of keys in force.
func (k *Keys) Count() int { return len(*k.current.Load()) }

// Find returns the caller that has a secret, or nil.
func (k *Keys) Find(secret string) *Principal {
	if found := (*k.current.Load())[sha256.Sum256([]byte(secret))]; found != nil {
		return &found.Principal
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseKeys(text string) (keySet, error) {
	if len(text) > maxKeysFile {
		return nil, fmt.Errorf("the file is over %d bytes", maxKeysFile)
	}
	keys := keySet{}
	for i, line := range strings.Split(lineEnds.Replace(text), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if err := keys.add(words, i+1); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("the file has no key; each is a line NAME ROLE SECRET")
	}
	return keys, nil
}

const aKey = "a key is three words, NAME ROLE SECRET, and then any of accounts=, allow= and deny="

func (keys keySet) add(words []string, line int) error {
	if len(words) < 3 {
		return fmt.Errorf("%s; this line has %d", aKey, len(words))
	}
	name, secret, options := words[0], words[2], words[3:]
	if comment := slices.IndexFunc(options, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		options = options[:comment]
	}
	role := declared.Role(slices.Index(declared.RoleNames[:], strings.ToLower(words[1])))
	digest := sha256.Sum256([]byte(secret))
	option, _, assigns := strings.Cut(strings.ToLower(secret), "=")
	switch {
	case role < declared.Read:
		return errors.New("the second word must be a role: read, spend or admin")
	case !ledger.Storable(name):
		return errors.New("the name must not contain NUL, as entries store it")
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the secret must be printable ASCII, as it is sent in a header")
	case strings.ContainsAny(secret[:1], `#"'`):
		return errors.New("the secret must not start with # or a quote")
	case assigns && setters[option] != nil:
		return errors.New("the secret must come before accounts=, allow= and deny=")
	case keys[digest] != nil:
		return fmt.Errorf("the secret is the same as on line %d", keys[digest].line)
	}
	k := &key{words: slices.Concat(words[:2], options), line: line, signing: signingSecret(name, secret)}
	k.Principal = Principal{Name: name, Role: role, Scope: Everything, key: k}
	k.inForce, k.end = context.WithCancel(context.Background())
	keys[digest] = k
	return k.setOptions(options)
}

func (p *Principal) setOptions(options []string) error {
	seen := map[string]bool{}
	for i, word := range options {
		option, list, _ := strings.Cut(word, "=")
		option = strings.ToLower(option)
		switch {
		case setters[option] == nil:
			return fmt.Errorf("%s, whose lists have commas and no spaces; word %d is none of them", aKey, i+4)
		case seen[option]:
			return fmt.Errorf("%s= is given twice", option)
		}
		seen[option] = true
		if err := setters[option](p, strings.Split(list, ",")); err != nil {
			return fmt.Errorf("%s= takes a list with commas and no spaces: %w", option, err)
		}
	}
	return nil
}

var setters = map[string]func(p *Principal, values []string) error{
	"accounts": func(p *Principal, patterns []string) (err error) {
		p.Scope, err = ParseScope(patterns)
		return err
	},
	"allow": func(p *Principal, types []string) error {
		for _, name := range types {
			t := ledger.Type(strings.ToLower(name))
			if t.Declaration() == nil {
				return fmt.Errorf("each must be one of %v", ledger.OperationTypes)
			}
			p.Allow = append(p.Allow, t)
		}
		return nil
	},
	"deny": func(p *Principal, fields []string) error {
		if p.DenyForce = len(fields) == 1 && strings.EqualFold(fields[0], "force"); !p.DenyForce {
			return errors.New("only force can be denied")
		}
		return nil
	},
}
