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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// maxKeysFile is far above any real file; it stops a wrong path from filling memory.
const maxKeysFile = 1 << 20

// readKeysFile takes UTF-8, and UTF-16 with a byte order mark, which some Windows tools save.
func readKeysFile(path string) (keySet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("API keys: %w", err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxKeysFile+1))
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

const keyFormat = "a key is three words, NAME ROLE SECRET, and then any of accounts=, allow= and deny="

// add reads the words of one line.
func (keys keySet) add(words []string, line int) error {
	if len(words) < 3 {
		return fmt.Errorf("%s; this line has %d", keyFormat, len(words))
	}
	name, secret, options := words[0], words[2], withoutComment(words[3:])
	role := declared.Role(slices.Index(declared.RoleNames[:], strings.ToLower(words[1])))
	if role < declared.Read {
		return errors.New("the second word must be a role: read, spend or admin")
	}
	if !ledger.Storable(name) {
		return errors.New("the name must not contain NUL, as entries store it")
	}
	if err := checkSecret(secret); err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(secret))
	if same := keys[digest]; same != nil {
		return fmt.Errorf("the secret is the same as on line %d", same.line)
	}

	k := &key{words: slices.Concat(words[:2], options), line: line, signing: signingSecret(name, secret)}
	k.Principal = Principal{Name: name, Role: role, Scope: Everything, key: k}
	k.inForce, k.end = context.WithCancel(context.Background())
	keys[digest] = k
	return k.setOptions(options)
}

func withoutComment(words []string) []string {
	for i, word := range words {
		if strings.HasPrefix(word, "#") {
			return words[:i]
		}
	}
	return words
}

func checkSecret(secret string) error {
	option, _, hasEquals := strings.Cut(strings.ToLower(secret), "=")
	switch {
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the secret must be printable ASCII, as it is sent in a header")
	case strings.ContainsAny(secret[:1], `#"'`):
		return errors.New("the secret must not start with # or a quote")
	case hasEquals && setters[option] != nil:
		return errors.New("the secret must come before accounts=, allow= and deny=")
	default:
		return nil
	}
}

// setOptions reads the words after the secret.
func (k *key) setOptions(options []string) error {
	seen := map[string]bool{}
	for i, word := range options {
		option, list, _ := strings.Cut(word, "=")
		option = strings.ToLower(option)
		switch {
		case setters[option] == nil:
			return fmt.Errorf("%s, whose lists have commas and no spaces; word %d is none of them", keyFormat, i+4)
		case seen[option]:
			return fmt.Errorf("%s= is given twice", option)
		}
		seen[option] = true
		if err := setters[option](&k.Principal, strings.Split(list, ",")); err != nil {
			return fmt.Errorf("%s= takes a list with commas and no spaces: %w", option, err)
		}
	}

	// So far only allow=force can have set MayForce, and force is all that deny= takes.
	denied := seen["deny"]
	if k.MayForce && denied {
		return errors.New("force cannot be both allowed and denied")
	}
	if k.Role == declared.Admin && !denied {
		k.MayForce = true
	}
	return nil
}

// setters read the list of each option.
var setters = map[string]func(p *Principal, values []string) error{
	"accounts": func(p *Principal, patterns []string) (err error) {
		p.Scope, err = ParseScope(patterns)
		return err
	},
	"allow": func(p *Principal, names []string) error {
		for _, name := range names {
			t := ledger.Type(strings.ToLower(name))
			switch {
			case t == "force":
				p.MayForce = true
			case t.Declaration() != nil:
				p.Allow = append(p.Allow, t)
			default:
				return fmt.Errorf("each must be one of %v, or force", ledger.OperationTypes)
			}
		}
		return nil
	},
	"deny": func(_ *Principal, names []string) error {
		if len(names) != 1 || !strings.EqualFold(names[0], "force") {
			return errors.New("only force can be denied")
		}
		return nil
	},
}
