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

	"github.com/hotledger/hotledger/internal/admin/disk"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// line is the columns by which a file is compared with the runs.
type line struct {
	Account, Key                  string
	Type                          ledger.Type
	Version, Delta, Balance, Held int64
}

func lineOf(e *journal.Entry) line {
	return line{
		Account: e.Account,
		Key:     e.Shown(),
		Type:    e.Type,
		Version: e.Version,
		Delta:   e.Delta,
		Balance: e.Balance,
		Held:    e.Held,
	}
}

// tally is the count and the digest of some entries in their order.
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
	err := readBack(path, stored)
	if err == nil {
		return disk.Keep(path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is there already, and is not this month's file (%w); move it away, or give another --to",
			path, err)
	}
	unfinished := path + ".part"
	defer os.Remove(unfinished)
	if err := write(ctx, db, month, unfinished); err != nil {
		return err
	}
	if err := readBack(unfinished, stored); err != nil {
		return fmt.Errorf("its file does not read back: %w", err)
	}
	return disk.Publish(unfinished, path)
}

func write(ctx context.Context, db *persist.DB, month persist.Month, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	err = visitEntries(ctx, db, month, func(object []byte) error {
		_, err := packed.Write(append(object, '\n'))
		return err
	})
	return errors.Join(err, packed.Close(), file.Close())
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
	lines := json.NewDecoder(unpacked)
	for {
		var l line
		err := lines.Decode(&l)
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
		read.add(l)
	}
	if !bytes.Equal(read.digest.Sum(nil), stored.digest.Sum(nil)) {
		return fmt.Errorf("its %d entries are not the %d of the ledger", read.entries, stored.entries)
	}
	return nil
}
