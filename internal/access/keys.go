package access

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
)

// Keys are the API keys of a file.
type Keys struct {
	path      string
	reloading sync.Mutex
	current   atomic.Pointer[keySet]
}

// keySet finds a key by the digest of its secret, so that the time which a look-up
// takes tells nothing about the secret.
type keySet map[[sha256.Size]byte]*key

type key struct {
	Principal
	// words are those of its line, without the secret.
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
	next, err := readKeysFile(k.path)
	if err != nil {
		return err
	}
	var gone []*key
	for digest, old := range *k.current.Load() {
		if same := next[digest]; same != nil && slices.Equal(same.words, old.words) {
			next[digest] = old
		} else {
			gone = append(gone, old)
		}
	}
	// The new keys go in first, so that a caller whose stream ends meets them when it comes back.
	k.current.Store(&next)
	for _, old := range gone {
		old.end()
	}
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
