package persist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// ErrLocked means that a server has the data directory.
var ErrLocked = errors.New("locked by a running hotledger")

// DataFile is where a data directory keeps its ledger.
func DataFile(dir string) string { return filepath.Join(dir, "ledger.db") }

// MovedFile is where a data directory names the Postgres database that its ledger was copied to.
func MovedFile(dir string) string { return filepath.Join(dir, "moved-to") }

// MovedTo returns what MovedFile says, or nothing if the ledger has not moved.
func MovedTo(dir string) (string, error) {
	text, err := os.ReadFile(MovedFile(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(text)), err
}

// OpenEmbedded opens or creates the ledger in a data directory, and locks the directory against
// a second server. It refuses a ledger that has moved, whose money could otherwise be spent twice.
func OpenEmbedded(ctx context.Context, dir string) (*DB, error) {
	db, err := OpenToCopy(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := refuseMoved(dir); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func refuseMoved(dir string) error {
	place, err := MovedTo(dir)
	if place == "" {
		return err
	}
	return &Unfit{
		Check:   "moved",
		Problem: fmt.Sprintf("the ledger in %s has moved to the Postgres database %s", dir, place),
		Mend:    "serve that with --postgres and --redis, or run hotledger copy again if it did not finish",
	}
}

// OpenToCopy is OpenEmbedded for a ledger that may have moved already.
func OpenToCopy(ctx context.Context, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	free, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", dir, err)
	}
	if !free {
		return nil, fmt.Errorf("the data directory %s is %w; stop it, or choose another --data-dir", dir, ErrLocked)
	}
	unlock := func() { _ = lock.Unlock() }
	db, err := openFile(ctx, dir, options{})
	if err != nil {
		unlock()
		return nil, err
	}
	// The first closer is the last to run.
	db.closers = slices.Insert(db.closers, 0, unlock)
	return db, nil
}

// OpenBeside opens a data directory without its lock, to read beside a server.
func OpenBeside(ctx context.Context, dir string) (*DB, error) {
	return openFile(ctx, dir, options{})
}

// OpenUnmigrated is OpenBeside with the option Unmigrated, to check a directory that is to be served.
func OpenUnmigrated(ctx context.Context, dir string) (*DB, error) {
	if err := refuseMoved(dir); err != nil {
		return nil, err
	}
	return openFile(ctx, dir, options{unmigrated: true})
}
