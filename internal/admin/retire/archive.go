package retire

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// line is the columns by which a file is compared with the runs.
type line struct {
	Account, Key                  string
	Type                          ledger.Type
	Version, Delta, Balance, Held int64
}

// tally stands for some entries in their order.
type tally struct {
	entries int64
	digest  hash.Hash
}

func newTally() *tally { return &tally{digest: sha256.New()} }

func (t *tally) add(l line) {
	t.entries++
	fmt.Fprintln(t.digest, l)
}

// archive leaves a file on disk that has been read back and has the stored entries.
// One that is there already is checked, and never replaced.
func archive(ctx context.Context, db *persist.DB, month persist.Month, path string, stored *tally) error {
	switch err := readBack(path, stored); {
	case err == nil:
		return flush(path, filepath.Dir(path))
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is there already, and is not this month's file (%w); move it away, or give another --to", path, err)
	}
	unfinished := path + ".part"
	defer os.Remove(unfinished)
	if err := write(ctx, db, month, unfinished); err != nil {
		return err
	}
	if err := readBack(unfinished, stored); err != nil {
		return fmt.Errorf("its file does not read back: %w", err)
	}
	if err := os.Rename(unfinished, path); err != nil {
		return err
	}
	return flush(filepath.Dir(path))
}

func write(ctx context.Context, db *persist.DB, month persist.Month, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	err = db.MonthEntries(ctx, month, func(object []byte) error {
		_, err := packed.Write(append(object, '\n'))
		return err
	})
	return errors.Join(err, packed.Close(), file.Sync(), file.Close())
}

func readBack(path string, stored *tally) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	read := newTally()
	for lines := json.NewDecoder(unpacked); ; {
		var l line
		if err := lines.Decode(&l); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		read.add(l)
	}
	if !bytes.Equal(read.digest.Sum(nil), stored.digest.Sum(nil)) {
		return fmt.Errorf("its %d entries are not the %d of the ledger", read.entries, stored.entries)
	}
	return nil
}

// flush makes files, or the names in folders, survive a loss of power.
func flush(paths ...string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
