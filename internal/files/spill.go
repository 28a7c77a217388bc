package files

import (
	"bufio"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

const (
	// bucketMovements is about how many movements are in memory at once.
	bucketMovements = 50_000
	// maxBuckets stays within a small limit on open files.
	maxBuckets = 900
)

// movement is a row of the statement or an entry of the ledger.
type movement struct {
	Key    string
	Amount int64
	Date   string
	// Line is a row's, and is zero for an entry. Version is an entry's.
	Line    int
	Version int64
	// Outside marks an entry that the statement need not list.
	Outside bool
}

// spill spreads movements over temporary files by key, so that both sides of a
// match can be joined one file at a time.
type spill []*bucket

type bucket struct {
	file    *os.File
	writer  *bufio.Writer
	encoder *gob.Encoder
}

func newSpill(movements int64) (spill, error) {
	var s spill
	for range min(movements/bucketMovements+1, maxBuckets) {
		file, err := os.CreateTemp("", "hotledger-match-")
		if err != nil {
			s.close()
			return nil, err
		}
		writer := bufio.NewWriter(file)
		s = append(s, &bucket{file, writer, gob.NewEncoder(writer)})
	}
	return s, nil
}

func (s spill) add(m movement) error {
	return s[crc32.ChecksumIEEE([]byte(m.Key))%uint32(len(s))].encoder.Encode(m)
}

// eachKey visits the movements of each key together, in the order they were added.
func (s spill) eachKey(visit func([]movement)) error {
	for _, b := range s {
		if err := b.writer.Flush(); err != nil {
			return err
		}
		var keys []string
		groups := map[string][]movement{}
		// Reading by offset leaves the file's own position for later writes.
		decoder := gob.NewDecoder(io.NewSectionReader(b.file, 0, 1<<62))
		for {
			var m movement
			if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			if groups[m.Key] == nil {
				keys = append(keys, m.Key)
			}
			groups[m.Key] = append(groups[m.Key], m)
		}
		for _, key := range keys {
			visit(groups[key])
		}
	}
	return nil
}

func (s spill) close() {
	for _, b := range s {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
}
